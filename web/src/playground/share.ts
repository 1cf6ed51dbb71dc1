import { byId } from "../dom";
import { encode, fits, type Link } from "./link";
import { notify } from "./notice";

/** Makes the Share button offer a link to what is on the screen, and a tag that embeds it. */
export function enableSharing(read: () => Link): void {
  const dialog = byId("share-dialog", HTMLDialogElement);
  const link = byId("share-link", HTMLInputElement);
  const tag = byId("share-tag", HTMLInputElement);
  const copiers = [
    { button: byId("copy-link", HTMLButtonElement), field: link },
    { button: byId("copy-tag", HTMLButtonElement), field: tag },
  ];
  const address = async (): Promise<string> => location.origin + location.pathname + (await encode(read()));

  byId("share", HTMLButtonElement).onclick = async () => {
    if (!fits(read().program)) return notify("A link holds a program of up to 1 MiB, and this one is larger.");
    link.value = await address();
    tag.value = `<iframe src="${link.value.replaceAll("&", "&amp;")}" title="adrepl" width="100%" height="560" style="border:0"></iframe>`;
    for (const { button } of copiers) button.textContent = "Copy";
    dialog.showModal();
    link.select();
  };
  for (const { button, field } of copiers) {
    button.onclick = async () => {
      field.select();
      try {
        await navigator.clipboard.writeText(field.value);
        button.textContent = "Copied";
      } catch {
        field.focus(); // a page served without HTTPS has no clipboard, so the reader copies the selection
      }
    };
  }
  byId("close-share", HTMLButtonElement).onclick = () => dialog.close();
  byId("pop-out", HTMLButtonElement).onclick = async () => open(await address(), "_blank", "noopener");
}
