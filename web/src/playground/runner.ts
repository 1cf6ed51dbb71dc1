import { byId } from "../dom";
import { type Evaluator, WorkerLost } from "../evaluator/client";
import type { Output } from "../evaluator/protocol";
import type { CallChooser } from "./calls";
import type { Editor } from "./editor";
import type { Files } from "./files";
import { notify } from "./notice";
import type { Results } from "./results";
import type { Views } from "./views";

export interface Parts {
  evaluator: Evaluator;
  editor: Editor;
  results: Results;
  views: Views;
  calls: CallChooser;
  files: Files;
}

/** The reason for an abort by the Stop button. Any other abort makes way for newer work, and shows nothing. */
const STOPPED = "stopped";
/** Work that is over sooner than this never shows a Stop button. */
const NOTICEABLE = 250;

/** Runs the program and then the open view, and drops either as soon as it is out of date. */
export class Runner {
  private readonly button = byId("run", HTMLButtonElement);
  private readonly status = byId("status", HTMLElement);
  private work?: AbortController;
  private program: "unrun" | "running" | "ran" | "failed" | "unparsed" | "stopped" = "unrun";
  private problems: Output[] = [];

  constructor(private readonly parts: Parts) {
    this.button.onclick = () => (this.button.value === "stop" ? this.stop() : this.run());
  }

  run(): void {
    this.begin(async (signal) => {
      await this.play(signal);
      if (!signal.aborted) await this.view(signal);
    });
  }

  /** The program has changed, so whatever is under way is of no use. */
  outdate(): void {
    this.work?.abort();
    this.work = undefined;
    this.program = "running";
    document.body.ariaBusy = "true";
  }

  /** Shows another view or another call. A program under way will do that when it ends. */
  updateView(): void {
    if (this.program === "unrun") this.run();
    else if (this.program !== "running") this.begin((signal) => this.view(signal));
  }

  /** Heeded only while the button says Stop, since Esc also closes the editor's pop-ups. */
  stop(): void {
    if (this.button.value === "stop") this.work?.abort(STOPPED);
  }

  /** Says that the worker has died. The next run starts another. */
  mourn(lost: WorkerLost): void {
    notify(`The evaluator stopped (${lost.message}) and was started again. Your text is safe.`);
  }

  private async begin(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    this.work?.abort();
    const own = new AbortController();
    this.work = own;
    document.body.ariaBusy = "true";
    const timer = setTimeout(() => this.work === own && this.showBusy(true), NOTICEABLE);
    try {
      await work(own.signal);
    } catch (error) {
      if (error instanceof WorkerLost) this.mourn(error);
      // Newer work that is only a view has lost its definitions too.
      if (error instanceof WorkerLost && this.work !== own && this.program !== "running") this.run();
      if (this.work === own) {
        this.program = "unrun";
        this.parts.results.end(false);
        this.parts.views.fade("The program did not finish.");
      }
    }
    clearTimeout(timer);
    if (this.work !== own) return;
    this.work = undefined;
    this.showBusy(false);
    document.body.ariaBusy = "false";
  }

  private showBusy(isBusy: boolean): void {
    this.button.value = isBusy ? "stop" : "run";
    this.button.textContent = isBusy ? "Stop" : "Run";
    this.status.textContent = "";
  }

  private async play(signal: AbortSignal): Promise<void> {
    const { evaluator, editor, results, views, calls, files } = this.parts;
    const isWanted = (): boolean => !signal.aborted || signal.reason === STOPPED;
    const problems: Output[] = [];
    const written: Parameters<Files["offer"]>[] = [];
    const onEvent = (output: Output): void => {
      if (!isWanted()) return;
      if (output.problem) problems.push(output);
      if (output.kind === "progress") this.status.textContent = output.text;
      else results.add(output);
    };
    this.program = "running";
    results.begin();
    const program = { text: editor.text, width: results.width };
    const outcome = await evaluator.ask("play", program, { signal, onEvent, onWrite: (...file) => written.push(file) });
    if (!isWanted()) return;

    this.program = signal.aborted ? "stopped" : !outcome.parsed ? "unparsed" : outcome.failed ? "failed" : "ran";
    this.problems = problems;
    results.end(outcome.failed);
    editor.mark(problems);
    files.withdrawOffers();
    for (const file of written) files.offer(...file);
    if (outcome.parsed) calls.offer(outcome.calls);
    if (signal.aborted) views.fade("The program was stopped.");
  }

  private async view(signal: AbortSignal): Promise<void> {
    const { evaluator, editor, views, calls, files } = this.parts;
    const unmended = "The views come back when the error is mended.";
    if (this.program === "unparsed") return views.fade(unmended);
    if (!calls.call)
      return views.say("Write a call such as grad(f)(2.0), in the program or in the box above, to look inside it.");
    const request = { command: views.open, call: calls.call, width: views.width };
    const outputs = await evaluator.ask("view", request, { signal, onWrite: (name, data) => files.offer(name, data) });
    if (signal.aborted && signal.reason !== STOPPED) return;
    // After an error in the program, one in the view is most likely the same.
    if (this.program === "failed" && outputs.every(({ kind }) => kind !== "display")) return views.fade(unmended);
    views.show(outputs);
    if (outputs.some(({ problem }) => problem)) editor.mark([...this.problems, ...outputs]);
  }
}
