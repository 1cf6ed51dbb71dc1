// Completion and help in the editor, both from the evaluator.

import {
  acceptCompletion,
  autocompletion,
  type CompletionContext,
  type CompletionResult,
  moveCompletionSelection,
  selectedCompletion,
} from "@codemirror/autocomplete";
import { type EditorState, type Extension, Prec } from "@codemirror/state";
import { activateHover, closeHoverTooltips, type EditorView, hoverTooltip, keymap, type Tooltip } from "@codemirror/view";
import { element } from "../dom";
import type { Evaluator } from "../evaluator/client";
import type { Cursor } from "../evaluator/protocol";

const cursorAt = (state: EditorState, position: number): Cursor => ({
  before: state.sliceDoc(0, position),
  after: state.sliceDoc(position),
});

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

  let askedByKey = false;
  async function hover(view: EditorView, position: number): Promise<Tooltip | null> {
    // The pointer asks about a word alone. The key also asks about the call around the cursor.
    const word = view.state.wordAt(position);
    const line = view.state.doc.lineAt(position);
    const start = word?.from === line.from + 1 && line.text.startsWith(":") ? line.from : word?.from;
    const cursor = askedByKey
      ? cursorAt(view.state, position)
      : word && { before: view.state.sliceDoc(start, word.to), after: "" };
    const inComment = view.state.sliceDoc(line.from, position).includes("//");
    askedByKey = false;
    const dom = cursor && !inComment && (await help(cursor));
    return dom ? { pos: word?.from ?? position, end: word?.to ?? position, create: () => ({ dom }) } : null;
  }

  const showHelp = (view: EditorView): boolean => {
    askedByKey = true;
    activateHover(view, view.state.selection.main.head, -1, { until: (change) => change.docChanged || !!change.selection });
    return true;
  };
  const hideHelp = (view: EditorView): boolean => {
    view.dispatch({ effects: closeHoverTooltips });
    return false;
  };
  // Nothing is selected at first, so that Enter after a name still starts a new line.
  const acceptFirst = (view: EditorView): boolean =>
    (selectedCompletion(view.state) !== null || moveCompletionSelection(true)(view)) && acceptCompletion(view);

  return [
    autocompletion({ override: [complete], selectOnOpen: false, activateOnTypingDelay: 0, interactionDelay: 0, icons: false }),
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
