import { createStore, del, entries, set } from "idb-keyval";
import { byId, element } from "../dom";
import type { Evaluator } from "../evaluator/client";
import type { Bytes } from "../evaluator/protocol";
import { keyOf } from "../storage";
import { notify } from "./notice";

const MAX_FILE_BYTES = 64 << 20;

/** The reader's own files, which outlast a reload, and those that the last run wrote, which never replace them. */
export class Files {
  private readonly own = new Map<string, HTMLElement>();
  private readonly store = createStore(keyOf("files"), "files");
  private readonly downloads = byId("downloads", HTMLElement);

  constructor(
    private readonly evaluator: Evaluator,
    private readonly onChange: () => void,
  ) {
    const picker = byId("picker", HTMLInputElement);
    byId("add-file", HTMLButtonElement).onclick = () => picker.click();
    picker.onchange = async () => {
      await this.add([...(picker.files ?? [])]);
      picker.value = "";
    };
    const hover = (event: DragEvent, isOver: boolean): void => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", isOver);
    };
    document.addEventListener("dragover", (event) => hover(event, true));
    document.addEventListener("dragleave", (event) => hover(event, false));
    document.addEventListener("drop", (event) => {
      hover(event, false);
      const dropped = [...(event.dataTransfer?.files ?? [])];
      if (dropped.length > 0) this.add(dropped);
    });
  }

  async restore(): Promise<void> {
    try {
      for (const [name, data] of await entries<string, Bytes>(this.store)) this.put(name, data);
    } catch {
      // Without storage there is nothing to restore.
    }
  }

  private async add(files: File[]): Promise<void> {
    for (const file of files) {
      const buffer = file.size <= MAX_FILE_BYTES && (await file.arrayBuffer().catch(() => undefined));
      if (!buffer) {
        notify(`${file.name} was not added: the playground takes files of up to 64 MiB, and no folders.`);
        continue;
      }
      const data = new Uint8Array(buffer);
      this.put(file.name, data);
      try {
        await set(file.name, data, this.store);
      } catch {
        notify(`This browser will not store ${file.name}, so it lasts until you leave the page.`);
      }
    }
    this.onChange();
  }

  private put(name: string, data: Bytes): void {
    const remove = element("button", { ariaLabel: `Remove ${name}`, onclick: () => this.remove(name) }, "×");
    const chip = element("span", { className: "chip" }, element("span", {}, name), remove);
    this.own.get(name)?.remove();
    this.own.set(name, chip);
    byId("own-files", HTMLElement).append(chip);
    this.evaluator.setFile(name, data);
  }

  private async remove(name: string): Promise<void> {
    this.own.get(name)?.remove();
    this.own.delete(name);
    this.evaluator.setFile(name);
    byId("add-file", HTMLButtonElement).focus();
    this.onChange();
    try {
      await del(name, this.store);
    } catch {
      // Then it was never stored.
    }
  }

  /** Offers a written file. It is typed as plain bytes, so that no browser opens it as a page of this site. */
  offer(name: string, data: Bytes): void {
    for (const old of this.downloads.querySelectorAll("a")) if (old.download === name) withdraw(old);
    const href = URL.createObjectURL(new Blob([data], { type: "application/octet-stream" }));
    const link = element("a", { className: "chip", href, download: name, ariaLabel: `Download ${name}` });
    link.append("↓ ", element("span", {}, name));
    this.downloads.append(link);
  }

  withdrawOffers(): void {
    this.downloads.querySelectorAll("a").forEach(withdraw);
  }
}

function withdraw(link: HTMLAnchorElement): void {
  URL.revokeObjectURL(link.href);
  link.remove();
}
