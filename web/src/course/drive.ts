import type { Contents } from "@jupyterlab/services";
import { fromBase64, toBase64 } from "../base64";
import type { Evaluator } from "../evaluator/client";
import type { Bytes } from "../evaluator/protocol";

const MAX_FILE_BYTES = 64 << 20;

/**
 * The notebook's folder in JupyterLite's file browser. Compiled code cannot wait for a file,
 * so the evaluator has copies, which are brought up to date before each cell.
 */
export class Drive {
  /** For each name that the evaluator has, when its file was last changed. */
  private copied = new Map<string, string>();

  constructor(
    private readonly contents: Contents.IManager,
    private readonly folder: string,
  ) {}

  async copyTo(evaluator: Evaluator): Promise<void> {
    const present = new Map<string, string>();
    const visit = async (prefix: string): Promise<void> => {
      const listing: Contents.IModel[] = (await this.contents.get(this.pathOf(prefix), { content: true })).content;
      for (const { name, type, size, last_modified } of listing) {
        if (type === "notebook" || (size ?? 0) > MAX_FILE_BYTES) continue;
        const isFolder = type === "directory";
        const path = prefix + name + (isFolder ? "/" : "");
        const version = `${last_modified} ${size}`;
        present.set(path, version);
        if (this.copied.get(path) !== version) evaluator.setFile(path, isFolder ? new Uint8Array() : await this.read(path));
        if (isFolder) await visit(path);
      }
    };
    await visit("");
    for (const path of this.copied.keys()) if (!present.has(path)) evaluator.setFile(path);
    this.copied = present;
  }

  async write(name: string, data: Bytes): Promise<void> {
    await this.contents.save(this.pathOf(name), { type: "file", ...stored(data) });
    this.copied.delete(name);
  }

  private async read(name: string): Promise<Bytes> {
    const { format, content } = await this.contents.get(this.pathOf(name), { content: true, format: "base64" });
    if (format === "base64") return fromBase64(content);
    return new TextEncoder().encode(format === "json" ? JSON.stringify(content) : content);
  }

  private pathOf(name: string): string {
    return `${this.folder}/${name}`.replace(/^\/+|\/+$/g, "");
  }
}

/** JupyterLite gives a file back in the format that it was saved in, so its editor can open only what was saved as text. */
function stored(data: Bytes): Pick<Contents.IModel, "format" | "content"> {
  try {
    return { format: "text", content: new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(data) };
  } catch {
    return { format: "base64", content: toBase64(data) };
  }
}
