import { byId, element } from "../dom";
import type { Output } from "../evaluator/protocol";
import { render, widthOf } from "./render";

/** The tabs of the views, and the pane that shows the open one. */
export class Views {
  private readonly tabs = [...byId("tabs", HTMLElement).querySelectorAll("button")];
  private readonly pane = byId("view", HTMLElement);
  private readonly caption = byId("caption", HTMLElement);
  private shown = "";
  /** The command of the open tab, without its colon. */
  open = "";

  constructor(onChoose: () => void) {
    this.tabs.forEach((tab, i) => {
      tab.onclick = () => {
        this.choose(tab.value);
        onChoose();
      };
      tab.onkeydown = (event) => {
        const to = { ArrowLeft: i - 1, ArrowRight: (i + 1) % this.tabs.length, Home: 0, End: -1 }[event.key];
        if (to === undefined) return;
        event.preventDefault();
        this.tabs.at(to)?.focus();
        this.tabs.at(to)?.click();
      };
    });
  }

  get width(): number {
    return widthOf(this.pane);
  }

  /** Opens a tab, or the first if there is none of that name. */
  choose(command: string): void {
    const chosen = this.tabs.find((tab) => tab.value === command) ?? this.tabs[0];
    if (!chosen) return;
    for (const tab of this.tabs) {
      tab.ariaSelected = String(tab === chosen);
      tab.tabIndex = tab === chosen ? 0 : -1;
    }
    this.open = chosen.value;
    this.caption.textContent = chosen.title;
    this.pane.setAttribute("aria-labelledby", chosen.id);
  }

  /** Shows the open view anew. The reader keeps their place in it, and the stage that they had chosen. */
  show(outputs: Output[]): void {
    const isSame = this.shown === this.open;
    const { scrollTop } = this.pane;
    const stage = this.pane.querySelector("[role=tab][aria-selected=true]")?.textContent;
    this.replace(...outputs.map(render));
    for (const tab of this.pane.querySelectorAll<HTMLElement>("[role=tab]")) {
      if (isSame && tab.textContent === stage) tab.click();
    }
    this.pane.scrollTop = isSame ? scrollTop : 0;
    this.shown = this.open;
    this.pane.dataset.shows = this.open;
  }

  say(hint: string): void {
    this.replace(element("p", { className: "hint" }, hint));
    this.shown = "";
    delete this.pane.dataset.shows;
  }

  /** Fades what is shown, since the program no longer gives it. If that is nothing, it says why. */
  fade(hint: string): void {
    if (this.shown === this.open) this.pane.classList.add("stale");
    else this.say(hint);
  }

  private replace(...children: HTMLElement[]): void {
    this.pane.classList.remove("stale");
    this.pane.replaceChildren(...children);
  }
}
