// A link's fragment is stored data: docs/browser.md defines it, and web/internal/site/link.go writes it too.

import { fromBase64, toBase64 } from "../base64";

export interface Link {
  program: string;
  view: string;
  /** Empty leaves the choice to the playground. */
  call: string;
}

const VERSION = "1";
const MAX_PROGRAM_BYTES = 1 << 20;

export class BadLink extends Error {}

export async function encode({ program, view, call }: Link): Promise<string> {
  const packed = new Blob([program]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const code = toBase64(bytes).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return `#${new URLSearchParams({ v: VERSION, view, ...(call && { call }), code })}`;
}

/** Gives nothing for a fragment that is not a link at all, and throws BadLink for one that cannot be read. */
export async function decode(fragment: string): Promise<Link | undefined> {
  const fields = new URLSearchParams(fragment.slice(1));
  const version = fields.get("v");
  if (version === null) return undefined;
  if (version !== VERSION) throw new BadLink("This link was made by a newer version of the playground.");
  try {
    const base64 = (fields.get("code") ?? "").replaceAll("-", "+").replaceAll("_", "/");
    return { program: await unpack(fromBase64(base64)), view: fields.get("view") ?? "", call: fields.get("call") ?? "" };
  } catch (error) {
    throw error instanceof BadLink ? error : new BadLink("This link is damaged, or was cut short when it was copied.");
  }
}

async function unpack(bytes: Uint8Array<ArrayBuffer>): Promise<string> {
  const reader = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")).getReader();
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    size += next.value.length;
    if (size > MAX_PROGRAM_BYTES) {
      await reader.cancel();
      throw new BadLink("The program in this link is larger than 1 MiB.");
    }
    chunks.push(next.value);
  }
  return new Blob(chunks).text();
}

export const fits = (program: string): boolean => new Blob([program]).size <= MAX_PROGRAM_BYTES;
