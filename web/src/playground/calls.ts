import { byId } from "../dom";
import type { Call } from "../evaluator/protocol";

/** Chooses the call that the views show: one from the program, or any that the reader types. */
export class CallChooser {
  private readonly field = byId("call", HTMLInputElement);
  private readonly menu = byId("calls", HTMLSelectElement);
  private offered: Call[] = [];
  /** What the reader chose, or empty. */
  chosen = "";

  constructor(onChoose: () => void) {
    this.field.oninput = () => {
      this.chosen = this.field.value;
      onChoose();
    };
    this.field.onblur = () => this.display();
    this.menu.onchange = () => {
      this.chosen = this.menu.value;
      this.display();
      onChoose();
    };
  }

  /** The choice, or else the program's first derivative, or else its first call. */
  get call(): string {
    return this.chosen.trim() || ((this.offered.find((call) => call.derivative) ?? this.offered[0])?.text ?? "");
  }

  /** Starts again for another program. */
  reset(chosen: string): void {
    this.chosen = chosen;
    this.offered = [];
    this.display();
  }

  /** Takes the calls of the program as it now is. A chosen one is followed while it is edited. */
  offer(calls: Call[]): void {
    const position = this.offered.findIndex((call) => call.text === this.chosen);
    if (position >= 0 && !calls.some((call) => call.text === this.chosen)) {
      this.chosen = calls[position]?.text ?? "";
    }
    this.offered = calls;
    this.menu.replaceChildren(...calls.map(({ text }) => new Option(text, text)));
    this.menu.disabled = calls.length === 0;
    if (document.activeElement !== this.field) this.display();
  }

  private display(): void {
    this.field.value = this.call.replace(/\s*\n\s*/g, " ");
    this.menu.value = this.call;
  }
}
