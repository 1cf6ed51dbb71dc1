// Runs the Go program of web/internal/evaluator/wasm.

import type { Bytes, FromWorker, ToWorker } from "./protocol";

interface Listener {
  event(json: string): void;
  wrote(name: string, data: Bytes): void;
  done(json: string): void;
  isStopped(): boolean;
}

declare global {
  function importScripts(url: string): void;
  class Go {
    importObject: WebAssembly.Imports;
    run(instance: WebAssembly.Instance): Promise<void>;
  }
  /** The JIT links its modules with these. */
  var goExports: WebAssembly.Exports;
  var goEvaluator: {
    putFile(name: string, data: Bytes): void;
    removeFile(name: string): void;
    answer(method: string, params: string, listener: Listener): void;
  };
}

const send = (message: FromWorker): void => self.postMessage(message);
const die = (cause: unknown): void => send({ kind: "died", cause: String(cause) });

async function start(module: WebAssembly.Module, lock: string): Promise<void> {
  if (navigator.locks) {
    await new Promise((held) => navigator.locks.request(lock, () => new Promise(() => held(undefined))).catch(held));
  }
  importScripts(`wasm_exec.js${location.search}`);
  const go = new Go();
  const instance = await WebAssembly.instantiate(module, go.importObject);
  globalThis.goExports = instance.exports;
  go.run(instance).then(() => die("it may have run out of memory"), die);
  send({ kind: "ready" });
}

/** Shared memory would need headers that a plain file host does not send, so the page revokes a URL instead. */
function isRevoked(url: string): boolean {
  try {
    const request = new XMLHttpRequest();
    request.open("GET", url, false);
    request.send();
    return request.status !== 200;
  } catch {
    return true;
  }
}

self.onmessage = ({ data: message }: MessageEvent<ToWorker>): void => {
  switch (message.kind) {
    case "start":
      start(message.module, message.lock).catch(die);
      break;
    case "file":
      if (message.data) goEvaluator.putFile(message.name, message.data);
      else goEvaluator.removeFile(message.name);
      break;
    case "request":
      goEvaluator.answer(message.method, message.params, {
        event: (json) => send({ kind: "event", json }),
        wrote: (name, data) => send({ kind: "wrote", name, data }),
        done: (json) => send({ kind: "done", json }),
        isStopped: () => isRevoked(message.permit),
      });
  }
};
