import { element } from "../dom";
import type { Output } from "../evaluator/protocol";

/** The element that shows an output. */
export function render({ kind, text, html, latex }: Output): HTMLElement {
  if (latex) return formula(latex, text);
  if (!html) return element("pre", { className: `output-${kind}` }, text);
  // The evaluator escapes all of a program's text. Unlike innerHTML, this runs the view's own scripts.
  return element("div", { className: "output-display" }, document.createRange().createContextualFragment(html));
}

/** KaTeX is fetched for the first formula. The text stands in until then, and for what KaTeX cannot set. */
function formula(latex: string, text: string): HTMLElement {
  const box = element("div", { className: "output-formula" }, element("pre", {}, text));
  import("katex")
    .then(({ default: katex }) => {
      const typeset = element("div", {});
      katex.render(latex.replace(/^\$+|\$+$/g, ""), typeset, { displayMode: true, fleqn: true, strict: false });
      box.replaceChildren(typeset);
    })
    .catch((error) => console.warn(error));
  return box;
}

/** How many characters of code fit across a pane. */
export function widthOf(pane: HTMLElement): number {
  const { fontSize, paddingLeft, paddingRight } = getComputedStyle(pane);
  const room = pane.clientWidth - Number.parseFloat(paddingLeft) - Number.parseFloat(paddingRight);
  return Math.max(40, Math.floor(room / (0.61 * Number.parseFloat(fontSize))));
}
