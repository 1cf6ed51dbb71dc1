/**
 * A call or a trip. Each comes after the one that it is within.
 * @typedef {{outer: number, place: number, label: string, rows: Record<string, [string, string]>}} Visit
 */

/**
 * Gives a slider to each loop and function that ran more than once, in the table
 * beside this script, and fills the rows with the values of the trips that are chosen.
 * @param {HTMLElement} root
 * @param {Visit[]} visits
 */
const explain = (root, visits) => {
  /** @param {string} key @returns {HTMLTableRowElement | null} */
  const rowOf = (key) => root.querySelector(`tr.ad-is-${key}`);
  /** @type {number[][]} the visits within each */
  const inner = visits.map(() => []);
  /** @type {number[][]} the visits of each place */
  const ofPlace = [];
  visits.forEach((visit, n) => {
    inner[visit.outer]?.push(n);
    (ofPlace[visit.place] ??= []).push(n);
  });
  /** @type {Map<number, number>} from a place to its visit */
  const chosen = new Map();
  /** @type {Map<number, HTMLInputElement>} */
  const sliders = new Map();

  /** Chooses a visit, those around it, and the last of each place within them. @param {number} n */
  const choose = (n) => {
    const earlier = new Set(chosen.values());
    chosen.clear();
    const line = [];
    for (let at = n; at >= 0; at = visits[at].outer) line.push(at);
    for (const at of line) if (!chosen.has(visits[at].place)) chosen.set(visits[at].place, at);
    for (const at of line) {
      for (let level = inner[at]; level.length > 0; ) {
        const fresh = [];
        for (const m of [...level.filter((m) => earlier.has(m)), ...level.toReversed()]) {
          if (chosen.has(visits[m].place)) continue;
          chosen.set(visits[m].place, m);
          fresh.unshift(...inner[m]);
        }
        level = fresh;
      }
    }
  };

  const show = () => {
    const shown = Object.assign({}, ...[...chosen.values()].map((n) => visits[n].rows));
    for (const key of new Set(visits.flatMap((visit) => Object.keys(visit.rows)))) {
      const row = rowOf(key);
      // The kernel has escaped this HTML.
      if (row) [row.cells[2].innerHTML, row.cells[3].innerHTML] = shown[key] ?? ["", ""];
    }
    for (const [place, slider] of sliders) {
      const n = chosen.get(place);
      if (n === undefined) continue;
      slider.value = String(ofPlace[place].indexOf(n));
      slider.ariaValueText = visits[n].label;
    }
  };

  ofPlace.forEach((all, place) => {
    const row = rowOf(`place${place}`);
    if (!row || all.length < 2) return;
    const slider = document.createElement("input");
    Object.assign(slider, { type: "range", min: 0, max: all.length - 1, value: all.length - 1, ariaLabel: visits[all[0]].label.split(" ")[0] });
    slider.style.cssText = "display:block;width:min(10em,100%);margin:0.2em 0";
    slider.dataset.lmSuppressShortcuts = "true";
    for (const kind of ["keydown", "mousedown"]) slider.addEventListener(kind, (event) => event.stopPropagation());
    slider.addEventListener("input", () => {
      choose(all[Number(slider.value)]);
      show();
    });
    row.cells[1].append(slider);
    sliders.set(place, slider);
  });
};
