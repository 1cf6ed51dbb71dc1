// node test/screenshots.js SITE OUT [BROWSER]: pictures of a built site at three widths, in both themes.

import { mkdirSync } from "node:fs";
import { settled, start } from "./browser.js";

const [folder, out, browser = "chromium"] = process.argv.slice(2);
mkdirSync(out, { recursive: true });
const site = await start(browser, folder);
try {
  await site.visit(async (page) => {
    async function shoot(name) {
      for (const [width, height] of [
        [390, 844],
        [1024, 768],
        [1920, 1080],
      ]) {
        await page.setViewport({ width, height });
        for (let themes = 0; themes < 2; themes++) {
          const theme = await page.evaluate(() => {
            document.getElementById("theme").click();
            return document.documentElement.dataset.theme;
          });
          await page.screenshot({ path: `${out}/${name}-${width}-${theme}.png`, fullPage: width < 800 && name !== "manual" });
        }
      }
    }
    await page.goto(site.url);
    await settled(page);
    for (const [i, title] of (await page.$$eval("#examples :enabled", (all) => all.map(({ value }) => value))).entries()) {
      await page.select("#examples", title);
      await settled(page);
      await shoot(`example${i + 1}`);
    }
    await page.goto(`${site.url}manual/derivatives.html`);
    await shoot("manual");
  });
} finally {
  await site.stop();
}
