import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { stripVTControlCharacters } from "node:util";
import { start } from "./browser.js";

const site = await start();
after(() => site.stop());

const inRepository = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const shipped = (name) => JSON.parse(readFileSync(inRepository(`notebooks/${name}`), "utf8"));
const lessons = readdirSync(inRepository("notebooks")).filter((name) => name.endsWith(".ipynb"));

const command = (page, id, args = {}) => page.evaluate((...all) => jupyterapp.commands.execute(...all).then(() => {}), id, args);
const notebookOf = async (page) =>
  JSON.parse(await page.evaluate(() => JSON.stringify(jupyterapp.shell.currentWidget.model.toJSON())));
const codeOf = (notebook) => notebook.cells.filter((cell) => cell.cell_type === "code");
const textOf = (lines) => [lines ?? []].flat().join("");
const shownBy = (cell) =>
  stripVTControlCharacters(cell.outputs.map((out) => out.evalue ?? textOf(out.text ?? out.data["text/plain"])).join("\n"));

/** Waits until a notebook is the current one, and its kernel has answered. */
async function opened(page, path) {
  await page.waitForFunction(
    (wanted) => {
      const shell = window.jupyterapp?.shell;
      const panel = [...(shell?.widgets("main") ?? [])].find(({ context }) => context?.path === wanted);
      if (!panel?.context.isReady || document.getElementById("jupyterlab-splash")) return false;
      shell.activateById(panel.id); // a browser with no window may lose the focus that decides this
      return shell.currentWidget === panel && panel.sessionContext.session?.kernel?.connectionStatus === "connected";
    },
    { polling: 100 },
    path,
  );
  await page.evaluate(() => jupyterapp.shell.currentWidget.sessionContext.session.kernel.requestKernelInfo().then(() => {}));
}

async function enter(page) {
  await page.goto(`${site.url}manual/`);
  await Promise.all([page.waitForNavigation(), page.click('.masthead a[href*="course"]')]);
  await opened(page, lessons[0]);
}

async function open(page, path) {
  await command(page, "docmanager:open", { path });
  await opened(page, path);
}

/** Runs the open notebook up to the error that ends it. */
async function runAll(page) {
  await command(page, "notebook:clear-all-cell-outputs");
  await command(page, "notebook:run-all-cells");
  await page.waitForFunction(
    () => {
      const { model, sessionContext } = jupyterapp.shell.currentWidget;
      const unexpected = [...model.cells].filter((cell) => cell.executionCount && !cell.getMetadata("tags"));
      const hasFailed = unexpected.some((cell) => cell.outputs.toJSON().some((out) => out.output_type === "error"));
      return hasFailed && sessionContext.session.kernel.status === "idle";
    },
    { polling: 200 },
  );
  return codeOf(await notebookOf(page));
}

/** Makes a notebook of cells in the file browser's folder `work`, and opens it. */
async function scratch(page, sources) {
  const cells = sources.map((source, i) => ({
    cell_type: "code",
    id: `c${i}`,
    source,
    metadata: {},
    outputs: [],
    execution_count: null,
  }));
  await page.evaluate(
    async (content) => {
      const { contents } = jupyterapp.serviceManager;
      await contents.rename((await contents.newUntitled({ type: "directory" })).path, "work");
      await contents.save("work/scratch.ipynb", { type: "notebook", format: "json", content });
    },
    { ...shipped(lessons[0]), cells },
  );
  await open(page, "work/scratch.ipynb");
}

test("Run All passes expected errors, shows what the shipped lesson does, and stops at an exercise", (t) =>
  site.visit(async (page) => {
    await enter(page);
    const isExpected = (cell) => cell.metadata.tags?.includes("raises-exception");
    const withErrors = lessons.filter((name) => shipped(name).cells.some(isExpected));
    for (const name of process.env.ADREPL_ALL_LESSONS ? lessons : withErrors.slice(0, 2)) {
      t.diagnostic(name);
      await open(page, name);
      const [got, want] = [await runAll(page), codeOf(shipped(name))];
      const firstCheck = want.findIndex(({ id }) => id.startsWith("check-"));
      const failed = got.findIndex((cell) => !isExpected(cell) && cell.outputs.some((out) => out.output_type === "error"));
      assert.ok(
        failed === firstCheck || failed === firstCheck - 1,
        `${name} stopped at cell ${failed}: ${shownBy(got.at(failed))}`,
      );
      for (let i = 0; i < firstCheck - 1; i++) assert.equal(shownBy(got[i]), shownBy(want[i]), `${name}, cell ${want[i].id}`);
      assert.deepEqual(
        got.slice(failed + 1).flatMap(({ outputs }) => outputs),
        [],
      );
      await command(page, "docmanager:save");
      await page.evaluate(() => jupyterapp.shell.currentWidget.sessionContext.shutdown());
    }
  }));

