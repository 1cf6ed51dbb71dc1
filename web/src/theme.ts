// Runs before a page is drawn, so that it never flashes in the wrong colours.

import { recall, remember } from "./storage";

const root = document.documentElement;
const system = matchMedia("(prefers-color-scheme: dark)");

function apply(theme: string | null): void {
  root.dataset.theme = theme || (system.matches ? "dark" : "light");
  root.dataset.jpThemeLight = String(root.dataset.theme === "light"); // the views follow JupyterLab's attribute
}

apply(recall("theme"));
system.addEventListener("change", () => apply(recall("theme")));
root.classList.toggle("embedded", window.top !== window);

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof Element && target.closest("#theme"))) return;
  const dark = root.dataset.theme !== "dark";
  const theme = dark ? "dark" : "light";
  remember("theme", dark === system.matches ? "" : theme); // going back to the system's follows it again
  apply(theme);
});
