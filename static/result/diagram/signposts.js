// Close up, a wide tree's upper nodes lie far outside the window. Signposts stand in for those above what is in view.

import { span } from "../cards.js";
import { element } from "../elements.js";
import { figure } from "./shades.js";

export class Signposts {
  #shown = "";

  constructor(pane) {
    this.pane = pane;
    // The keyboard gets there with the up arrow.
    this.element = Object.assign(element("div", "signposts"), { ariaHidden: true });
    pane.sheet.prepend(this.element);
  }

  draw() {
    this.#shown = null;
    this.element.style.width = `${this.pane.frame.clientWidth}px`;
    this.follow();
  }

  follow() {
    const { frame: { scrollLeft, clientWidth }, arranged, nodes, side } = this.pane;
    const middle = scrollLeft + clientWidth / 2;
    const nearest = arranged.tiers.map(({ boxes }) => {
      const after = boxes.findIndex((box) => box.x >= middle);
      const either = after < 0 ? boxes.slice(-1) : boxes.slice(Math.max(0, after - 1), after + 1);
      return either.find((box) => Math.abs(box.x - middle) < (clientWidth + box.width) / 2);
    });
    const posts = [];
    for (let row = nearest.findLast(Boolean)?.row; row; row = row.parent) {
      if (!nearest[row.depth] && nodes.card(row, side)) posts.push([row, arranged.boxes.get(row).x < middle]);
    }
    const key = String(posts.map(([row, isLeft]) => [row.index, isLeft]));
    if (key === this.#shown) return;
    this.#shown = key;
    this.element.replaceChildren(...posts.map(([row, isLeft]) => this.#post(row, isLeft)));
  }

  #post(row, isLeft) {
    const { arranged, nodes, side } = this.pane;
    const card = nodes.card(row, side);
    const words = [card.predictor, card.branch].filter(Boolean).join(": ");
    const post = element("div", "signpost", isLeft && "←", span("", `#${row.nodes[side]} ${words}`), element("b", "", figure(card)), !isLeft && "→");
    post.style.top = `${arranged.boxes.get(row).y + 24}px`;
    post.addEventListener("click", () => {
      nodes.side = side;
      nodes.focus(row, "center");
    });
    return post;
  }
}
