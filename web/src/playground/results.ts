import { byId, element } from "../dom";
import type { Output } from "../evaluator/protocol";
import type { Editor } from "./editor";
import { render, widthOf } from "./render";

/** A quick run replaces the old results at a stroke. A slower one shows its own as they come, this often. */
const SHOW_INTERVAL = 150;

/** The pane with what the program gave. */
export class Results {
  private readonly pane = byId("results", HTMLElement);
  private readonly card = byId("results-card", HTMLElement);
  private unshown: Output[] = [];
  private isStale = false;
  private timer?: number;

  constructor(private readonly editor: Editor) {}

  get width(): number {
    return widthOf(this.pane);
  }

  begin(): void {
    clearInterval(this.timer);
    this.unshown = [];
    this.isStale = true;
    this.timer = setInterval(() => this.show(), SHOW_INTERVAL);
  }

  add(output: Output): void {
    this.unshown.push(output);
  }

  end(failed: boolean): void {
    clearInterval(this.timer);
    // Most keys leave a program unfinished, and the views below must not jump at each.
    this.card.style.minHeight = failed ? `min(${this.card.offsetHeight}px, 52%)` : "";
    this.show();
    if (!this.pane.hasChildNodes()) {
      this.pane.append(element("p", { className: "hint" }, "An expression on a line of its own shows its value here."));
    }
    const error = this.pane.querySelector(".output-error");
    if (error) this.pane.scrollTop += error.getBoundingClientRect().top - this.pane.getBoundingClientRect().top;
  }

  private show(): void {
    const rows = this.unshown.splice(0).map((output) => this.row(output));
    if (this.isStale) this.pane.replaceChildren(...rows);
    else this.pane.append(...rows);
    this.isStale = false;
  }

  private row(output: Output): HTMLElement {
    const row = element("div", { className: "result" }, render(output));
    const place = output.problem?.at.from ?? output.entry?.from;
    if (place) row.dataset.line = String(place.line);
    if (output.kind === "result" && output.entry) {
      row.prepend(element("code", { className: "asked" }, this.editor.textAt(output.entry)));
    }
    if (output.problem && place) {
      row.append(element("button", { className: "quiet", onclick: () => this.editor.goTo(place) }, `Go to line ${place.line}`));
    }
    return row;
  }
}
