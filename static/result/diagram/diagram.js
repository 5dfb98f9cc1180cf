// The trees drawn from the top down. Counterparts have the same place in both, which pan and zoom together.

import { followGestures } from "../gestures.js";
import { canFold } from "../nodes.js";
import { places } from "../places.js";
import { arrange, COLUMN, MARGIN } from "./arrangement.js";
import { Minimap } from "./minimap.js";
import { Pane } from "./pane.js";
import { Signposts } from "./signposts.js";

const MOST_ZOOM = 1.75;
const MOST_FITTED_ZOOM = 1.25;
const LEAST_HEIGHT = 320;

export class Diagram {
  viewport = this;
  /** Null while the whole tree is kept in the window. */
  #zoom = null;
  #pointed = null;
  #size = "";

  /** `looks` has each side's { cards, shades }. */
  constructor(section, nodes, looks) {
    this.nodes = nodes;
    this.element = section.querySelector(".diagram");
    this.bar = section.querySelector(".trees-bar");
    this.label = section.querySelector(".tool-zoom");
    this.panes = [...this.element.children].map((place, side) => new Pane(place, side, nodes, looks[side]));
    this.guides = this.panes.flatMap((pane) => [new Minimap(pane), new Signposts(pane)]);
    this.frame = this.panes[0].frame;
    for (const pane of this.panes) this.#listen(pane);
    const resized = () => this.#size && this.#size !== this.#measure() && this.layOut();
    new ResizeObserver(() => requestAnimationFrame(resized)).observe(this.element);
    addEventListener("resize", resized);
    addEventListener("beforeprint", () => this.#size && this.fit());
  }

  keys = {
    arrowup: (row) => this.nodes.focus(row.parent),
    arrowdown: (row) => (row.open ? this.nodes.focus(row.children[0]) : this.nodes.fold(row)),
    arrowleft: (row) => this.#step(row, -1),
    arrowright: (row) => this.#step(row, 1),
    home: () => this.nodes.focus(this.nodes.root),
    end: () => this.nodes.focus(this.placed.levels.at(-1).at(-1)),
  };

  get zoom() {
    return this.#zoom ?? this.#fitted;
  }

  elementOf(row) {
    const side = row.nodes[this.nodes.side] === null ? 1 - this.nodes.side : this.nodes.side;
    return this.panes[side].elementOf(row);
  }

  show(anchor = this.nodes.current) {
    const levels = [];
    for (const row of this.nodes.rows) if (row.shown) (levels[row.depth] ??= []).push(row);
    this.placed = { levels, ...places(this.nodes.root, (row) => (row.open ? row.children : [])) };
    this.layOut(anchor);
  }

  leave() {
    this.#size = "";
    this.arranged = null;
    for (const pane of this.panes) pane.clear();
  }

  redraw() {
    this.layOut();
  }

  mark() {
    for (const pane of this.panes) pane.mark();
  }

  reveal(block) {
    if (!block) return;
    const drawn = this.nodes.current.element;
    drawn.scrollIntoView({ block: "nearest", inline: block });
    this.#follow(this.panes[this.nodes.selected.side]);
    // An open panel says all that a larger card would.
    this.#point(document.body.matches(".with-panel") ? null : this.nodes.current);
  }

  /** `anchor`, a row, stays where it is in the window, or comes to its middle if it was not there. */
  layOut(anchor = this.nodes.current) {
    const before = this.arranged?.boxes.get(anchor);
    const x = before ? before.x - this.frame.scrollLeft : -1;
    const [share, y] = [x / this.frameWidth, before ? before.y - this.frame.scrollTop : MARGIN];
    const middle = this.arranged && (this.frame.scrollLeft + this.frameWidth / 2) / this.arranged.width;
    this.#arrange();
    const after = this.arranged.boxes.get(anchor);
    if (share >= 0 && share <= 1) this.#scrollTo(after.x - share * this.frameWidth, after.y - y);
    else this.#scrollTo((before ? middle * this.arranged.width : after.x) - this.frameWidth / 2, this.frame.scrollTop);
  }

  panBy(x, y) {
    const top = this.frame.scrollTop;
    for (const { frame } of this.panes) frame.scrollBy(x, y);
    // What the diagram cannot take moves the page, as far as some of the diagram is out of the window.
    const { top: above, bottom } = this.element.getBoundingClientRect();
    const [up, down] = [Math.min(0, above - this.bar.offsetHeight), Math.max(0, bottom - innerHeight)];
    window.scrollBy(0, Math.max(up, Math.min(down, y - (this.frame.scrollTop - top))));
  }

  zoomBy(factor, anchor) {
    this.zoomTo(this.zoom * factor, anchor);
  }

  /** What lies under `anchor`, a point of the window, stays there. By default that is the selected node. */
  zoomTo(zoom, anchor) {
    this.#zoom = Math.min(MOST_ZOOM, Math.max(zoom, Math.min(this.#fitted, 0.2)));
    if (!anchor) return this.layOut();
    const frames = this.panes.map(({ frame }) => frame.getBoundingClientRect());
    const { left, top } = frames.findLast((each) => each.left <= anchor[0] && each.top <= anchor[1]) ?? frames[0];
    const [x, y] = [anchor[0] - left, anchor[1] - top];
    const { width, height, pitch } = this.arranged;
    const [across, down] = [(this.frame.scrollLeft + x - width / 2) / pitch, (this.frame.scrollTop + y) / height];
    this.#arrange();
    return this.#scrollTo(this.arranged.width / 2 + across * this.arranged.pitch - x, down * this.arranged.height - y);
  }

  fit() {
    this.#zoom = null;
    this.layOut();
    this.element.scrollIntoView({ block: "nearest" });
  }

  get #fitted() {
    return Math.min(MOST_FITTED_ZOOM, (this.frame.offsetWidth - 2 * MARGIN) / this.placed.columns / COLUMN);
  }

