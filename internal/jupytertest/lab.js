// What lab.go asks of the page. JupyterLab exposes itself as window.jupyterapp.
window.harness = {
  /** @param {() => unknown} isDone @param {string} what @returns {Promise<void>} */
  async until(isDone, what) {
    for (const deadline = Date.now() + 120_000; !isDone(); ) {
      if (Date.now() > deadline) throw new Error(`gave up waiting for ${what}`);
      await new Promise((resolve) => setTimeout(resolve, 25));
    }
  },

  /** @returns {Promise<void>} */
  async ready() {
    await this.until(() => window.jupyterapp, "JupyterLab");
    await jupyterapp.restored;
    jupyterapp.shell.collapseLeft();
    document.head.insertAdjacentHTML("beforeend", "<style>.jp-cell-toolbar, .jp-Notebook-footer { display: none !important }</style>");
    await this.until(() => !document.querySelector("#jupyterlab-splash"), "the splash screen to go");
  },

  /** Waits for layout, images and typesetting. @returns {Promise<void>} */
  async settle() {
    await Promise.allSettled([...document.images].map((image) => image.decode()));
    await document.fonts.ready;
    await new Promise((resolve) => setTimeout(resolve, 250));
    await new Promise(requestAnimationFrame);
  },

  /** @param {string} path @returns {Promise<void>} */
  async open(path) {
    if (this.panel) {
      await this.panel.sessionContext.shutdown();
      this.panel.dispose();
    }
    this.panel = await jupyterapp.commands.execute("docmanager:open", { path });
    await this.panel.context.ready;
    await this.panel.revealed;
    await this.panel.sessionContext.ready;
    await this.until(() => this.panel.sessionContext.session?.kernel?.status === "idle", "the kernel");
  },

  /** @returns {Promise<void>} */
  async runCells() {
    const notebook = this.panel.content;
    jupyterapp.shell.activateById(this.panel.id);
    for (let i = 0; i < notebook.widgets.length; i++) {
      notebook.activeCellIndex = i;
      await jupyterapp.commands.execute("notebook:run-cell");
    }
    notebook.activeCellIndex = 0;
  },

  /** @returns {Promise<string>} the cells' numbers after Run All; one that did not run has a dash */
  async runAll() {
    jupyterapp.shell.activateById(this.panel.id);
    await jupyterapp.commands.execute("notebook:run-all-cells");
    await this.panel.sessionContext.session.kernel.requestKernelInfo(); // answered after every cell
    return this.panel.content.widgets.map((cell) => cell.model.executionCount ?? "-").join(" ");
  },

  /** @returns {string} the notebook's file */
  contents() {
    return JSON.stringify(this.panel.model.toJSON());
  },

  /** @returns {boolean} */
  isDark() {
    return document.body.dataset.jpThemeLight === "false";
  },

  /** @param {boolean} dark @returns {Promise<void>} */
  async setDark(dark) {
    if (dark === this.isDark()) return;
    const theme = dark ? "JupyterLab Dark" : "JupyterLab Light";
    await jupyterapp.commands.execute("apputils:change-theme", { theme });
    await this.until(() => document.body.dataset.jpThemeName === theme && !document.querySelector("#jupyterlab-splash"), theme);
  },

  /** @returns {Promise<number>} the window's height at which no cell is out of view */
  async heightNeeded() {
    await this.settle();
    const notebook = this.panel.content;
    const top = notebook.widgets[0].node.getBoundingClientRect().top;
    const bottom = notebook.widgets.at(-1).node.getBoundingClientRect().bottom;
    notebook.outerNode.scrollTop = 0;
    return window.innerHeight - notebook.node.clientHeight + bottom - top + 24;
  },

  /** @param {number} cell @returns {Promise<void>} */
  async reveal(cell) {
    this.panel.content.widgets[cell].node.scrollIntoView({ block: "nearest" });
    await new Promise(requestAnimationFrame);
  },

  /** @param {number} cell @returns {HTMLElement} */
  output(cell) {
    return this.panel.content.widgets[cell].outputArea.node;
  },

  /** @param {number} cell @returns {string} */
  outputText(cell) {
    return [...this.output(cell).querySelectorAll(".jp-OutputArea-output")].map((node) => node.innerText).join("\n").trim();
  },

  /** @param {number} cell @param {string} selector @returns {number} how many visible elements match */
  count(cell, selector) {
    return [...this.output(cell).querySelectorAll(selector)].filter((node) => node.checkVisibility()).length;
  },

  /** @param {number} cell @param {string} text @returns {HTMLElement} the first innermost visible element that holds text */
  find(cell, text) {
    /** @param {Element} node @returns {boolean} */
    const holds = (node) => node.textContent.includes(text) && node.checkVisibility();
    const found = [...this.output(cell).querySelectorAll("*")].find((node) => holds(node) && ![...node.children].some(holds));
    if (!found) throw new Error(`cell ${cell} does not show ${text}`);
    return found;
  },

  /** @param {number} cell @param {string} text @returns {[number, number]} */
  centreOf(cell, text) {
    this.find(cell, text).scrollIntoView({ block: "nearest" });
    const box = this.find(cell, text).getClientRects()[0];
    return [box.x + box.width / 2, box.y + box.height / 2];
  },

  /** @param {number} cell @param {string} text @returns {string} the colour of that text */
  colourOf(cell, text) {
    return getComputedStyle(this.find(cell, text)).color;
  },

  /** @param {number} cell @param {string} text @returns {string} all that is painted behind that text */
  backgroundOf(cell, text) {
    const layers = [];
    for (let node = this.find(cell, text); node !== this.output(cell); node = node.parentElement) {
      const style = getComputedStyle(node);
      layers.push(style.backgroundColor, style.backgroundImage, style.boxShadow);
    }
    return layers.join(" ");
  },

  /** Opens every fold and, in turn, every tab of an output, and lists what is hard to read. @param {number} cell @returns {string[]} */
  faults(cell) {
    const output = this.output(cell);
    for (const fold of output.querySelectorAll("details")) fold.open ||= !fold.parentElement.querySelector(":scope > .ad-tab-bar");
    const found = new Set();
    const tabs = [...output.querySelectorAll("[role=tab]")].reverse();
    for (const tab of tabs.length > 0 ? tabs : [null]) {
      tab?.click();
      this.frames = new Map([[output, { left: -Infinity, right: Infinity, top: -Infinity, bottom: Infinity }]]);
      const texts = document.createTreeWalker((tab && output.querySelector(".ad-tabs > details[open]")) || output, NodeFilter.SHOW_TEXT);
      while (texts.nextNode()) {
        const text = texts.currentNode;
        if (!text.data.trim() || text.parentElement.closest("title, .jp-OutputPrompt") || !text.parentElement.checkVisibility()) continue;
        const fault = this.faultOf(text);
        if (fault) found.add(`${fault}: ${text.data.trim().slice(0, 40)}`);
      }
    }
    for (const image of output.querySelectorAll(".ad-figure img")) {
      if (image.width < image.naturalWidth) found.add(`a figure is shrunk from ${image.naturalWidth} px to ${image.width}`);
    }
    return [...found].slice(0, 8);
  },

  /**
   * What a reader can scroll to is not clipped, but only a picture or a table may need that sideways.
   * @param {Element} element @returns {{left: number, right: number, top: number, bottom: number}} where its text can be seen
   */
  frameOf(element) {
    if (!this.frames.has(element)) {
      const frame = { ...this.frameOf(element.parentElement) };
      const { overflowX, overflowY } = getComputedStyle(element);
      const edge = (element.matches("g") ? element.querySelector("rect") : element).getBoundingClientRect();
      if (overflowX === "auto" && element.matches(".ad-figure, div:has(> table)")) {
        Object.assign(frame, { left: edge.left, right: Infinity });
      } else if (overflowX !== "visible" || element.matches("g")) {
        Object.assign(frame, { left: Math.max(frame.left, edge.left), right: Math.min(frame.right, edge.right) });
      }
      if (overflowY === "auto") {
        Object.assign(frame, { top: -Infinity, bottom: Infinity });
      } else if (overflowY !== "visible") {
        Object.assign(frame, { top: Math.max(frame.top, edge.top), bottom: Math.min(frame.bottom, edge.bottom) });
      }
      this.frames.set(element, frame);
    }
    return this.frames.get(element);
  },

  /** @param {Text} text @returns {string} what is wrong with it, or nothing */
  faultOf(text) {
    const element = text.parentElement;
    const size = parseFloat(getComputedStyle(element).fontSize) * (element instanceof SVGGraphicsElement ? element.getScreenCTM().a : 1);
    if (size < 11) return `${size.toFixed(1)} px`;
    if (this.contrastOf(element) < 3) return "too faint";
    const frame = this.frameOf(element);
    const range = document.createRange();
    range.selectNode(text);
    const wraps = range.getClientRects().length > 1;
    for (const word of text.data.matchAll(wraps ? /[\p{L}\p{N}_.]+|\S/gu : /\S(.*\S)?/gu)) {
      range.setStart(text, word.index);
      range.setEnd(text, word.index + word[0].length);
      const box = range.getBoundingClientRect();
      if (box.height > 2 * size) return "broken within a word";
      if (box.left < frame.left - 1 || box.right > frame.right + 1 || box.top < frame.top - 1 || box.bottom > frame.bottom + 1) return "clipped";
    }
    return "";
  },

  /** @param {Element} element @returns {number} the ratio that WCAG defines, against the first opaque background */
  contrastOf(element) {
    /** @param {string} colour @returns {number[]} */
    const parts = (colour) => colour.match(/[\d.]+/g).map(Number);
    /** @param {string} colour @returns {number} */
    const luminance = (colour) => parts(colour).slice(0, 3).reduce((sum, c, i) => sum + [0.2126, 0.7152, 0.0722][i] * (c / 255) ** 2.2, 0.05);
    let behind = element;
    while ((parts(getComputedStyle(behind).backgroundColor)[3] ?? 1) < 1) behind = behind.parentElement;
    const style = getComputedStyle(element);
    const [ink, paper] = [element instanceof SVGElement ? style.fill : style.color, getComputedStyle(behind).backgroundColor].map(luminance);
    return Math.max(ink, paper) / Math.min(ink, paper);
  },

  /** Scrolls the table of a trace to its end. @param {number} cell @returns {number} how far its header then is from its top */
  headerOffset(cell) {
    const table = this.output(cell).querySelector(".ad-steps");
    table.scrollTop = table.scrollHeight;
    if (table.scrollTop === 0) throw new Error("the table is too short to scroll");
    const offset = table.querySelector("th").getBoundingClientRect().top - table.getBoundingClientRect().top;
    table.scrollTop = 0;
    return offset;
  },
};
undefined;
