import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, indentOnInput } from "@codemirror/language";
import { type Diagnostic, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Extension, StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, drawSelection, EditorView, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import type { Output, Place, Range } from "../evaluator/protocol";
import { language } from "./language";

const light = StateEffect.define<number | undefined>();
const litLine = StateField.define<number | undefined>({
  create: () => undefined,
  update: (line, change) => change.effects.reduce((now, effect) => (effect.is(light) ? effect.value : now), line),
  provide: (field) =>
    EditorView.decorations.compute([field, "doc"], (state) => {
      const line = state.field(field);
      if (line === undefined || line < 1 || line > state.doc.lines) return Decoration.none;
      return Decoration.set(Decoration.line({ class: "lit" }).range(state.doc.line(line).from));
    }),
});

function offsetOf(doc: Text, { line, column }: Place): number {
  if (line > doc.lines) return doc.length;
  const { from, text } = doc.line(line);
  return from + [...text].slice(0, column - 1).join("").length;
}

export interface Listeners {
  onEdit(): void;
  /** The line of the cursor, or nothing once the editor has lost the focus. */
  onCursor(line?: number): void;
}

export class Editor {
  private readonly view: EditorView;
  private readonly extensions: Extension;

  constructor(parent: HTMLElement, assistance: Extension, { onEdit, onCursor }: Listeners) {
    this.extensions = [
      language,
      assistance,
      litLine,
      lineNumbers(),
      history(),
      drawSelection(),
      highlightSpecialChars(),
      indentOnInput(),
      bracketMatching(),
      closeBrackets(),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Program" }),
      // The page has its own use for these: running, and taking dropped files.
      keymap.of([{ key: "Mod-Enter", run: () => true }]),
      EditorView.domEventHandlers({ drop: (event) => (event.dataTransfer?.files.length ?? 0) > 0 }),
      keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...searchKeymap, ...historyKeymap, ...lintKeymap]),
      EditorView.updateListener.of(({ docChanged, selectionSet, focusChanged, view, state }) => {
        if (docChanged) onEdit();
        if (selectionSet || focusChanged)
          onCursor(view.hasFocus ? state.doc.lineAt(state.selection.main.head).number : undefined);
      }),
    ];
    this.view = new EditorView({ parent });
  }

  get text(): string {
    return this.view.state.doc.toString();
  }

  /** Shows another program. This is no edit, and undo does not reach back past it. */
  open(text: string): void {
    this.view.setState(EditorState.create({ doc: text, extensions: this.extensions }));
  }

  textAt({ from, to }: Range): string {
    const { doc } = this.view.state;
    return doc.sliceString(offsetOf(doc, from), offsetOf(doc, to));
  }

  goTo(place: Place): void {
    this.view.dispatch({ selection: { anchor: offsetOf(this.view.state.doc, place) }, scrollIntoView: true });
    this.view.focus();
  }

  light(line?: number): void {
    const { state, scrollDOM } = this.view;
    if (line === state.field(litLine)) return;
    this.view.dispatch({ effects: light.of(line) });
    if (line === undefined || line > state.doc.lines) return;
    // Only the editor scrolls to it. Were the page to, the view would move from under the pointer.
    const { top, bottom, height } = this.view.lineBlockAt(state.doc.line(line).from);
    scrollDOM.scrollTop = Math.min(top, Math.max(scrollDOM.scrollTop, bottom + 2 * height - scrollDOM.clientHeight));
  }

  /** Underlines the errors and warnings among outputs, in place of those before. */
  mark(outputs: Output[]): void {
    const { doc } = this.view.state;
    const marks = outputs.flatMap(({ kind, problem }): Diagnostic[] => {
      if (!problem) return [];
      const from = offsetOf(doc, problem.at.from);
      const message = problem.help ? `${problem.message}\nhelp: ${problem.help}` : problem.message;
      return [
        { from, to: Math.max(from, offsetOf(doc, problem.at.to)), severity: kind === "error" ? "error" : "warning", message },
      ];
    });
    this.view.dispatch(setDiagnostics(this.view.state, marks));
  }
}