  #measure() {
    return `${this.element.offsetWidth} ${innerHeight}`;
  }

  #arrange() {
    const { zoom, nodes } = this;
    const isStacked = this.panes.at(-1).frame.offsetWidth > this.element.offsetWidth * 0.75 && this.panes.length > 1;
    const windowHeight = Math.max(LEAST_HEIGHT, (innerHeight - this.bar.offsetHeight - 4) / (isStacked ? 2 : 1));
    const firstScreen = Math.max(LEAST_HEIGHT, innerHeight - this.frame.getBoundingClientRect().top - scrollY - 8);
    const isClose = this.#zoom !== null && zoom >= 0.7;
    this.frameWidth = this.frame.offsetWidth;
    this.arranged = arrange(this.placed, (row) => row.nodes.map((_, side) => nodes.card(row, side)).filter(Boolean), {
      pitch: zoom * COLUMN,
      frameWidth: this.frameWidth,
      firstScreen,
      isFitted: this.#zoom === null,
      mostHeight: isClose ? Infinity : windowHeight * Math.max(1, zoom / this.#fitted),
    });
    const scrollBar = this.arranged.width > this.frameWidth ? 12 : 0;
    this.element.style.setProperty("--height", `${Math.min(windowHeight, Math.max(firstScreen, this.arranged.height + scrollBar))}px`);
    this.element.style.setProperty("--bar-height", `${this.bar.offsetHeight}px`);
    for (const pane of this.panes) pane.lay(this.arranged);
    for (const guide of this.guides) guide.draw();
    this.label.textContent = `${Math.max(1, Math.round(100 * zoom))}%`;
    this.#size = this.#measure();
    this.#pointed = null;
  }

  #scrollTo(left, top) {
    this.frame.scrollTo(left, top);
    this.#follow(this.panes[0]);
    this.mark();
  }

  #follow({ frame: { scrollLeft, scrollTop } }) {
    for (const pane of this.panes) {
      const { frame } = pane;
      if (Math.abs(frame.scrollLeft - scrollLeft) + Math.abs(frame.scrollTop - scrollTop) >= 1) frame.scrollTo(scrollLeft, scrollTop);
      pane.seenAt = `${frame.scrollLeft} ${frame.scrollTop}`;
      pane.paint();
    }
    for (const guide of this.guides) guide.follow();
  }

  #point(row) {
    if (row === this.#pointed) return;
    this.#pointed = row;
    for (const pane of this.panes) pane.point(row);
  }

  #step(row, by) {
    const level = this.placed.levels[row.depth];
    this.nodes.focus(level[level.indexOf(row) + by]);
  }

  #listen(pane) {
    const { frame, side } = pane;
    followGestures(frame, this);
    frame.addEventListener("scroll", () => {
      // A pane that only followed the other must not pull it back.
      if (this.#size && pane.seenAt !== `${frame.scrollLeft} ${frame.scrollTop}`) this.#follow(pane);
    }, { passive: true });
    frame.addEventListener("pointermove", (event) => {
      if (event.pointerType === "mouse") this.#point(event.buttons ? null : pane.rowAt(event));
    });
    for (const type of ["pointerleave", "blur"]) frame.addEventListener(type, () => this.#point(null));
    // Nodes come and go as the diagram moves, so the frame holds the keyboard for them.
    frame.addEventListener("focusin", ({ target }) => target !== frame && frame.focus({ preventScroll: true }));
    frame.addEventListener("keyup", ({ key }) => key === "Tab" && this.nodes.select(this.nodes.current, side));
    frame.addEventListener("click", (event) => {
      const row = pane.rowAt(event);
      if (!row) return;
      if (event.target.closest(".node-fold") && canFold(row)) {
        this.nodes.fold(row);
        return;
      }
      // The panel moves the nodes as it opens, so a double click's second half would land on another.
      if (event.detail > 1) return;
      this.nodes.side = side;
      this.nodes.focus(row, null);
      const size = this.#size;
      this.nodes.choose();
      if (this.#size !== size) this.element.scrollIntoView({ block: "nearest" });
    });
  }
}
