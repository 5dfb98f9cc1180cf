// The trees as one outline: each row holds a node and, beside it, its counterpart in the other tree.

import { isLong, mark } from "./cards.js";
import { element, icon } from "./elements.js";
import { canFold } from "./nodes.js";
import { drawOverviews } from "./overview.js";
import { Viewport } from "./viewport.js";

export class Outline {
  // A row is drawn when it is first shown.
  #drawn = new Map();
  #marked = [];

  /** `cards` draws each side's cards. */
  constructor(section, nodes, cards) {
    Object.assign(this, { nodes, cards });
    this.element = section.querySelector(".trees-canvas");
    this.viewport = new Viewport(section);
    drawOverviews(section.querySelectorAll(".overview"), nodes);
  }

  keys = {
    arrowdown: () => this.#step(1),
    arrowup: () => this.#step(-1),
    home: () => this.#step(-Infinity),
    end: () => this.#step(Infinity),
    arrowleft: (row) => (row.open && canFold(row) ? this.nodes.fold(row) : this.nodes.focus(row.parent)),
    arrowright: (row) => (row.open ? this.nodes.focus(row.children[0]) : this.nodes.fold(row)),
  };

  elementOf(row) {
    return this.#drawn.get(row);
  }

  show() {
    let [previous, deepest] = [null, 0];
    for (const row of this.nodes.rows) {
      if (row.shown && !this.#drawn.has(row)) {
        this.#drawn.set(row, this.#draw(row));
        if (previous) previous.after(row.element);
        else this.element.append(row.element);
      }
      if (!this.#drawn.has(row)) continue;
      previous = row.element;
      previous.hidden = !row.shown;
      previous.classList.toggle("found", this.nodes.found.has(row));
      if (canFold(row)) previous.setAttribute("aria-expanded", Boolean(row.open));
      if (row.shown) deepest = Math.max(deepest, row.depth);
    }
    this.element.style.setProperty("--deepest", deepest);
    this.viewport.layOut();
  }

  leave() {
    this.#drawn.clear();
    this.element.replaceChildren();
  }

  redraw() {
    for (const [row, drawn] of this.#drawn) {
      drawn.classList.toggle("found", this.nodes.found.has(row));
      row.nodes.forEach((id, side) => {
        if (id !== null) drawn.querySelector(`.side-${side} .node-title`).textContent = this.nodes.card(row, side).name ?? "";
      });
    }
  }

  mark() {
    const set = ([pair, node], isSelected) => {
      if (!pair) return;
      Object.assign(pair, { tabIndex: isSelected ? 0 : -1, ariaSelected: isSelected });
      node.classList.toggle("node-selected", isSelected);
    };
    const pair = this.nodes.current.element;
    set(this.#marked, false);
    this.#marked = [pair, pair.querySelector(`.side-${this.nodes.selected.side} .node`)];
    set(this.#marked, true);
  }

  reveal(block) {
    this.nodes.current.element.scrollIntoView({ block, inline: "nearest" });
  }

  #step(by) {
    const shown = this.nodes.rows.filter((row) => row.shown);
    this.nodes.focus(shown[Math.max(0, Math.min(shown.length - 1, shown.indexOf(this.nodes.current) + by))]);
  }

  #draw(row) {
    const [left, right] = row.nodes.map((_, side) => this.#drawSide(row, side));
    const drawn = element("div", `pair${row.status ? ` pair-${row.status}` : ""}`, left, right && drawLink(row), right);
    // Both sides give a long name a line of its own, so that their cards stay level.
    const names = row.nodes.map((_, side) => this.nodes.card(row, side)?.split?.predictor ?? "");
    drawn.classList.toggle("pair-stacked", names.some(isLong));
    Object.assign(drawn, { tabIndex: -1, role: "treeitem", ariaLevel: row.depth + 1 });
    drawn.style.setProperty("--depth", row.depth);
    drawn.addEventListener("click", ({ target }) => {
      if (target.closest(".node")) this.nodes.side = target.closest(".side-1") ? 1 : 0;
      this.nodes.focus(row, null);
      if (target.closest(".node-fold")) this.nodes.fold(row);
      else if (target.closest(".node")) this.nodes.choose();
    });
    return drawn;
  }

  #drawSide(row, side) {
    const drawn = element("div", `side side-${side}`, ...rails(row, side));
    const card = this.nodes.card(row, side);
    if (!card) return drawn;
    const node = this.cards[side].draw(card, row.nodes[side], !row.parent || canFold(row));
    if (card.split) {
      const fold = element("span", "node-fold", icon("fold"));
      fold.title = "Collapse or expand";
      node.querySelector(".node-split").prepend(fold);
    }
    drawn.append(element("span", "visually-hidden", `${this.nodes.data.names[side]}: `), node);
    return drawn;
  }
}

/** The lines that pass through a row on their way to later nodes, and the elbow into its own. */
function rails(row, side) {
  const lines = [];
  const add = (className, depth) => {
    lines.push(element("i", className));
    lines.at(-1).style.setProperty("--depth", depth);
  };
  for (let above = row.parent; above; above = above.parent) {
    if (above.last[side] > row.index) add("rail", above.depth);
  }
  if (row.parent && row.nodes[side] !== null) add("rail rail-elbow", row.parent.depth);
  return lines;
}

function drawLink(row) {
  return element("div", `link${row.nodes.includes(null) ? "" : " link-paired"}`, mark(row));
}
