// One tree's drawing. Only what is in or near the window is drawn, so the page stays small whatever the tree.

import { element, svgElement } from "../elements.js";
import { differs } from "../nodes.js";
import { enlarged, FULL, SPECK } from "./arrangement.js";
import { describe, drawCard } from "./card.js";

const THICKEST = 20;
const DRAWN_BEYOND = 400;

/** Many shapes of a few kinds, as one path for each kind. */
class Paths extends Map {
  add(kind, shape) {
    this.set(kind, (this.get(kind) ?? "") + shape);
  }

  draw(attributes) {
    return [...this].map(([kind, d]) => svgElement("path", { d, ...attributes(kind) }));
  }
}

const rectangle = (x, y, width, height) => `M${(x - width / 2).toFixed(1)} ${y}h${width.toFixed(1)}v${height}h${-width.toFixed(1)}z`;

export class Pane {
  #drawn = new Map();
  #range = null;

  constructor(place, side, nodes, look) {
    Object.assign(this, { side, nodes, look });
    this.frame = place.querySelector(".diagram-frame");
    this.shapes = svgElement("g", {});
    this.trail = svgElement("g", { class: "diagram-trail" });
    this.list = element("div", "");
    this.peek = element("div", "diagram-peek");
    this.peek.ariaHidden = true;
    const branches = svgElement("svg", { "aria-hidden": true }, this.shapes, this.trail);
    this.sheet = element("div", "diagram-sheet", branches, this.list, this.peek);
    this.frame.append(this.sheet);
  }

  lay(arranged) {
    this.arranged = arranged;
    Object.assign(this.sheet.style, { width: `${arranged.width}px`, height: `${arranged.height}px` });
    this.clear();
  }

  clear() {
    this.#range = null;
    this.#drawn.clear();
    for (const part of [this.list, this.peek, this.shapes]) part.replaceChildren();
  }

