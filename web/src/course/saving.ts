import type { ISignal } from "@lumino/signaling";

/** What is needed of an open document's context in JupyterLab. */
export interface OpenDocument {
  save(): Promise<void>;
  readonly model: { dirty: boolean; readonly contentChanged: ISignal<object, void> };
}

const guarded = new WeakSet<OpenDocument>();

/**
 * JupyterLab assumes that nothing happens during a save, which a frequent autosave makes untrue. A second save
 * would take the first for a change on disk, and offer to revert. An edit would be counted as saved, and lost.
 */
export function guardSaves(document: OpenDocument): void {
  if (guarded.has(document)) return; // it has several views
  guarded.add(document);
  const save = document.save.bind(document);
  let queue = Promise.resolve();
  let edits = 0;
  document.model.contentChanged.connect(() => edits++);
  document.save = () => {
    const saved = queue.then(async () => {
      const editsBefore = edits;
      await save();
      if (edits !== editsBefore) document.model.dirty = true;
    });
    queue = saved.catch(() => {}); // its caller hears of that
    return saved;
  };
}
