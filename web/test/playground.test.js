import assert from "node:assert/strict";
import { after, test } from "node:test";
import { link, settled, shows, start, textOf } from "./browser.js";

const site = await start();
after(() => site.stop());

const SQUARE = "fn f(x: f64) -> f64 {\n    let y = x * x;\n    y * x\n}\ngrad(f)(2.0)\n";
const ENDLESS = "let mut x = 0.0;\nwhile x < 2.0 { x = sin(x); }\n";

async function open(page, fragment = "") {
  await page.goto(site.url + fragment);
  await settled(page);
}

async function chord(page, ...keys) {
  for (const key of keys) await page.keyboard.down(key);
  for (const key of keys.toReversed()) await page.keyboard.up(key);
}

/** Pastes a program over the editor's. */
async function write(page, program) {
  await page.focus(".cm-content");
  await chord(page, "Control", "a");
  await page.$eval(".cm-content", (_, text) => document.execCommand("insertText", false, text), program);
  await shows(page, ".cm-content", program.split("\n")[0]);
}

const drop = (page, name, text) =>
  page.evaluate(
    (...file) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([file[1]], file[0]));
      const event = Object.assign(new Event("drop", { bubbles: true, cancelable: true }), { dataTransfer });
      document.querySelector(".cm-content").dispatchEvent(event);
    },
    name,
    text,
  );

const programOf = (page) => page.$$eval(".cm-line", (lines) => lines.map((line) => line.textContent).join("\n"));
const tabsOf = (page) => page.$$eval("#tabs button", (tabs) => tabs.map(({ value }) => value));

async function openTab(page, name) {
  await page.click(`#tab-${name}`);
  await page.waitForSelector(`#view[data-shows=${name}]`);
  await settled(page);
}

test("every example runs, and has every view", () =>
  site.visit(async (page) => {
    await open(page);
    await shows(page, "#results", "(1.3817732906760363, 1.5546785637599256)");
    assert.deepEqual(await tabsOf(page), ["explain", "tape", "stages", "trace", "graph", "math", "cost"]);
    const titles = await page.$$eval("#examples :enabled", (options) => options.map(({ value }) => value));
    assert.equal(titles.length, 6);
    for (const title of titles) {
      await page.select("#examples", title);
      await settled(page);
      for (const tab of await tabsOf(page)) {
        await openTab(page, tab);
        assert.equal(await page.$(".output-error"), null, `${title}, :${tab}`);
        assert.ok(await page.$("#view :is(.ad-root, .output-formula)"), `${title}, :${tab}`);
      }
    }
    assert.ok(await page.$("#results :is(img, svg)"), "the last example plots");
  }));

test("results, views, errors, completion and help follow the keyboard", () =>
  site.visit(async (page) => {
    await open(page, link(SQUARE, { view: "math" }));
    await page.waitForSelector("#view .katex");
    await page.focus("#tab-math");
    await page.keyboard.press("Home");
    await page.waitForSelector("#view[data-shows=explain]");

    await page.focus(".cm-content");
    await chord(page, "Control", "End");
    await page.keyboard.type("sqr");
    await page.waitForFunction(
      () => document.querySelector(".cm-tooltip-autocomplete:not([class*=disabled]) ul")?.children.length === 1,
    );
    await page.keyboard.press("Tab");
    await page.keyboard.press("F1");
    await shows(page, ".cm-tooltip.help", "root");
    await page.keyboard.type("(6.25)");
    await shows(page, "#results", "sqrt(6.25)2.5");
    await page.keyboard.press("Tab");
    assert.equal(await page.evaluate(() => document.activeElement.id), "add-file", "Tab leaves the editor");

    await write(page, SQUARE.replace("2.0", "7.0"));
    await shows(page, "#view", "147");
    await page.focus("#call");
    await chord(page, "Control", "a");
    await page.keyboard.type("f(10.0)");
    await shows(page, "#view", "300");

    await write(page, 'print("😀θ"); 1.0 + missing');
    await shows(page, ".cm-lintRange-error", "missing");
    assert.equal(await textOf(page, ".cm-lintRange-error"), "missing");
  }));

test("pointing at a view lights its line", () =>
  site.visit(async (page) => {
    await open(page, link(SQUARE));
    for (const tab of ["explain", "tape", "stages", "trace", "graph"]) {
      await openTab(page, tab);
      await page.hover(".brand");
      assert.equal(await page.$("#editor .lit"), null);
      const marked = await page.$$('#view [data-line="2"]');
      const visible = await Promise.all(marked.map((handle) => handle.evaluate((element) => element.checkVisibility())));
      assert.ok(visible.includes(true), `:${tab} shows nothing of line 2`);
      await marked[visible.indexOf(true)].hover();
      await shows(page, "#editor .lit", "let y = x * x");
    }
  }));

test("a draft and its files survive a reload, and a link changes neither", () =>
  site.visit(async (page, newPage) => {
    const draft = 'let rows = read_csv("points.csv");\nrows[0][1]\n';
    await open(page);
    await write(page, draft);
    await drop(page, "points.csv", "x,y\n1,2.5\n");
    await shows(page, "#results", "rows[0][1]2.5");
    assert.equal(await programOf(page), draft);

    const guest = await newPage();
    await open(guest, link(`write_csv("points.csv", [[7.0, 8.0]]);\nread_csv("points.csv")\n${SQUARE}`));
    await shows(guest, "#results", "[[7.0, 8.0]]");
    const offered = await guest.$eval("#downloads a", async (a) => [a.download, await (await fetch(a.href)).text()]);
    assert.match(offered.join(), /^points\.csv,7(\.0)?,8/);
    await write(guest, "1 + 41");
    await shows(guest, "#results", "42");
    await guest.select("#examples", "A loop");
    await shows(guest, "#results", "heron");
    await guest.close();

    await page.reload();
    await shows(page, "#results", "rows[0][1]2.5");
    assert.equal(await programOf(page), draft);
  }));

