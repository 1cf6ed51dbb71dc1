import { byId } from "../dom";

const notice = byId("notice", HTMLElement);

export function dismiss(): void {
  notice.hidden = true;
}

byId("dismiss", HTMLButtonElement).onclick = dismiss;

/** Says something about the playground itself, until it is dismissed. */
export function notify(text: string): void {
  byId("notice-text", HTMLElement).textContent = text;
  notice.hidden = false;
}
