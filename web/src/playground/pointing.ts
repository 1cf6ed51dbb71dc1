import { byId } from "../dom";
import type { Editor } from "./editor";

const outputs = byId("outputs", HTMLElement);

/** The views mark what came from a line of the program, or of another text that they name. */
function lineOf(target: EventTarget | null): number | undefined {
  const marked = target instanceof Element ? target.closest<HTMLElement>("[data-line]") : null;
  const isProgram = (marked?.dataset.source ?? "program") === "program";
  return marked && isProgram && !marked.closest(".stale") ? Number(marked.dataset.line) : undefined;
}

/** Lights the line of the editor that whatever is pointed at came from. */
export function enablePointing(editor: Editor): void {
  outputs.addEventListener("pointerover", ({ target }) => editor.light(lineOf(target)));
  outputs.addEventListener("focusin", ({ target }) => editor.light(lineOf(target)));
  outputs.addEventListener("pointerleave", ({ pointerType }) => pointerType === "mouse" && editor.light());
}

/** The other way round, and for the keyboard: marks what came from the cursor's line. */
export function markCounterparts(line?: number): void {
  for (const marked of outputs.querySelectorAll("#view [data-line]")) {
    marked.classList.toggle("at-cursor", line !== undefined && lineOf(marked) === line);
  }
}
