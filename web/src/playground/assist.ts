// Completion and help in the editor, both from the evaluator.

import {
  acceptCompletion,
  autocompletion,
  type CompletionContext,
  type CompletionResult,
  completionStatus,
  moveCompletionSelection,
  selectedCompletion,
} from "@codemirror/autocomplete";
import { type EditorState, type Extension, Prec, StateEffect, StateField } from "@codemirror/state";
import { type EditorView, hoverTooltip, keymap, showTooltip, type Tooltip } from "@codemirror/view";
import { element } from "../dom";
import type { Evaluator } from "../evaluator/client";
import type { Cursor } from "../evaluator/protocol";

const cursorAt = (state: EditorState, position: number): Cursor => ({
  before: state.sliceDoc(0, position),
  after: state.sliceDoc(position),
});

const setHelp = StateEffect.define<Tooltip | null>();
const helpAtCursor = StateField.define<Tooltip | null>({
  create: () => null,
  update: (shown, { effects, docChanged, selection }) =>
    effects.reduce((now, effect) => (effect.is(setHelp) ? effect.value : now), docChanged || selection ? null : shown),
  provide: (field) => showTooltip.from(field),
});

function hideHelp(view: EditorView): boolean {
  view.dispatch({ effects: setHelp.of(null) });
  return false;
}

/** Nothing is selected at first, so that Enter after a name still starts a new line. With no offer, Tab leaves the editor. */
function acceptFirst(view: EditorView): boolean {
  if (completionStatus(view.state) === null) return false;
  if (selectedCompletion(view.state) === null) moveCompletionSelection(true)(view);
  acceptCompletion(view);
  return true;
}

export function assist(evaluator: Evaluator): Extension {
  // If the evaluator is lost there is nothing to offer, and the playground says why.
  async function help(cursor: Cursor): Promise<HTMLElement | null> {
    const found = await evaluator.ask("help", cursor).catch(() => null);
    return found && element("pre", { className: "help" }, found.text);
  }

  async function complete(context: CompletionContext): Promise<CompletionResult | null> {
    const isWord = context.matchBefore(/([\p{L}_][\p{L}\p{N}_]*\.?|^:|\\)$/u) && !context.matchBefore(/\/\/.*|\b\d\w*/);
    if (!context.explicit && !isWord) return null;
    const found = await evaluator.ask("complete", cursorAt(context.state, context.pos)).catch(() => null);
    if (!found) return null;
    const from = context.pos - found.replaces;
    const typed = context.state.sliceDoc(from, context.pos);
    const options = found.candidates
      .filter(({ text }) => context.explicit || text !== typed)
      .map(({ text, kind, detail }) => ({ label: text, type: kind, detail, info: () => help({ before: text, after: "" }) }));
    return { from, options, filter: false };
  }

  /** The pointer asks about a word alone. */
  async function hover({ state }: EditorView, position: number): Promise<Tooltip | null> {
    const word = state.wordAt(position);
    const line = state.doc.lineAt(position);
    if (!word || state.sliceDoc(line.from, position).includes("//")) return null;
    const start = word.from === line.from + 1 && line.text.startsWith(":") ? line.from : word.from;
    const dom = await help({ before: state.sliceDoc(start, word.to), after: "" });
    return dom && { pos: start, end: word.to, create: () => ({ dom }) };
  }

  /** The key also asks about the call around the cursor. */
  function showHelp(view: EditorView): boolean {
    const { doc, selection } = view.state;
    help(cursorAt(view.state, selection.main.head)).then((dom) => {
      if (!dom || view.state.doc !== doc) return;
      dom.role = "status";
      view.dispatch({ effects: setHelp.of({ pos: selection.main.head, create: () => ({ dom }) }) });
    });
    return true;
  }

  return [
    autocompletion({ override: [complete], selectOnOpen: false, activateOnTypingDelay: 0, interactionDelay: 0, icons: false }),
    helpAtCursor,
    hoverTooltip(hover, { hoverTime: 450, hideOnChange: true }),
    Prec.high(
      keymap.of([
        { key: "Tab", run: acceptFirst },
        { key: "F1", run: showHelp },
        { key: "Escape", run: hideHelp },
      ]),
    ),
  ];
}
