import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { after, test } from "node:test";
import { shows, start } from "./browser.js";

const site = await start();
after(() => site.stop());

test("the manual has every page of docs/, and none of its links or pictures is broken", () =>
  site.visit(async (page) => {
    const pages = readdirSync(new URL("../../docs", import.meta.url)).filter((name) => name.endsWith(".md"));
    await page.goto(`${site.url}manual/`);
    const broken = await page.evaluate(
      async (names) => {
        const texts = new Map();
        async function read(url) {
          if (!texts.has(url.pathname)) {
            const response = await fetch(url.pathname);
            texts.set(url.pathname, response.ok && new DOMParser().parseFromString(await response.text(), "text/html"));
          }
          return texts.get(url.pathname);
        }
        const found = [];
        for (const name of names) {
          const here = new URL(name, location);
          for (const element of (await read(here)).querySelectorAll("a:not(.try), img")) {
            const url = new URL(element.getAttribute("href") ?? element.getAttribute("src"), here);
            if (url.origin !== location.origin) continue;
            const target = await read(url);
            if (!target || (url.hash && !target.getElementById(decodeURIComponent(url.hash.slice(1)))))
              found.push(`${name}: ${url}`);
          }
        }
        return found;
      },
      ["index.html", ...pages.map((name) => name.replace(/md$/, "html"))],
    );
    assert.deepEqual(broken, []);
  }));

test("an example opens in the playground", () =>
  site.visit(async (page) => {
    await page.goto(`${site.url}manual/derivatives.html`);
    const stated = await page.$eval(".example", ({ textContent }) => textContent.match(/\/\/ => (.*)/)[1]);
    await Promise.all([page.waitForNavigation(), page.click(".try")]);
    await shows(page, "#results", stated);
  }));
