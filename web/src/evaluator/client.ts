import { assetURL } from "./download";
import type { Bytes, FromWorker, Methods, ToWorker } from "./protocol";

/** The worker ended, and its definitions with it. The next request starts another. */
export class WorkerLost extends Error {
  constructor(
    message: string,
    /** It was ended because it did not heed an interrupt. */
    readonly forced = false,
  ) {
    super(message);
  }
}

export interface Options {
  assets: URL;
  module: Promise<WebAssembly.Module>;
  /** Milliseconds from an interrupt until the worker is ended by force. */
  patience: number;
  /** The worker died between requests, so no request could fail of it. */
  onIdleDeath(lost: WorkerLost): void;
}

export interface Listeners<Event> {
  /** Interrupts the request. One that has started still gives its result. */
  signal?: AbortSignal;
  onEvent?(event: Event): void;
  onWrite?(name: string, data: Bytes): void;
}

/** An evaluator in a worker of its own. It serves requests in order. */
export class Evaluator {
  private worker?: Worker;
  private readonly files = new Map<string, Bytes>();
  private queue: Promise<unknown> = Promise.resolve();
  private waiting?: { hear(message: FromWorker): void; fail(lost: WorkerLost): void };
  private isReady = false;

  constructor(private readonly options: Options) {}

  /** Gives the evaluator a copy of a file, or without data takes it away. */
  setFile(name: string, data?: Bytes): void {
    if (data) this.files.set(name, data);
    else this.files.delete(name);
    if (this.isReady) this.send({ kind: "file", name, data });
  }

  ask<M extends keyof Methods>(
    method: M,
    params: Methods[M]["params"],
    listeners: Listeners<Methods[M]["event"]> = {},
  ): Promise<Methods[M]["result"]> {
    const result = this.queue.then(async () => {
      if (!this.worker) await this.start();
      listeners.signal?.throwIfAborted();
      return this.request(method, params, listeners);
    });
    this.queue = result.catch(() => {}); // its caller hears of that
    return result;
  }

  close(): void {
    this.lose(this.worker, new WorkerLost("it was shut down", true));
  }

  private async request<M extends keyof Methods>(
    method: M,
    params: Methods[M]["params"],
    { signal, onEvent, onWrite }: Listeners<Methods[M]["event"]>,
  ): Promise<Methods[M]["result"]> {
    const permit = URL.createObjectURL(new Blob(["go on"]));
    let deadline: number | undefined;
    const interrupt = (): void => {
      URL.revokeObjectURL(permit);
      deadline = setTimeout(() => this.lose(this.worker, new WorkerLost("it would not stop", true)), this.options.patience);
    };
    signal?.addEventListener("abort", interrupt);
    try {
      return await new Promise((resolve, fail) => {
        const hear = (message: FromWorker): void => {
          if (message.kind === "event") onEvent?.(JSON.parse(message.json));
          if (message.kind === "wrote") onWrite?.(message.name, message.data);
          if (message.kind === "done") resolve(JSON.parse(message.json));
        };
        this.waiting = { hear, fail };
        this.send({ kind: "request", method, params: JSON.stringify(params), permit });
      });
    } finally {
      this.waiting = undefined;
      signal?.removeEventListener("abort", interrupt);
      clearTimeout(deadline);
      URL.revokeObjectURL(permit);
    }
  }

  private async start(): Promise<void> {
    const module = await this.options.module;
    const worker = new Worker(assetURL(this.options.assets, "worker.js"));
    this.worker = worker;
    worker.onerror = (event) => {
      event.preventDefault();
      this.lose(worker, new WorkerLost(explain(event.message ?? "its script did not load")));
    };
    worker.onmessage = ({ data: message }: MessageEvent<FromWorker>) => {
      if (message.kind === "died") this.lose(worker, new WorkerLost(explain(message.cause)));
      else if (worker === this.worker) this.waiting?.hear(message);
    };
    const lock = `adrepl worker ${Math.random()}`;
    await new Promise((hear, fail) => {
      this.waiting = { hear, fail };
      this.send({ kind: "start", module, lock });
    });
    this.waiting = undefined;
    this.isReady = true;
    for (const [name, data] of this.files) this.send({ kind: "file", name, data });
    // A worker that the browser ends says nothing, but its lock comes free.
    navigator.locks?.request(lock, () => this.lose(worker, new WorkerLost("the browser ended it"))).catch(() => {});
  }

  private lose(worker: Worker | undefined, lost: WorkerLost): void {
    if (!worker || worker !== this.worker) return;
    worker.terminate();
    this.worker = undefined;
    this.isReady = false;
    if (this.waiting) this.waiting.fail(lost);
    else if (!lost.forced) this.options.onIdleDeath(lost);
    this.waiting = undefined;
  }

  private send(message: ToWorker): void {
    this.worker?.postMessage(message);
  }
}

/** Browsers word a full stack in their own ways, and none says what to do. */
const explain = (cause: string): string =>
  /call stack|too much recursion/i.test(cause) ? "an expression is too long or too deeply nested for this browser" : cause;
