// The built worker, with no playground around it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { start } from "./browser.js";

const site = await start();
after(() => site.stop());
site.extraPages.set("/blank.html", "<!DOCTYPE html><title>blank</title>");

/** Gives `use` a function that runs a program, and interrupts it at its first progress if asked. */
const withWorker = (use) =>
  site.visit(async (page) => {
    await page.goto(`${site.origin}/blank.html`);
    await page.evaluate(async (assets) => {
      const wasm = (await fetch(`${assets}evaluator.bin`)).body.pipeThrough(new DecompressionStream("gzip"));
      const module = await WebAssembly.compile(await new Response(wasm).arrayBuffer());
      window.worker = new Worker(`${assets}worker.js`);
      await new Promise((resolve) => {
        worker.onmessage = resolve;
        worker.postMessage({ kind: "start", module, lock: "test" });
      });
    }, `${site.url}assets/`);
    const play = (program, { interrupt, files = {} }) =>
      new Promise((resolve, reject) => {
        const outputs = [];
        const permit = URL.createObjectURL(new Blob(["yes"]));
        worker.onerror = ({ message }) => reject(new Error(message));
        worker.onmessage = ({ data }) => {
          const output = data.kind === "event" && JSON.parse(data.json);
          if (output && output.kind !== "progress") outputs.push(output);
          else if (output && interrupt) URL.revokeObjectURL(permit);
          if (data.kind === "done") resolve(JSON.stringify(outputs));
          if (data.kind === "died") reject(new Error(data.cause));
        };
        for (const [name, base64] of Object.entries(files)) {
          worker.postMessage({ kind: "file", name, data: Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0)) });
        }
        worker.postMessage({ kind: "request", method: "play", params: JSON.stringify(program), permit });
      });
    await use(async (program, options = {}) => JSON.parse(await page.evaluate(play, program, options)));
  });

const texts = (outputs) => outputs.map(({ text }) => text);

test("every case shows what it shows natively", (t) =>
  withWorker(async (play) => {
    const differing = [];
    for (const { name, program, outputs, files } of JSON.parse(readFileSync(process.env.ADREPL_CASES, "utf8"))) {
      const got = await play(program, { files }).catch((error) => assert.fail(`${name}: ${error.message}`));
      try {
        assert.deepEqual(got, outputs);
      } catch (error) {
        differing.push(name);
        t.diagnostic(`${name}: ${error.message.slice(0, 1500)}`);
      }
    }
    assert.deepEqual(differing, []);
  }));

test("what only a browser finds hard gives the native digits", () =>
  withWorker(async (play) => {
    const programs = {
      "a product of matrices": `let a = array(37, |i| randn(i, 300)); let b = array(300, |i| randn(99 + i, 21));
        sum(array(37, |i| sum(matmul(a, b)[i])))`,
      "a heap that moves as it grows": `fn f(x: f64, n: i64) -> f64 { let mut y = x; let mut i = 0; while i < n { y = sin(y) * y + x; i += 1; } y }
        grad(f)(0.3, 3000000)`,
      "recursion past the browser's stack, which prints once": `fn down(x: f64, n: i64) -> f64 {
          if n == 0 { x } else { if n % 30000 == 0 { print(n); } tanh(down(x, n - 1)) * x + 1.0 } }
        grad(down)(0.5, 90000)`,
      "a long sum": `fn f(x: f64) -> f64 { ${Array.from({ length: 5000 }, (_, i) => `x * ${i}.5`).join(" + ")} }\ngrad(f)(2.0)`,
    };
    for (const [name, program] of Object.entries(programs)) {
      const want = execFileSync("adrepl", [], { input: program, encoding: "utf8" }).trimEnd().split("\n");
      const got = await play({ text: `:set engine jit\n${program}`, width: 100 }).catch((error) =>
        assert.fail(`${name}: ${error}`),
      );
      assert.deepEqual(texts(got), want, name);
    }
  }));

test("both engines heed an interrupt, and running out of memory is an error", () =>
  withWorker(async (play) => {
    for (const engine of ["interp", "jit"]) {
      const endless = await play(
        { text: `:set engine ${engine}\nlet mut x = 0.0;\nwhile x < 2.0 { x = sin(x); }` },
        { interrupt: true },
      );
      assert.match(texts(endless).join(), /interrupted/);
      const greedy = await play({ text: `:set engine ${engine}\nlet n = 100000000;\nzeros(n)` });
      assert.match(texts(greedy).join(), /out of memory.*512 MiB/);
    }
    assert.deepEqual(texts(await play({ text: "grad(|x| x * x)(3.0)" })), ["6.0"]);
  }));

test("a request to another host would fail a test", () =>
  site.visit(async (page) => {
    await page.goto(`${site.origin}/blank.html`);
    const seen = new Promise((resolve) => page.once("request", resolve));
    await page.evaluate((url) => fetch(url, { mode: "no-cors" }).then(String, String), `${site.otherOrigin}/font.css`);
    await seen;
    assert.deepEqual(site.faults.splice(0), [`asked another host: ${site.otherOrigin}/font.css`]);
  }));
