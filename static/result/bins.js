// A chart of ordered bins, with cuts between them that can be dragged or moved by keys.

import { element, svgElement } from "./elements.js";

const [WIDTH, LEFT, RIGHT] = [400, 46, 8];
const [TOP, VALUES_END, SIZES_START, SIZES_END, HEIGHT] = [26, 122, 132, 164, 180];
const HINT = "Drag a cut, or click to add one. Keys: ← → and Delete.";
const LETTER = 6.2; // about the width of one

/** A cut is the position of the bin that it follows. `changed` is given the cuts, and what became of which. */
export class BinChart {
  #dragged = null;

  constructor(place, caption, changed) {
    Object.assign(this, { caption, changed, cuts: [], bins: [] });
    this.marks = svgElement("g", { "aria-hidden": true });
    this.handles = svgElement("g", {});
    this.svg = svgElement("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "group", "aria-label": "Cuts" }, this.marks, this.handles);
    place.replaceChildren(this.svg);
    caption.textContent = HINT;
    this.svg.addEventListener("pointerdown", (event) => this.#grab(event));
    this.svg.addEventListener("pointermove", (event) => this.#follow(event));
    this.svg.addEventListener("lostpointercapture", () => { this.#dragged = null; });
    this.svg.addEventListener("pointerleave", () => { caption.textContent = HINT; });
    this.svg.addEventListener("keydown", (event) => this.#press(event));
  }

  /** `levels` has the value of each run of bins, if that is known yet. */
  draw(view, bins, cuts, levels) {
    Object.assign(this, { bins, cuts });
    const known = bins.filter((bin) => bin.value !== null);
    const [lowest, highest] = [-1, 1].map((sign) => [view.whole, ...known].reduce((a, b) => (sign * b.value > sign * a.value ? b : a)));
    const low = view.isRate ? { value: 0, words: "0%" } : lowest;
    const y = (value) => VALUES_END - ((value - low.value) / (highest.value - low.value || 1)) * (VALUES_END - TOP - 6);
    const largest = Math.max(...bins.map((bin) => bin.share));
    const line = (name, x1, x2, at) => svgElement("line", { class: name, x1, x2, y1: at, y2: at });
    const text = (words, x, at, anchor) => svgElement("text", { x, y: at, "text-anchor": anchor }, words);
    const ends = [0, ...cuts.map((cut) => cut + 1), bins.length].map((i) => this.#x(i));
    const gap = Math.min(1, (this.#x(1) - LEFT) / 8);
    this.marks.replaceChildren(
      ...ends.slice(1).map((end, i) => svgElement("rect", { class: `bins-band bins-band-${i % 2}`, x: ends[i], width: end - ends[i], y: TOP - 4, height: SIZES_END - TOP + 4 })),
      line("bins-axis", LEFT, WIDTH - RIGHT, VALUES_END + 4),
      line("bins-whole", LEFT, WIDTH - RIGHT, y(view.whole.value)),
      ...[low, highest].map((each) => text(each.words, LEFT - 5, y(each.value) + 4, "end")),
      text("Rows", LEFT - 5, SIZES_END - 4, "end"),
      ...bins.flatMap((bin, i) => {
        const height = Math.max(bin.share && 1, (bin.share / largest) * (SIZES_END - SIZES_START));
        const bar = svgElement("rect", { class: "bins-size", x: this.#x(i) + gap, width: this.#x(1) - LEFT - 2 * gap, y: SIZES_END - height, height });
        return bin.value === null ? [bar] : [bar, svgElement("circle", { class: "bins-value", cx: this.#x(i + 0.5), cy: y(bin.value), r: 3 })];
      }),
      ...levels.map((value, i) => line("bins-level", ends[i], ends[i + 1], y(value))),
      ...this.#ticks(view.level === "scale").map(([words, x]) => text(words, x, HEIGHT - 3, "middle")),
    );
    this.#drawHandles();
  }

  /** In the middle of the run of bins that has the most rows. */
  add() {
    const rows = (from, to) => this.bins.slice(from + 1, to + 1).reduce((sum, bin) => sum + bin.share, 0);
    const ends = [-1, ...this.cuts, this.bins.length - 1];
    const runs = ends.slice(1).map((end, i) => [ends[i], end]).filter(([from, to]) => to - from > 1);
    const [widest] = runs.sort((a, b) => rows(...b) - rows(...a));
    if (widest) this.#addAt(Math.floor((widest[0] + widest[1]) / 2));
  }

  #x(position) {
    return LEFT + (position * (WIDTH - LEFT - RIGHT)) / this.bins.length;
  }

  #position({ clientX }) {
    const box = this.svg.getBoundingClientRect();
    return ((((clientX - box.left) * WIDTH) / box.width - LEFT) / (WIDTH - LEFT - RIGHT)) * this.bins.length;
  }

  /** As many as have room: a scale's at the ends of bins, and categories' in the middle. */
  #ticks(isScale) {
    let free = 0;
    return this.bins.slice(0, isScale ? -1 : undefined).flatMap((bin, i) => {
      const [words, x] = [shortened(bin.topLabel), this.#x(i + (isScale ? 1 : 0.5))];
      const half = (words.length * LETTER) / 2;
      if (x - half < free || x + half > WIDTH) return [];
      free = x + half + 8;
      return [[words, x]];
    });
  }

  /** Handles are kept, so that the one in use keeps the focus. */
  #drawHandles() {
    const { children } = this.handles;
    while (children.length > this.cuts.length) children[children.length - 1].remove();
    while (children.length < this.cuts.length) this.handles.append(newHandle());
    let free = 0;
    this.cuts.forEach((cut, i) => {
      const [handle, x, words] = [children[i], this.#x(cut + 1), shortened(this.bins[cut].topLabel)];
      const half = (words.length * LETTER) / 2;
      const attributes = { transform: `translate(${x})`, "aria-label": `Cut ${i + 1}`, "aria-valuemin": 0, "aria-valuemax": this.bins.length - 2, "aria-valuenow": cut, "aria-valuetext": `after ${this.bins[cut].topLabel}` };
      for (const [name, value] of Object.entries(attributes)) handle.setAttribute(name, value);
      handle.lastChild.textContent = words;
      handle.lastChild.setAttribute("x", Math.min(0, WIDTH - x - half));
      handle.classList.toggle("bins-crowded", x - half < free);
      if (x - half >= free) free = x + half + 4;
    });
  }

  #indexOf(target) {
    return [...this.handles.children].indexOf(target.closest(".bins-cut"));
  }

  #grab(event) {
    if (event.button) return;
    event.preventDefault();
    let index = this.#indexOf(event.target);
    if (index < 0) index = this.#addAt(Math.round(this.#position(event)) - 1);
    if (index < 0) return;
    this.handles.children[index].focus({ preventScroll: true });
    this.#dragged = index;
    this.svg.setPointerCapture(event.pointerId);
  }

  #follow(event) {
    const bin = this.bins[Math.floor(this.#position(event))];
    this.caption.replaceChildren(...(bin ? [element("b", "", bin.label), `: ${bin.size}${bin.words && ` · ${bin.words}`}`] : [HINT]));
    if (this.#dragged !== null) this.#move(this.#dragged, Math.round(this.#position(event)) - 1);
  }

  #press(event) {
    const index = this.#indexOf(event.target);
    const step = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, PageDown: -5, PageUp: 5, Home: -Infinity, End: Infinity }[event.key];
    if (index < 0 || !(step || ["Delete", "Backspace"].includes(event.key))) return;
    event.preventDefault();
    if (step) return this.#move(index, this.cuts[index] + step);
    this.changed(this.cuts.toSpliced(index, 1), { removed: index });
    (this.handles.children[Math.max(0, index - 1)] ?? this.svg.closest("form").querySelector("[data-add]")).focus();
  }

  #move(index, wanted) {
    if (index >= this.cuts.length) return;
    const [before, after] = [this.cuts[index - 1] ?? -1, this.cuts[index + 1] ?? this.bins.length - 1];
    const cut = Math.min(Math.max(wanted, before + 1), after - 1);
    if (cut !== this.cuts[index]) this.changed(this.cuts.with(index, cut), {});
  }

  /** It gives the cut's place among the cuts, or -1 if there can be none there. */
  #addAt(cut) {
    if (cut < 0 || cut > this.bins.length - 2) return -1;
    const index = this.cuts.filter((each) => each < cut).length;
    if (this.cuts[index] !== cut) this.changed(this.cuts.toSpliced(index, 0, cut), { added: index });
    this.handles.children[index].focus({ preventScroll: true });
    return index;
  }
}

function newHandle() {
  return svgElement(
    "g",
    { class: "bins-cut", role: "slider", tabindex: 0 },
    svgElement("rect", { class: "bins-reach", x: -6, width: 12, y: 0, height: SIZES_END }),
    svgElement("line", { y1: TOP - 4, y2: SIZES_END }),
    svgElement("rect", { class: "bins-grip", x: -4, width: 8, y: TOP - 11, height: 14, rx: 3 }),
    svgElement("text", { y: 11, "text-anchor": "middle" }),
  );
}

function shortened(words) {
  return words.length > 12 ? `${words.slice(0, 11)}…` : words;
}
