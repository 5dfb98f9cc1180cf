// The whole diagram in small, with the part that is in the window. It is shown while some of the diagram is not.

import { element } from "../elements.js";
import { differs } from "../nodes.js";

const [WIDTH, HEIGHT] = [168, 64];

export class Minimap {
  constructor(pane) {
    this.pane = pane;
    this.canvas = element("canvas", "");
    this.window = element("i", "");
    this.element = element("div", "minimap", this.canvas, this.window);
    Object.assign(this.element, { ariaHidden: true, title: "Overview: click or drag to move" });
    pane.frame.after(this.element);
    this.element.addEventListener("pointerdown", (event) => {
      this.element.setPointerCapture(event.pointerId);
      this.#moveTo(event);
    });
    this.element.addEventListener("pointermove", (event) => this.element.hasPointerCapture(event.pointerId) && this.#moveTo(event));
  }

  draw() {
    const { frame, arranged, nodes, side } = this.pane;
    this.element.hidden = arranged.width <= frame.clientWidth + 1 && arranged.height <= frame.clientHeight + 1;
    if (this.element.hidden) return;
    Object.assign(this.canvas, { width: WIDTH * devicePixelRatio, height: HEIGHT * devicePixelRatio });
    const pen = this.canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    const point = ({ x, y, parts }) => [(WIDTH * x) / arranged.width, (HEIGHT * (y + parts.face)) / (arranged.height + 14)];
    const boxes = [...arranged.boxes.values()].filter(({ row }) => row.nodes[side] !== null);
    for (const box of boxes.slice(1)) {
      pen.moveTo(...point(arranged.boxes.get(box.row.parent)));
      pen.lineTo(...point(box));
    }
    Object.assign(pen, { strokeStyle: "#b4bec9", lineWidth: 0.75 }).stroke();
    const dots = (colour, size, has) => {
      pen.fillStyle = colour;
      for (const [x, y] of boxes.filter(({ row }) => has(row)).map(point)) pen.fillRect(x - size / 2, y - size / 2, size, size);
    };
    dots("#3576ab", boxes.length > 100 ? 1.5 : 3, () => true);
    dots("#d0524c", 4, differs);
    dots("#d99a1c", 4, (row) => nodes.found.has(row));
    this.follow();
  }

  follow() {
    if (this.element.hidden) return;
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = this.pane.frame;
    const [across, down] = [WIDTH / this.pane.arranged.width, HEIGHT / Math.max(clientHeight, this.pane.arranged.height)];
    Object.assign(this.window.style, {
      width: `${clientWidth * across}px`, height: `${clientHeight * down}px`, translate: `${scrollLeft * across}px ${scrollTop * down}px`,
    });
  }

  #moveTo({ clientX, clientY }) {
    const { frame, arranged } = this.pane;
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    frame.scrollTo(
      (arranged.width * (clientX - left)) / width - frame.clientWidth / 2,
      (arranged.height * (clientY - top)) / height - frame.clientHeight / 2,
    );
  }
}