  /** Draws what has come near the window, and drops what has left it. */
  paint() {
    const { scrollLeft, clientWidth } = this.frame;
    if (this.#range && scrollLeft >= this.#range[0] && scrollLeft + clientWidth <= this.#range[1]) return;
    const [from, to] = (this.#range = [scrollLeft - DRAWN_BEYOND, scrollLeft + clientWidth + DRAWN_BEYOND]);
    const [branches, specks, wanted] = [new Paths(), new Paths(), new Set([this.nodes.current])];
    for (const box of this.arranged.boxes.values()) {
      const { row, x, y, width } = box;
      const card = this.nodes.card(row, this.side);
      if (!card) continue;
      const above = this.arranged.boxes.get(row.parent)?.x ?? x;
      if (row.parent && Math.max(x, above) >= from && Math.min(x, above) <= to) branches.add(...this.#branch(box));
      if (x + width < from || x - width > to) continue;
      if (box.detail > SPECK) {
        wanted.add(row);
        continue;
      }
      if (this.nodes.found.has(row)) specks.add("speck-found", rectangle(x, y - 6, Math.max(3, width), 5));
      specks.add(`speck${width > 4 ? " speck-edged" : ""} ${this.look.shades.of(card)}`, rectangle(x, y, Math.max(1, width), box.parts.face));
      if (card.split && differs(row)) specks.add(`speck-mark dot-${row.status}`, rectangle(x, y + box.parts.face + 1, Math.max(3, width), 5));
    }
    this.shapes.replaceChildren(
      ...branches.draw((thickness) => ({ class: "branch", "stroke-width": thickness })),
      ...specks.draw((kind) => ({ class: kind })),
    );
    for (const [row, drawn] of this.#drawn) {
      if (wanted.has(row)) continue;
      drawn.remove();
      this.#drawn.delete(row);
    }
    let previous = null;
    for (const row of [...wanted].sort((one, other) => one.index - other.index)) {
      const isNew = !this.#drawn.has(row);
      const drawn = this.elementOf(row);
      if (isNew && drawn) previous ? previous.after(drawn) : this.list.prepend(drawn);
      previous = drawn ?? previous;
    }
  }

  elementOf(row) {
    const [box, card] = [this.arranged.boxes.get(row), this.nodes.card(row, this.side)];
    if (!box || !card || this.#drawn.has(row)) return this.#drawn.get(row);
    const drawn = drawCard(box, card, this.side, this.look);
    const siblings = row.parent?.children.filter((each) => each.nodes[this.side] !== null) ?? [row];
    Object.assign(drawn, {
      id: `diagram-${this.side}-${row.nodes[this.side]}`, role: "treeitem", tabIndex: -1, ariaLabel: describe(row, card, this.side),
      ariaLevel: row.depth + 1, ariaSetSize: siblings.length, ariaPosInSet: siblings.indexOf(row) + 1,
      ariaExpanded: card.split ? Boolean(row.open) : null,
    });
    drawn.dataset.row = row.index;
    drawn.classList.toggle("found", this.nodes.found.has(row));
    this.#drawn.set(row, drawn);
    this.list.append(drawn);
    return drawn;
  }

  /** Marks the selected node or its counterpart, and the way to it from the root. */
  mark() {
    const { current, selected } = this.nodes;
    for (const marked of this.list.querySelectorAll(".node-selected, .node-counterpart")) {
      marked.classList.remove("node-selected", "node-counterpart");
      marked.ariaSelected = null;
    }
    const drawn = this.elementOf(current);
    drawn?.classList.add(selected.side === this.side ? "node-selected" : "node-counterpart");
    drawn?.setAttribute("aria-selected", true);
    this.frame.setAttribute("aria-activedescendant", drawn?.id ?? "");
    const trail = new Paths();
    for (let row = current; row.parent; row = row.parent) {
      if (row.nodes[this.side] !== null) trail.add(...this.#branch(this.arranged.boxes.get(row)));
    }
    this.trail.replaceChildren(...trail.draw((thickness) => ({ class: "branch", "stroke-width": Math.max(2, thickness) })));
  }

  /** Rings a node, and shows it in full beside itself if it has too little room. */
  point(row) {
    this.list.querySelector(".node-pointed")?.classList.remove("node-pointed");
    this.peek.replaceChildren();
    const drawn = row && this.elementOf(row);
    if (!drawn) return;
    drawn.classList.add("node-pointed");
    const [box, card] = [this.arranged.boxes.get(row), this.nodes.card(row, this.side)];
    const isCut = (part) => part.scrollHeight > part.clientHeight + 1 || part.scrollWidth > part.clientWidth + 1;
    if (box.detail === FULL && !card.wholeBranch && ![...drawn.querySelectorAll(".node-face *, .split-name b")].some(isCut)) return;
    const large = enlarged(box);
    const whole = [card.predictor, card.wholeBranch ?? card.branch].filter(Boolean).join(": ");
    const peek = drawCard(large, { ...card, branch: whole }, this.side, this.look);
    this.peek.append(peek);
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = this.frame;
    const apart = (box.width + large.width) / 2 + 8;
    const x = box.x + apart + large.width / 2 < scrollLeft + clientWidth ? box.x + apart : box.x - apart;
    peek.style.left = `${Math.max(scrollLeft, x - large.width / 2)}px`;
    peek.style.top = `${Math.max(scrollTop, Math.min(box.y, scrollTop + clientHeight - peek.offsetHeight - 4))}px`;
  }

  /** The row of the node that a pointer's event is on. */
  rowAt({ target, clientX, clientY }) {
    const drawn = target.closest("[data-row]");
    if (drawn) return this.nodes.rows[drawn.dataset.row];
    if (target === this.frame) return undefined;
    const { left, top } = this.sheet.getBoundingClientRect();
    const [x, y] = [clientX - left, clientY - top];
    const near = (box) => box.detail === SPECK && y <= box.y + box.parts.face && Math.abs(box.x - x) <= box.width / 2 + 1;
    return this.arranged.tiers.findLast((tier) => tier.y <= y)?.boxes.find((box) => near(box) && this.nodes.card(box.row, this.side))?.row;
  }

  /** The thickness and the course of the branch into a node. */
  #branch({ row, x, y }) {
    const above = this.arranged.boxes.get(row.parent);
    const { head, face, foot } = above.parts;
    // Branches leave from under the folding button.
    const top = above.y + head + face + foot + [0, -6, 4, 4][above.detail];
    const thickness = Math.max(1, Math.round(2 * THICKEST * this.nodes.card(row, this.side).part) / 2);
    const [from, to, middle] = [above.x.toFixed(1), x.toFixed(1), (top + y) / 2 + 1];
    if (this.arranged.tiers[row.depth - 1].isTangled) return [thickness, `M${from} ${top}C${from} ${middle} ${to} ${middle} ${to} ${y + 1}`];
    const bend = Math.min(Math.abs(x - above.x) / 2, 26) * Math.sign(x - above.x);
    const [out, back] = [(above.x + bend).toFixed(1), (x - bend).toFixed(1)];
    return [thickness, `M${from} ${top}Q${from} ${middle} ${out} ${middle}H${back}Q${to} ${middle} ${to} ${y + 1}`];
  }
}
