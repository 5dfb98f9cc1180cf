// The nodes of the page's one or two trees, and which are unfolded, selected and found. Both views draw from this.

import { ask } from "./requests.js";

const DIFFERENCES = ["regrouped", "replaced", "lost", "extra"];
// A larger tree opens with its deeper levels folded.
const ROWS_AT_FIRST = 150;
// Who opens more deep branches than this gets the whole tree.
const MOST_ASKED = 100;

/** The side and the id of one of a row's nodes. */
function nodeOf({ nodes }) {
  const side = nodes.findIndex((id) => id !== null);
  return [side, nodes[side]];
}

/** The rows and cards that the page has when its address asks for these `nodes`. */
async function fetched(nodes) {
  const url = new URL(location);
  url.searchParams.set("nodes", nodes);
  const page = new DOMParser().parseFromString(await (await ask(url)).text(), "text/html");
  return JSON.parse(page.getElementById("result-trees").textContent);
}

/** A huge tree comes a piece at a time. */
async function fetchedWhole() {
  const data = await fetched("all");
  while (data.hasMore) {
    const piece = await fetched(`all.${nodeOf(data.rows.at(-1)).join("-")}`);
    if (String(piece.names) !== String(data.names)) return piece;
    piece.cards.forEach((own, side) => own.forEach((card, id) => { data.cards[side][id] ??= card; }));
    Object.assign(data, { rows: data.rows.concat(piece.rows), hasMore: piece.hasMore });
  }
  return data;
}

export const differs = (row) => DIFFERENCES.includes(row.status);

/**
 * A row is a node with its counterpart in the other tree, if there is one.
 * The element is sent "select" whenever a node is selected, "choose" when one is clicked, and "trouble" with a message.
 */
export class Nodes {
  side = 0;
  rows = [];
  found = new Set();
  /** The diagram or the outline, whichever is shown. */
  view = null;
  #fetching = Promise.resolve();
  /** What has been fetched beyond the upper levels. */
  #asked = [];

  constructor(element, data) {
    this.element = element;
    this.#load(data);
    [this.root] = this.rows;
    this.current = this.root;
    const perLevel = [];
    for (const { depth } of this.rows) perLevel[depth] = (perLevel[depth] ?? 0) + 1;
    let [depth, shown] = [1, 1 + perLevel[1]];
    while ((shown += perLevel[depth + 1]) <= ROWS_AT_FIRST) depth += 1;
    for (const row of this.rows) row.open = row.depth < depth && !row.unsent;
  }

  card(row, side) {
    return this.data.cards[side][row.nodes[side]];
  }

  /** The selected node: on the side last chosen, or on the other where that has none. */
  get selected() {
    const side = this.current.nodes[this.side] === null ? 1 - this.side : this.side;
    return { side, id: this.current.nodes[side] };
  }

  get hasOtherSide() {
    return this.current.nodes.filter((id) => id !== null).length > 1;
  }

  get isWhole() {
    return !this.rows.some((row) => row.unsent);
  }

  showIn(view) {
    this.view?.leave();
    this.view = view;
    this.#show();
  }

  /** Shows this many levels below the root. */
  async openTo(depth) {
    if (depth > 1 && !this.isWhole) await this.complete();
    for (const row of this.rows) row.open = row.depth < depth && !row.unsent;
    this.#show();
  }

  async fold(row) {
    if (row.unsent) await this.reach(...nodeOf(row));
    row.open = !row.open && !row.unsent;
    this.#show(row);
  }

  select(row, side = this.side) {
    Object.assign(this, { current: row, side });
    this.view.mark();
    this.element.dispatchEvent(new Event("select"));
  }

  choose() {
    this.element.dispatchEvent(new Event("choose"));
  }

  /** Selects a row that is shown, and gives it the keyboard. `block` is as for scrollIntoView. */
  focus(row, block = "nearest") {
    if (!row) return;
    this.select(row);
    this.moved = true;
    row.element.focus({ preventScroll: true });
    if (block) this.view.reveal(block);
  }

  unfoldTo(row) {
    for (let above = row.parent; above; above = above.parent) above.open = true;
    this.#show();
  }

  goTo(row) {
    this.unfoldTo(row);
    this.focus(row, "center");
  }

  async nextDifference() {
    if (!this.isWhole) await this.complete();
    const start = this.current.index + (this.moved ? 1 : 0);
    const row = this.rows.slice(start).find(differs) ?? this.rows.find(differs);
    if (row) this.goTo(row);
  }

  switchSide() {
    if (this.hasOtherSide) this.select(this.current, 1 - this.side);
  }

  rename(side, id, name) {
    this.data.cards[side][id].name = name;
    this.view.redraw();
  }

  /** A huge tree's page holds its upper levels only. This fetches the rest. */
  complete() {
    return this.#fetch("all");
  }

  /** Fetches only the way down to one node, and its children. */
  reach(side, id) {
    return this.#fetch(`${side}-${id}`);
  }

  /** One at a time, as each answer replaces the one before. */
  #fetch(wanted) {
    this.#fetching = this.#fetching.then(() => this.isWhole || this.#ask([...this.#asked, wanted]));
    return this.#fetching;
  }

  #ask(asked) {
    const isForAll = asked.includes("all") || asked.length > MOST_ASKED;
    this.element.ariaBusy = true;
    return (isForAll ? fetchedWhole() : fetched(asked.join("."))).then((data) => {
      // A run under way may have gone on to its next tree.
      if (String(data.names) !== String(this.data.names)) location.reload();
      else this.#load(data);
      this.#asked = asked;
    }).catch((error) => {
      this.element.dispatchEvent(new CustomEvent("trouble", { detail: error.message }));
    }).finally(() => { this.element.ariaBusy = false; });
  }

  /** `anchor` is the row that should stay where it is in the window. */
  #show(anchor) {
    for (const row of this.rows) row.shown = !row.parent || (row.parent.shown && row.parent.open);
    while (!this.current.shown) this.current = this.current.parent;
    this.view.show(anchor);
    this.select(this.current);
  }

  /** Gives each row, listed depth first, its parent, its children, each side's last child and its number below. */
  #load(data) {
    const known = new Map(this.rows.map((row) => [String(row.nodes), row]));
    const path = [];
    const blank = () => {
      const row = {};
      return Object.defineProperty(row, "element", { get: () => this.view.elementOf(row) });
    };
    this.data = data;
    this.rows = data.rows.map((values, index) => {
      const row = known.get(String(values.nodes)) ?? blank();
      Object.assign(row, { unsent: 0 }, values, { index, parent: path[values.depth - 1], children: [], last: [] });
      row.below = row.nodes.map((_, side) => row.unsent?.[side] ?? 0);
      path[row.depth] = row;
      row.parent?.children.push(row);
      return row;
    });
    for (const row of this.rows.slice(1).reverse()) {
      row.nodes.forEach((id, side) => {
        if (id === null) return;
        row.parent.last[side] ??= row.index;
        row.parent.below[side] += row.below[side] + 1;
      });
    }
  }
}

export const canFold = (row) => row.below.some(Boolean);
