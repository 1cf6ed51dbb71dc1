/**
 * Moves the source and the code of a trace above its table of steps, adds the
 * tape, and a slider that goes through all four together.
 * @param {HTMLElement} root
 * @param {{label: string, tape: string[]}[]} states one for each row that is a step
 */
const slide = (root, states) => {
  const fold = root.querySelector(":scope > details");
  if (!fold || states.length === 0) return;
  const rows = /** @type {HTMLElement[]} */ ([...root.querySelectorAll(".ad-is-step")]);
  const table = /** @type {HTMLElement} */ (rows[0].closest("div"));
  const [source, code] = fold.querySelectorAll("pre");
  const tape = /** @type {HTMLElement} */ (code.cloneNode(false));
  tape.classList.add("ad-tape");

  // The tape's panel is as wide as the longest entry that it will ever hold. A panel that finds no room goes below the others.
  const panels = document.createElement("div");
  panels.className = "ad-panels";
  for (const [title, pre] of Object.entries({ source, code, tape })) {
    const panel = panels.appendChild(document.createElement("div"));
    panel.appendChild(document.createElement("b")).textContent = title;
    panel.append(pre);
    pre.classList.add("ad-scrolls");
  }
  tape.style.width = `${Math.max(...states.flatMap((state) => state.tape.map((entry) => entry.length))) + 2}ch`;
  tape.style.height = `${Math.min(8, Math.max(...states.map((state) => state.tape.length))) * 1.4 + 0.2}em`;
  table.classList.add("ad-scrolls", "ad-steps");

  const bar = document.createElement("div");
  bar.className = "ad-slider";
  const slider = bar.appendChild(document.createElement("input"));
  const label = bar.appendChild(document.createElement("span"));
  Object.assign(slider, { type: "range", min: 0, max: states.length - 1, value: 0, ariaLabel: "step" });
  slider.dataset.lmSuppressShortcuts = "true";
  for (const kind of ["keydown", "mousedown"]) slider.addEventListener(kind, (event) => event.stopPropagation());

  /** @type {HTMLElement[]} */
  let lit = [];
  /** @param {number} n */
  const show = (n) => {
    for (const element of lit) element.classList.remove("ad-current");
    const keys = [...rows[n].classList].filter((name) => name.startsWith("ad-lights-"));
    const lines = keys.flatMap((key) => [...panels.querySelectorAll("." + key.replace("lights", "is"))]);
    lit = [rows[n], .../** @type {HTMLElement[]} */ (lines)];
    for (const element of lit) {
      element.classList.add("ad-current");
      const panel = /** @type {HTMLElement} */ (element.closest(".ad-scrolls"));
      const top = element.getBoundingClientRect().top - panel.getBoundingClientRect().top + panel.scrollTop;
      const margin = panel.clientHeight / 5;
      panel.scrollTop = Math.min(top - margin, Math.max(panel.scrollTop, top + element.offsetHeight + margin - panel.clientHeight));
    }
    slider.value = String(n);
    label.textContent = states[n].label;
    tape.textContent = states[n].tape.join("\n");
  };
  slider.addEventListener("input", () => show(Number(slider.value)));
  rows.forEach((row, n) =>
    row.addEventListener("click", () => {
      show(n);
      slider.focus({ preventScroll: true }); // so that the arrow keys go on from here
    }),
  );
  fold.remove();
  root.prepend(bar, panels);
  show(0);
};
