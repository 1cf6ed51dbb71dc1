// node test/measure.js SITE ADREPL [BROWSER]: the figures of docs/browser.md, for a built site and a native adrepl.

import { execFileSync } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { link, settled, start, textOf } from "./browser.js";

const [folder, adrepl, browser = "chromium"] = process.argv.slice(2);
const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");
const median = (times) => times.toSorted((a, b) => a - b)[times.length >> 1].toFixed(0);
const native = (program) => execFileSync(adrepl, [], { input: program, encoding: "utf8" });

/** Types a space at the start, and gives the milliseconds until all is done and drawn. */
const timeEdit = (page) =>
  page.evaluate(async () => {
    document.querySelector(".cm-content").focus();
    const started = performance.now();
    document.execCommand("insertText", false, " ");
    do await new Promise((resolve) => setTimeout(resolve));
    while (document.body.ariaBusy === "true");
    document.body.getBoundingClientRect();
    return performance.now() - started;
  });

async function timeEdits(page, count) {
  const times = [];
  while (times.length < count) times.push(await timeEdit(page));
  return times;
}

console.log(`evaluator: ${statSync(`${folder}/assets/evaluator.bin`).size} bytes`);
const site = await start(browser, folder);
try {
  await site.visit(async (page) => {
    await page.evaluateOnNewDocument(() => {
      new MutationObserver(() => {
        if (document.querySelector(".asked")) window.firstResult ??= performance.now();
      }).observe(document, { childList: true, subtree: true });
    });
    await page.goto(site.url);
    await settled(page);
    const [loaded, first] = await page.evaluate(() => [
      performance.getEntriesByType("resource").find(({ name }) => name.includes("evaluator.bin")).responseEnd,
      window.firstResult,
    ]);
    console.log(`first gradient: ${(first - loaded).toFixed(0)} ms after the download`);

    async function open(program, fields) {
      await page.evaluate(
        (fragment) => {
          document.body.ariaBusy = "true";
          location.hash = fragment;
        },
        link(program, fields),
      );
      await settled(page);
    }
    for (const view of await page.$$eval("#tabs button", (tabs) => tabs.map(({ value }) => value))) {
      await open(read("twenty-lines.ad"), { view });
      console.log(`edit to :${view}: median ${median(await timeEdits(page, 15))} ms`);
    }
    for (const [name, parameters] of Object.entries({ scalar: "a, b", lorenz: "a, b", recursion: "a, b, c", mlp: "a, b, c" })) {
      const workload = `${read(`../../bench/workloads/${name}.ad`)}\nlet (${parameters}) = input();\n`;
      const program = `${workload}:time grad(objective)(${parameters})\n`;
      await open(program, { call: "sin(1.0)" });
      console.log(`${name}\n  browser: ${await textOf(page, "#results")}\n  native: ${native(program).trim()}`);
    }
    // :time repeats a call, which lets a browser optimise it in between. This is one long call.
    const once = `${read("../../bench/workloads/lorenz.ad").replace("10_000", "30_000_000")}\nlet (a, b) = input();\nobjective(a, b)\n`;
    await open(once, { call: "sin(1.0)" });
    const inBrowser = await timeEdits(page, 3);
    const natively = inBrowser.map(() => {
      const started = performance.now();
      native(once);
      return performance.now() - started;
    });
    console.log(`one long call: ${median(inBrowser)} ms, natively ${median(natively)} ms`);
  });
} finally {
  await site.stop();
}