test("work is kept between visits, and grade.py marks its download", () =>
  site.visit(async (page, newPage) => {
    const answer = codeOf(shipped(`solutions/${lessons[0]}`)).find((_, i, all) => all[i + 1]?.id === "check-1");
    await enter(page);
    await page.evaluate(
      ({ id, source }) =>
        [...jupyterapp.shell.currentWidget.model.cells].find((cell) => cell.id === id).sharedModel.setSource(source),
      { id: answer.id, source: textOf(answer.source) },
    );
    await page.waitForFunction(() => !jupyterapp.shell.currentWidget.model.dirty, { polling: 100 }); // by autosave
    await page.close();

    const later = await newPage();
    await enter(later);
    await later.evaluate(() => {
      HTMLAnchorElement.prototype.click = function () {
        window.downloaded = fetch(this.href).then((response) => response.text());
      };
    });
    await command(later, "docmanager:download");
    await later.waitForFunction(() => "downloaded" in window);
    const folder = mkdtempSync(join(tmpdir(), "adrepl-"));
    after(() => rmSync(folder, { recursive: true }));
    writeFileSync(join(folder, "student.ipynb"), await later.evaluate(() => window.downloaded));
    const marks = execFileSync("python3", [inRepository("classroom/grade.py"), inRepository(`notebooks/${lessons[0]}`), folder]);
    assert.match(marks.toString(), /student\.ipynb,pass,(fail,)+1\b/);
  }));

test("a save that is still under way causes no conflict with the next, and hides no edit", () =>
  site.visit(async (page) => {
    await enter(page);
    await scratch(page, ["1 + 1"]);
    const outcome = await page.evaluate(async () => {
      const { context, model } = jupyterapp.shell.currentWidget;
      const { contents } = jupyterapp.serviceManager;
      const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
      const store = contents.save.bind(contents);
      /** Saves, and does `act` between the write and the document's hearing of it. */
      function saveAnd(act) {
        contents.save = async (...file) => {
          contents.save = store;
          await pause(600); // JupyterLab overlooks a change within half a second of its last save
          const stored = await store(...file);
          await act();
          return stored;
        };
        return context.save();
      }

      await saveAnd(() => model.cells.get(0).sharedModel.setSource("2 + 2"));
      const knowsOfEdit = model.dirty;

      let second;
      await saveAnd(() => {
        second = context.save();
        return Promise.race([second, pause(1000)]);
      });
      const dialog = document.querySelector(".jp-Dialog")?.textContent ?? "none";
      if (dialog === "none") await second;
      return { knowsOfEdit, dialog, stored: (await contents.get(context.path, { content: true })).content.cells[0].source };
    });
    assert.deepEqual(outcome, { knowsOfEdit: true, dialog: "none", stored: "2 + 2" });
  }));

test("a cell reads and writes the file browser's files, draws, completes, and can be interrupted", () =>
  site.visit(async (page) => {
    await enter(page);
    await scratch(page, [
      'let rows = read_csv("in.csv");\nwrite_csv("out.csv", [[rows[0][0] * 2.0]]);\nplot(sin, 0.0, 1.0, "wave.png")',
      "fn cube(x: f64) -> f64 { x * x * x }\n:trace cube(2.0)",
      "let mut x = 0.0;\nwhile x < 2.0 { x = sin(x); }",
      "1 + 1",
    ]);
    const upload = (content) =>
      page.evaluate(
        (text) => jupyterapp.serviceManager.contents.save("work/in.csv", { type: "file", format: "text", content: text }),
        content,
      );
    const read = (path, format) =>
      page.evaluate(
        async (...file) => (await jupyterapp.serviceManager.contents.get(file[0], { content: true, format: file[1] })).content,
        path,
        format,
      );
    await upload("θ\n2.25\n");
    const running = runAll(page);
    await page.waitForFunction(() => jupyterapp.shell.currentWidget.model.cells.get(2).outputs.length > 0, { polling: 100 });
    await command(page, "notebook:interrupt-kernel");
    const cells = await running;
    assert.equal(shownBy(cells[2]), "interrupted");
    assert.deepEqual(cells[3].outputs, []);
    assert.ok(await page.$(".jp-NotebookPanel:not(.lm-mod-hidden) .ad-root input[type=range]"), "the trace has its slider");
    assert.equal((await read("work/out.csv", "text")).trim(), "4.5");
    assert.equal(Buffer.from(await read("work/wave.png", "base64"), "base64").toString("latin1", 0, 4), "\x89PNG");

    await upload("θ\n3.75\n");
    const [values, matches, help] = await page.evaluate(async () => {
      const { kernel } = jupyterapp.shell.currentWidget.sessionContext.session;
      const seen = [];
      const future = kernel.requestExecute({ code: 'cube(2.0)\nread_csv("in.csv")' });
      future.onIOPub = ({ content }) => content.data && seen.push(content.data["text/plain"]);
      await future.done;
      const completion = await kernel.requestComplete({ code: '"😀"; cub', cursor_pos: 8 });
      const inspection = await kernel.requestInspect({ code: "cube", cursor_pos: 2, detail_level: 0 });
      return [seen, [completion.content.cursor_start, completion.content.matches], inspection.content.data["text/plain"]];
    });
    assert.deepEqual(values, ["8.0", "[[3.75]]"]);
    assert.deepEqual(matches, [5, ["cube"]]);
    assert.match(help, /cube\(x: f64\)/);
  }));
