// What the page and the worker say to each other. web/internal/evaluator has the same types in Go.

/** Both numbers count from 1, and the column counts code points. */
export interface Place {
  line: number;
  column: number;
}

export interface Range {
  from: Place;
  to: Place;
}

export interface Problem {
  message: string;
  help: string;
  at: Range;
}

export interface Output {
  kind: "result" | "print" | "display" | "warning" | "error" | "progress";
  text: string;
  html?: string;
  latex?: string;
  entry?: Range;
  problem?: Problem;
}

export interface Call {
  text: string;
  derivative: boolean;
}

export interface Cursor {
  before: string;
  after: string;
}

export interface Completion {
  replaces: number;
  candidates: { text: string; kind: string; detail: string }[];
}

export interface Help {
  text: string;
  bundle: Record<string, string>;
}

export interface Failure {
  ename: string;
  evalue: string;
  traceback: string[];
}

export interface Methods {
  play: { params: { text: string; width: number }; event: Output; result: { parsed: boolean; failed: boolean; calls: Call[] } };
  view: { params: { command: string; call: string; width: number }; event: never; result: Output[] };
  execute: { params: { code: string; count: number }; event: { type: string; content: object }; result: { failure?: Failure } };
  complete: { params: Cursor; event: never; result: Completion };
  help: { params: Cursor; event: never; result: Help | null };
}

export type Bytes = Uint8Array<ArrayBuffer>;

export type ToWorker =
  /** The worker holds the lock for as long as it lives. */
  | { kind: "start"; module: WebAssembly.Module; lock: string }
  /** No data removes the file. A name that ends in a slash is a folder. */
  | { kind: "file"; name: string; data?: Bytes }
  /** The request goes on for as long as the URL `permit` can be read. */
  | { kind: "request"; method: keyof Methods; params: string; permit: string };

export type FromWorker =
  | { kind: "ready" }
  | { kind: "event"; json: string }
  | { kind: "wrote"; name: string; data: Bytes }
  | { kind: "done"; json: string }
  | { kind: "died"; cause: string };
