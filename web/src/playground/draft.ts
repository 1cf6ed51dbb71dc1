import { byId } from "../dom";
import { recall, remember } from "../storage";
import { BadLink, decode, encode, fits, type Link } from "./link";
import { dismiss, notify } from "./notice";
import { site } from "./site";

/** What is on the screen. */
export interface Screen {
  read(): Link;
  open(link: Link): void;
}

/** Browsers refuse to change the address many times a second. */
const ADDRESS_DELAY = 400;

/**
 * Decides where the program on the screen is kept. The reader's draft is in the browser's storage.
 * A program from a link is a guest: it and the edits to it are in the address, and nowhere else.
 */
export class Keeper {
  private isGuest = false;
  private hasWarned = false;
  private timer?: number;

  constructor(private readonly screen: Screen) {
    addEventListener("hashchange", () => this.followAddress());
    byId("to-draft", HTMLButtonElement).onclick = () => {
      history.pushState(null, "", location.pathname);
      this.followAddress();
    };
    byId("adopt", HTMLButtonElement).onclick = () => {
      if (storedDraft() && !confirm("Replace your draft with this program?")) return;
      this.setGuest(false);
      history.replaceState(null, "", location.pathname);
      this.save();
    };
    // Another tab has changed the draft. Without this, a key here would undo all that.
    addEventListener("storage", () => {
      const draft = storedDraft();
      if (!this.isGuest && draft && draft.program !== screen.read().program) screen.open(draft);
    });
  }

  /** Opens the link in the address, or else the draft, or else the first example. */
  async followAddress(): Promise<void> {
    clearTimeout(this.timer);
    dismiss();
    const link = await decode(location.hash).catch((error) => {
      if (!(error instanceof BadLink)) throw error;
      notify(`${error.message} The playground has opened without it.`);
      return undefined;
    });
    this.setGuest(link !== undefined);
    this.screen.open(link ?? storedDraft() ?? { program: "", view: "", call: "", ...site.examples[0] });
  }

  /** An example is a guest too, unless there is no draft for it to displace. */
  async openExample(example: Link): Promise<void> {
    clearTimeout(this.timer);
    this.setGuest(this.isGuest || storedDraft() !== undefined);
    this.screen.open(example);
    if (this.isGuest) history.pushState(null, "", await encode(example));
  }

  /** Keeps an edit, or a choice of view or call. */
  save(): void {
    const now = this.screen.read();
    if (this.isGuest) {
      clearTimeout(this.timer);
      this.timer = setTimeout(async () => fits(now.program) && history.replaceState(null, "", await encode(now)), ADDRESS_DELAY);
      return;
    }
    const isUntouched = !storedDraft() && site.examples.some(({ program }) => program === now.program);
    if (!isUntouched && !remember("draft", JSON.stringify({ version: 1, ...now })) && !this.hasWarned) {
      this.hasWarned = true;
      notify("This browser will not store your draft. Share makes a link that keeps it.");
    }
  }

  private setGuest(isGuest: boolean): void {
    clearTimeout(this.timer);
    this.isGuest = isGuest;
    byId("guest", HTMLElement).hidden = !isGuest;
    byId("to-draft", HTMLButtonElement).hidden = storedDraft() === undefined;
  }
}

function storedDraft(): Link | undefined {
  try {
    const { program, view, call } = JSON.parse(recall("draft") ?? "");
    return typeof program === "string" ? { program, view: String(view ?? ""), call: String(call ?? "") } : undefined;
  } catch {
    return undefined;
  }
}
