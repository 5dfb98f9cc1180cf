import { Outline } from "./outline.js";
import { drawOverviews } from "./overview.js";
import { Panel } from "./panel.js";
import { Viewport } from "./viewport.js";

const PAN_STEP = 80;
const data = (id) => JSON.parse(document.getElementById(id).textContent);

const section = document.getElementById("trees");
const trees = data("result-trees");
const outline = new Outline(section.querySelector(".trees-canvas"), trees);
const viewport = new Viewport(section);
const place = document.querySelector(".panel");
const panel = new Panel(place, outline, viewport, data("node-urls"));
drawOverviews(section.querySelectorAll(".overview"), outline.rows, trees.cards, (row) => outline.goTo(row));

const actions = {
  in: () => viewport.zoomBy(1.2),
  out: () => viewport.zoomBy(1 / 1.2),
  reset: () => viewport.zoomTo(1),
  fit: () => viewport.fit(),
  collapse: () => { outline.openTo(1); viewport.reveal(); },
  expand: () => outline.openTo(Infinity),
  next: () => outline.nextDifference(),
};
const keys = {
  "+": actions.in, "=": actions.in, "-": actions.out, 0: actions.reset, f: actions.fit, n: actions.next,
  arrowdown: () => outline.step(1),
  arrowup: () => outline.step(-1),
  arrowleft: () => outline.ascend(),
  arrowright: () => outline.descend(),
  home: () => outline.step(-Infinity),
  end: () => outline.step(Infinity),
  o: () => outline.switchSide(),
  enter: () => (panel.isOpen ? place.focus() : panel.open()),
};
const pans = { arrowdown: [0, 1], arrowup: [0, -1], arrowleft: [-1, 0], arrowright: [1, 0] };

for (const button of section.querySelectorAll("[data-action]")) {
  button.addEventListener("click", actions[button.dataset.action]);
}
section.querySelector('[data-action="next"]')?.toggleAttribute("disabled", !outline.hasDifferences);

outline.element.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  if (event.shiftKey && pans[key]) viewport.panBy(...pans[key].map((sign) => sign * PAN_STEP));
  else if (keys[key]) keys[key]();
  else return;
  event.preventDefault();
});

// Other pages link to a node as #node-<side>-<id>.
const [, side, id] = location.hash.match(/^#node-(\d)-(\d+)$/) ?? [];
const linked = side && outline.rows.find((row) => row.nodes[side] === Number(id));
if (linked) {
  outline.side = Number(side);
  outline.goTo(linked);
  panel.open();
  // The page has its full height only once the unfolded rows are laid out.
  viewport.reveal();
  outline.goTo(linked);
}