test("a shared link opens the same program, call and view, also in a frame", () =>
  site.visit(async (page, newPage) => {
    const program = `// θ & ∂ 😀\n${SQUARE}grad(f)(5.0)\n`;
    await open(page);
    await write(page, program);
    await shows(page, "#results", "75.0");
    await page.select("#calls", "grad(f)(5.0)");
    await openTab(page, "trace");
    await page.click("#share");
    await page.waitForSelector("dialog[open]");
    const [address, tag] = await page.$$eval("dialog input", (fields) => fields.map(({ value }) => value));
    site.extraPages.set("/slide.html", `<!DOCTYPE html><meta charset="utf-8">${tag}`);

    const reader = await newPage();
    await reader.goto(address);
    await reader.waitForSelector("#view[data-shows=trace]");
    assert.equal(await programOf(reader), program);
    await shows(reader, "#view", "75");
    await reader.goto(`${site.origin}/slide.html`);
    await reader.waitForFunction(() => frames[0].document.querySelector(".embedded #view")?.textContent.includes("75"));
  }));

test("a link of the first version opens for ever, and a bad one says what is wrong", () =>
  site.visit(async (page) => {
    await open(page, "#v=1&view=cost&call=sin%280.5%29&code=eJxLL0pM0SjOzNPUMNAz0AQAI8gEGQ");
    assert.equal(await programOf(page), "grad(sin)(0.0)");
    assert.equal(await page.$eval("#call", ({ value }) => value), "sin(0.5)");
    await page.waitForSelector("#view[data-shows=cost]");
    for (const [fragment, notice] of [
      ["#v=2&code=", "newer version"],
      [link(SQUARE).slice(0, -9), "cut short"],
      [link(" ".repeat(50 << 20)), "larger than 1 MiB"],
      ["#v=1&code=%%%", "damaged"],
    ]) {
      await page.evaluate((hash) => location.assign(hash), fragment);
      await shows(page, "#notice", notice);
      await shows(page, "#results", "1.3817732906760363");
    }
  }));

test("markup in a program stays text", () =>
  site.visit(async (page) => {
    const markup = "</script></style><img src=x class=injected><script>window.injected=1</script>";
    const program = `/// ${markup}
fn f(x: f64) -> f64 { let y = x * x; /* ${markup} */ print("${markup}"); y * x } // ${markup}
grad(f)(2.0 /* ${markup} */)
plot(f, "${markup}", 0.0, 1.0, title = "${markup}")
:help f
"${markup}" + 1.0`;
    await open(page, link(program));
    await drop(page, markup, "1");
    await shows(page, "#own-files", markup);
    await shows(page, "#results", markup);
    for (const tab of await tabsOf(page)) {
      await page.click(`#tab-${tab}`);
      await settled(page);
      assert.equal(await page.$eval("#view", ({ dataset }) => dataset.shows), tab);
      assert.equal(await page.evaluate(() => window.injected ?? document.querySelector(".injected")), null, tab);
    }
  }));

test("an endless loop stops at the button and at an edit, and a flood of output is cut", () =>
  site.visit(async (page) => {
    await page.goto(site.url + link(ENDLESS));
    await shows(page, "#status", "working");
    await page.click("#run[value=stop]");
    await shows(page, "#results", "interrupted");
    await settled(page);
    await write(page, "let mut i = 0;\nwhile i >= 0 { print(i); i += 1; }");
    await shows(page, "#results", "999");
    await page.waitForSelector("#run[value=stop]");
    assert.equal((await page.$$("#results .result")).length, 1000);
    await write(page, SQUARE);
    await shows(page, "#results", "12.0");
  }));

test("a worker that dies is replaced, and no text or file is lost", () =>
  site.visit(async (page) => {
    await page.evaluateOnNewDocument(() => {
      window.Worker = class extends Worker {
        constructor(url) {
          super(url);
          window.worker = this;
        }
      };
    });
    const program = `${SQUARE}read_csv("a.csv")`;
    await open(page, link(program));
    await drop(page, "a.csv", "4.5");
    await shows(page, "#results", "[[4.5]]");
    await settled(page);
    await page.evaluate(() => {
      document.getElementById("results").replaceChildren();
      worker.terminate();
    });
    await shows(page, "#notice", "started again");
    await shows(page, "#results", "[[4.5]]");
    assert.equal(await programOf(page), program);

    await page.click("#dismiss");
    await write(page, ENDLESS);
    await shows(page, "#status", "working");
    await page.evaluate(() => worker.terminate());
    await page.waitForSelector("#notice:not([hidden])");
    assert.equal(await programOf(page), ENDLESS);
    await write(page, SQUARE);
    await shows(page, "#results", "12.0");
  }));

test("at each width the page does not scroll sideways, and its controls are in sight", () =>
  site.visit(async (page) => {
    await open(page);
    await page.select("#examples", "A fit, with a plot");
    await settled(page);
    await openTab(page, "tape");
    for (const width of [340, 800, 1400, 1920]) {
      await page.setViewport({ width, height: 900 });
      const outside = await page.$$eval(".card, .masthead *, .toolbar *, #tabs button", (all) =>
        all
          .filter((element) => element.getBoundingClientRect().right > innerWidth)
          .map(({ outerHTML }) => outerHTML.slice(0, 80)),
      );
      assert.deepEqual(outside, [], `${width} px`);
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${width} px`);
    }
    const paper = () => page.$eval("body", (body) => getComputedStyle(body).backgroundColor);
    const before = await paper();
    await page.click("#theme");
    await page.reload();
    assert.notEqual(await paper(), before);
  }));
