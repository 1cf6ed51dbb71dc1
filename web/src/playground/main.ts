// Puts the playground together.

import { byId } from "../dom";
import { Evaluator } from "../evaluator/client";
import { download } from "../evaluator/download";
import { assist } from "./assist";
import { CallChooser } from "./calls";
import { Keeper, type Screen } from "./draft";
import { Editor } from "./editor";
import { Files } from "./files";
import { notify } from "./notice";
import { enablePointing, markCounterparts } from "./pointing";
import { Results } from "./results";
import { Runner } from "./runner";
import { enableSharing } from "./share";
import { site } from "./site";
import { enableSplitter } from "./splitter";
import { Views } from "./views";

const assets = new URL(".", import.meta.url);
const module = download(assets, (fraction) => {
  byId("progress", HTMLProgressElement).value = fraction;
});
const evaluator = new Evaluator({
  assets,
  module,
  patience: 1500,
  onIdleDeath(lost) {
    runner.mourn(lost);
    runner.run();
  },
});

let isLoaded = false;
let timer: number | undefined;

/** Runs in a moment: a request for completion goes first, since it would have to wait for the whole run. */
function run(): void {
  const delay = 4;
  clearTimeout(timer);
  if (!isLoaded) return;
  runner.outdate();
  timer = setTimeout(() => runner.run(), delay);
}

function updateView(): void {
  if (isLoaded) runner.updateView();
}

function onChoose(): void {
  keeper.save();
  updateView();
}

const menu = byId("examples", HTMLSelectElement);
const editor = new Editor(byId("editor", HTMLElement), assist(evaluator), {
  onEdit() {
    menu.selectedIndex = 0;
    keeper.save();
    run();
  },
  onCursor: markCounterparts,
});
const views = new Views(onChoose);
const calls = new CallChooser(onChoose);
const files = new Files(evaluator, run);
const runner = new Runner({ evaluator, editor, results: new Results(editor), views, calls, files });
const screen: Screen = {
  read: () => ({ program: editor.text, view: views.open, call: calls.chosen }),
  open({ program, view, call }) {
    editor.open(program);
    views.choose(view);
    views.say("");
    calls.reset(call);
    menu.selectedIndex = 1 + site.examples.findIndex((example) => example.program === program);
    run();
  },
};
const keeper = new Keeper(screen);

menu.onchange = () => {
  const example = site.examples[menu.selectedIndex - 1];
  if (example) keeper.openExample({ ...example, call: "" });
};
addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
  if (key === "Enter" && (ctrlKey || metaKey)) run();
  if (key === "Escape") runner.stop();
});
enablePointing(editor);
enableSharing(screen.read);
enableSplitter(updateView);

try {
  await Promise.all([keeper.followAddress(), files.restore(), module]);
  isLoaded = true;
  runner.run();
} catch (error) {
  notify(`The evaluator did not load (${error instanceof Error ? error.message : error}). Reload the page to try again.`);
} finally {
  byId("loading", HTMLElement).remove();
}
