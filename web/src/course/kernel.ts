import type { KernelMessage } from "@jupyterlab/services";
import type { IKernel } from "@jupyterlite/services";
import type { Signal } from "@lumino/signaling";
import { Evaluator, WorkerLost } from "../evaluator/client";
import type { Bytes, Cursor, Failure } from "../evaluator/protocol";
import type { Drive } from "./drive";

/** The build fills this in with the version of adrepl. */
declare const VERSION: string;

type Message = KernelMessage.IMessage;
type Execution = KernelMessage.IExecuteRequestMsg["content"];

export interface Surroundings {
  assets: URL;
  module: Promise<WebAssembly.Module>;
  drive: Drive;
  Signal: typeof Signal;
}

const INFO = {
  protocol_version: "5.3",
  implementation: "adrepl",
  implementation_version: VERSION,
  language_info: {
    name: "adrepl",
    version: VERSION,
    file_extension: ".ad",
    mimetype: "text/x-rustsrc",
    pygments_lexer: "rust",
    codemirror_mode: "rust",
  },
  banner: `adrepl ${VERSION}: automatic differentiation. Type :help for help.`,
  help_links: [],
};

/** Answers Jupyter's messages. JupyterLite hands them over one at a time. */
export class Kernel implements IKernel {
  readonly id: string;
  readonly name: string;
  readonly location: string;
  readonly ready = Promise.resolve();
  readonly disposed: Signal<this, void>;
  isDisposed = false;

  private readonly evaluator: Evaluator;
  private readonly drive: Drive;
  private count = 0;
  private running?: AbortController;
  /** Cells that were sent before this time, behind one that failed, are not run. */
  private failedAt = 0;
  /** What the next cell must tell the reader. */
  private unreported?: WorkerLost;

  constructor(
    private readonly options: IKernel.IOptions,
    { assets, module, drive, Signal }: Surroundings,
  ) {
    ({ id: this.id, name: this.name, location: this.location } = options);
    this.disposed = new Signal(this);
    this.drive = drive;
    const onIdleDeath = (lost: WorkerLost): void => {
      this.unreported = lost;
    };
    this.evaluator = new Evaluator({ assets, module, patience: 5000, onIdleDeath });
  }

  dispose(): void {
    if (this.isDisposed) return;
    this.isDisposed = true;
    this.evaluator.close();
    this.disposed.emit();
  }

  interrupt(): void {
    this.running?.abort();
  }

  async handleMessage(request: Message): Promise<void> {
    this.send(request, "iopub", "status", { execution_state: "busy" });
    const content = await this.answer(request).catch((error) => ({ status: "error", ...failureOf(error) }));
    if (content) this.send(request, "shell", request.header.msg_type.replace("_request", "_reply"), { status: "ok", ...content });
    this.send(request, "iopub", "status", { execution_state: "idle" });
  }

  private async answer(request: Message): Promise<object | undefined> {
    const question = request.content as KernelMessage.ICompleteRequestMsg["content"];
    switch (request.header.msg_type) {
      case "execute_request":
        return this.execute(request, request.content as Execution);
      case "complete_request":
        return this.complete(cursorOf(question));
      case "inspect_request": {
        const help = await this.evaluator.ask("help", cursorOf(question));
        return { found: help !== null, data: help?.bundle ?? {}, metadata: {} };
      }
      case "is_complete_request":
        return { status: "unknown" };
      case "kernel_info_request":
        return INFO;
      case "history_request":
        return { history: [] };
      case "comm_info_request":
        return { comms: {} };
      default:
        return undefined;
    }
  }

  private async execute(request: Message, { code, silent, store_history, stop_on_error }: Execution): Promise<object> {
    if (Date.parse(request.header.date) < this.failedAt) return { status: "aborted" };
    const count = store_history !== false && !silent ? ++this.count : 0;
    const publish = (type: string, content: object): void => {
      if (!silent) this.send(request, "iopub", type, content);
    };
    publish("execute_input", { code, execution_count: this.count });
    const failure = await this.evaluate(code, count, publish).catch(failureOf);
    if (!failure) return { execution_count: this.count, payload: [], user_expressions: {} };
    publish("error", failure);
    if (stop_on_error !== false && !silent) this.failedAt = Date.now();
    return { status: "error", execution_count: this.count, ...failure };
  }

  private async evaluate(
    code: string,
    count: number,
    publish: (type: string, content: object) => void,
  ): Promise<Failure | undefined> {
    if (this.unreported) publish("stream", { name: "stderr", text: `${failureOf(this.unreported).evalue}\n` });
    this.unreported = undefined;
    this.running = new AbortController();
    const written = new Map<string, Bytes>();
    // A folder that has been renamed or deleted must not stop cells that need no files.
    await this.drive.copyTo(this.evaluator).catch((error) => console.warn(error));
    const { failure } = await this.evaluator.ask(
      "execute",
      { code, count },
      {
        signal: this.running.signal,
        onEvent: ({ type, content }) => publish(type, content),
        onWrite: (name, data) => written.set(name, data),
      },
    );
    for (const [name, data] of written) await this.drive.write(name, data);
    return failure;
  }

  private async complete(cursor: Cursor): Promise<object> {
    const { replaces, candidates } = await this.evaluator.ask("complete", cursor);
    const [start, end] = [[...cursor.before.slice(0, cursor.before.length - replaces)].length, [...cursor.before].length];
    const types = candidates.map(({ text, kind, detail }) => ({ start, end, text, type: kind, signature: detail }));
    const matches = candidates.map(({ text }) => text);
    return { matches, cursor_start: start, cursor_end: end, metadata: { _jupyter_types_experimental: types } };
  }

  private send(request: Message, channel: "shell" | "iopub", type: string, content: object): void {
    if (this.isDisposed) return;
    const id = `${Date.now()}-${Math.random()}`;
    const header = { ...request.header, msg_id: id, msg_type: type, date: new Date().toISOString() };
    // For any other cause JupyterLite drops all waiting cells at an error, even one that a lesson expects.
    const metadata = type === "execute_reply" ? { cause: "interrupt" } : {};
    this.options.sendMessage({ channel, header, parent_header: request.header, metadata, content, buffers: [] } as Message);
  }
}

/** Jupyter counts code points. */
function cursorOf({ code, cursor_pos }: { code: string; cursor_pos: number }): Cursor {
  const before = [...code].slice(0, cursor_pos).join("");
  return { before, after: code.slice(before.length) };
}

function failureOf(error: unknown): Failure {
  if (error instanceof DOMException && error.name === "AbortError") {
    return { ename: "Interrupted", evalue: "interrupted", traceback: ["interrupted"] };
  }
  const cause = error instanceof Error ? error.message : String(error);
  const evalue =
    error instanceof WorkerLost
      ? `The evaluator stopped (${cause}) and was started again. Its definitions are gone: run the cells above again.`
      : `adrepl could not finish this cell: ${cause}`;
  return { ename: "Error", evalue, traceback: [evalue] };
}
