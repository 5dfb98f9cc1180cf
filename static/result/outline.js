// The trees as one outline: each row holds a node and, beside it, its counterpart in the other tree.

import { Cards, isLong } from "./cards.js";
import { element, icon } from "./elements.js";

const DIFFERENCES = ["regrouped", "replaced", "lost", "extra"];
// A larger tree opens with its deeper levels folded; a row is drawn when it is first shown.
const ROWS_AT_FIRST = 250;

/** Its element is sent "select" whenever a node is selected, and "choose" when one is clicked. */
export class Outline {
  side = 0;

  constructor(canvas, data) {
    this.element = canvas;
    this.data = data;
    // Two runs may have different targets, and then each side has its own classes and scale.
    this.cards = data.cards.map((own, side) => new Cards(data.targets ? { ...data.targets[side], cards: [own] } : data));
    this.rows = linked(data.rows);
    this.current = this.rows[0];
    this.hasDifferences = this.rows.some(differs);
    const deepest = this.rows.reduce((depth, row) => Math.max(depth, row.depth), 0);
    canvas.style.setProperty("--deepest", deepest);
    let depth = deepest;
    while (depth > 1 && this.rows.filter((row) => row.depth <= depth).length > ROWS_AT_FIRST) depth -= 1;
    this.openTo(depth);
  }

  /** Shows this many levels below the root. */
  openTo(depth) {
    for (const row of this.rows) row.open = row.depth < depth;
    this.#show();
  }

  step(by) {
    const shown = this.rows.filter((row) => row.shown);
    this.#focus(shown[Math.max(0, Math.min(shown.length - 1, shown.indexOf(this.current) + by))]);
  }

  ascend() {
    const row = this.current;
    if (row.open && row.children.length) this.#fold(row);
    else if (row.parent) this.#focus(row.parent);
  }

  descend() {
    const row = this.current;
    if (!row.children.length) return;
    if (row.open) this.#focus(row.children[0]);
    else this.#fold(row);
  }

  nextDifference() {
    const start = this.rows.indexOf(this.current) + (this.moved ? 1 : 0);
    const row = this.rows.slice(start).find(differs) ?? this.rows.find(differs);
    if (row) this.goTo(row);
  }

  goTo(row) {
    for (let above = row.parent; above; above = above.parent) above.open = true;
    this.#show();
    this.#focus(row, "center");
  }

  /** The selected node: on the side last chosen, or on the other where that has none. */
  get selected() {
    const side = this.current.nodes[this.side] === null ? 1 - this.side : this.side;
    return { side, id: this.current.nodes[side] };
  }

  get hasOtherSide() {
    return this.current.nodes.filter((id) => id !== null).length > 1;
  }

  switchSide() {
    if (!this.hasOtherSide) return;
    this.side = 1 - this.side;
    this.#select(this.current);
  }

  rename(side, id, name) {
    this.rows.find((row) => row.nodes[side] === id).element.querySelector(`.side-${side} .node-title`).textContent = name;
  }

  #fold(row) {
    row.open = !row.open;
    this.#show();
  }

  #focus(row, block = "nearest") {
    this.#select(row);
    this.moved = true;
    row.element.focus({ preventScroll: true });
    if (block) row.element.scrollIntoView({ block, inline: "nearest" });
  }

  #select(row) {
    for (const [each, selected] of [[this.current, false], [row, true]]) {
      each.element.tabIndex = selected ? 0 : -1;
      each.element.setAttribute("aria-selected", selected);
    }
    this.current = row;
    this.element.querySelector(".node-selected")?.classList.remove("node-selected");
    row.element.querySelector(`.side-${this.selected.side} .node`).classList.add("node-selected");
    this.element.dispatchEvent(new Event("select"));
  }

  #show() {
    let previous = null;
    for (const row of this.rows) {
      row.shown = !row.parent || (row.parent.shown && row.parent.open);
      if (row.shown && !row.element) {
        row.element = this.#draw(row);
        if (previous) previous.after(row.element);
        else this.element.append(row.element);
      }
      if (!row.element) continue;
      previous = row.element;
      row.element.hidden = !row.shown;
      if (row.children.length) row.element.setAttribute("aria-expanded", row.open);
    }
    let nearest = this.current;
    while (!nearest.shown) nearest = nearest.parent;
    this.#select(nearest);
  }

  #draw(row) {
    const [left, right] = row.nodes.map((_, side) => this.#drawSide(row, side));
    const drawn = element("div", `pair${row.status ? ` pair-${row.status}` : ""}`, left, right && drawLink(row), right);
    // Both sides give a long name a line of its own, so that their cards stay level.
    const names = row.nodes.map((id, side) => this.data.cards[side][id]?.split?.predictor ?? "");
    drawn.classList.toggle("pair-stacked", names.some(isLong));
    drawn.tabIndex = -1;
    drawn.setAttribute("role", "treeitem");
    drawn.setAttribute("aria-level", row.depth + 1);
    drawn.style.setProperty("--depth", row.depth);
    drawn.addEventListener("click", ({ target }) => {
      if (target.closest(".node")) this.side = target.closest(".side-1") ? 1 : 0;
      this.#focus(row, null);
      if (target.closest(".node-fold")) this.#fold(row);
      else if (target.closest(".node")) this.element.dispatchEvent(new Event("choose"));
    });
    return drawn;
  }

  #drawSide(row, side) {
    const drawn = element("div", `side side-${side}`, ...rails(row, side));
    if (row.nodes[side] === null) return drawn;
    const card = this.data.cards[side][row.nodes[side]];
    const node = this.cards[side].draw(card, !row.parent || row.children.length > 0);
    if (card.split) {
      const fold = element("span", "node-fold", icon("fold"));
      fold.title = "Collapse or expand";
      node.querySelector(".node-split").prepend(fold);
    }
    drawn.append(element("span", "visually-hidden", `${this.data.names[side]}: `), node);
    return drawn;
  }
}

function differs(row) {
  return DIFFERENCES.includes(row.status);
}

/** Gives each row, listed depth first, its parent and children, and each side's last child. */
function linked(rows) {
  const path = [];
  return rows.map((values, index) => {
    const row = { ...values, index, parent: path[values.depth - 1], children: [], last: [] };
    path[row.depth] = row;
    row.parent?.children.push(row);
    row.nodes.forEach((id, side) => {
      if (row.parent && id !== null) row.parent.last[side] = index;
    });
    return row;
  });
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

function drawLink({ status, nodes, closeCuts }) {
  const word = status[0].toUpperCase() + status.slice(1);
  const mark = status !== "leaf" && element("span", `mark mark-${status}`, icon(status), closeCuts ? `${word} ≈` : word);
  if (closeCuts) mark.title = closeCuts;
  return element("div", `link${nodes.includes(null) ? "" : " link-paired"}`, mark);
}
