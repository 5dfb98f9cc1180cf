// The outline's pan and zoom. It lies in the page at its full height, so the wheel always scrolls the page.

import { followGestures } from "./gestures.js";

const MIN_ZOOM = 0.1;
const MAX_ZOOM = 2.5;
const LEGIBLE_ZOOM = 0.5;

export class Viewport {
  zoom = 1;

  constructor(section) {
    const parts = ["viewport", "sizer", "canvas", "bar", "heads", "heads-track"];
    [this.frame, this.sizer, this.canvas, this.bar, this.heads, this.track] = parts.map(
      (part) => section.querySelector(`.trees-${part}`),
    );
    this.label = section.querySelector(".tool-zoom");
    const observer = new ResizeObserver(() => requestAnimationFrame(() => this.layOut()));
    for (const watched of [section, this.canvas]) observer.observe(watched);
    this.layOut();
    this.frame.addEventListener("scroll", () => { this.heads.scrollLeft = this.frame.scrollLeft; });
    this.canvas.addEventListener("click", (event) => this.#approach(event), { capture: true });
    followGestures(this.frame, this);
  }

  panBy(x, y) {
    this.frame.scrollBy(x, 0);
    window.scrollBy(0, y);
  }

  zoomBy(factor, anchor) {
    this.zoomTo(this.zoom * factor, anchor);
  }

  /** The point of the trees under `anchor`, by default the top left of what is in view, stays there. */
  zoomTo(zoom, anchor) {
    const before = this.sizer.getBoundingClientRect();
    const [x, y] = anchor ?? [this.frame.getBoundingClientRect().left, this.bar.getBoundingClientRect().bottom];
    const factor = Math.max(MIN_ZOOM, Math.min(MAX_ZOOM, zoom)) / this.zoom;
    this.zoom *= factor;
    this.layOut();
    const after = this.sizer.getBoundingClientRect();
    this.panBy(after.left + Math.max(0, x - before.left) * factor - x, after.top + (y - before.top) * factor - y);
  }

  fit() {
    const height = document.documentElement.clientHeight - this.bar.offsetHeight;
    this.zoomTo(Math.min(1, this.frame.clientWidth / this.canvas.offsetWidth, height / this.canvas.offsetHeight));
    window.scrollBy(0, this.frame.getBoundingClientRect().top - this.bar.offsetHeight);
  }

  /** Brings the root back into view if it lies above it. */
  reveal() {
    this.layOut();
    window.scrollBy(0, Math.min(0, this.frame.getBoundingClientRect().top - this.bar.offsetHeight));
  }

  layOut() {
    if (!this.frame.offsetParent) return;
    this.canvas.style.width = `${this.frame.clientWidth}px`;
    this.canvas.style.transform = `scale(${this.zoom})`;
    const width = `${Math.floor(this.canvas.offsetWidth * this.zoom)}px`;
    this.sizer.style.width = this.track.style.width = width;
    this.sizer.style.height = `${this.canvas.offsetHeight * this.zoom}px`;
    this.track.style.setProperty("--zoom", this.zoom);
    this.canvas.style.setProperty("--bar-height", `${this.bar.offsetHeight}px`);
    this.frame.parentElement.classList.toggle("trees-far", this.zoom < LEGIBLE_ZOOM);
    this.label.textContent = `${Math.round(100 * this.zoom)}%`;
  }

  // From too far to read, a click goes closer.
  #approach(event) {
    if (this.zoom >= LEGIBLE_ZOOM) return;
    event.stopPropagation();
    this.zoomTo(1, [event.clientX, event.clientY]);
  }
}
