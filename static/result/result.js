import { Cards } from "./cards.js";
import { Diagram } from "./diagram/diagram.js";
import { Shades } from "./diagram/shades.js";
import { differs, Nodes } from "./nodes.js";
import { Outline } from "./outline.js";
import { Panel } from "./panel.js";
import { followSearch } from "./search.js";

const PAN_STEP = 80;
const ZOOM_STEP = 1.25;
const data = (id) => JSON.parse(document.getElementById(id).textContent);

const section = document.getElementById("trees");
const trees = data("result-trees");
const nodes = new Nodes(section, trees);
// Two runs may have different targets, and then each side has its own classes and scale.
const looks = trees.cards.map((own, side) => {
  const target = trees.targets ? { ...trees.targets[side], cards: [own] } : trees;
  return { cards: new Cards(target), shades: new Shades(target) };
});
section.querySelectorAll(".shade-legend").forEach((legend, side) => legend.append(...looks[side].shades.legend()));

const views = {
  diagram: new Diagram(section, nodes, looks),
  outline: new Outline(section, nodes, looks.map(({ cards }) => cards)),
};
const viewport = () => nodes.view.viewport;
const place = document.querySelector(".panel");
const panel = new Panel(place, nodes, { layOut: () => viewport().layOut() }, data("node-urls"));
const search = section.querySelector(".trees-search");
followSearch(search, nodes);

function show(name) {
  section.dataset.view = name;
  for (const each in views) section.querySelector(`[data-action="${each}"]`).ariaPressed = each === name;
  nodes.showIn(views[name]);
}

/** The choice lasts while the browser's tab does, so that an edit or the next tree of a run keeps it. */
function choose(name) {
  show(name);
  if (nodes.current.parent) nodes.view.reveal("nearest");
  sessionStorage.setItem("tree-view", name);
}

const actions = {
  diagram: () => choose("diagram"),
  outline: () => choose("outline"),
  in: () => viewport().zoomBy(ZOOM_STEP),
  out: () => viewport().zoomBy(1 / ZOOM_STEP),
  reset: () => viewport().zoomTo(1),
  fit: () => viewport().fit(),
  collapse: () => { nodes.openTo(1); viewport().reveal(); },
  expand: () => nodes.openTo(Infinity),
  next: () => nodes.nextDifference(),
};
const keys = {
  "+": actions.in, "=": actions.in, "-": actions.out, 0: actions.reset, f: actions.fit, n: actions.next,
  o: () => nodes.switchSide(),
  " ": (row) => nodes.fold(row),
  "/": () => search.querySelector("input").select(),
  enter: () => (panel.isOpen ? place.focus() : panel.open()),
};
const pans = { arrowdown: [0, 1], arrowup: [0, -1], arrowleft: [-1, 0], arrowright: [1, 0] };

for (const button of section.querySelectorAll("[data-action]")) {
  button.addEventListener("click", actions[button.dataset.action]);
}
section.querySelector('[data-action="next"]')?.toggleAttribute("disabled", nodes.isWhole && !nodes.rows.some(differs));
section.addEventListener("trouble", ({ detail }) => {
  Object.assign(section.querySelector(".trees-trouble"), { textContent: `The deeper nodes did not arrive. ${detail}`, hidden: false });
});
section.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || !event.target.closest("[role=tree]")) return;
  const key = event.key.toLowerCase();
  const act = nodes.view.keys[key] ?? keys[key];
  if (event.shiftKey && pans[key]) viewport().panBy(...pans[key].map((sign) => sign * PAN_STEP));
  else if (act) act(nodes.current);
  else return;
  event.preventDefault();
});

// Links lead to a node as #node-<side>-<id>.
async function followLink() {
  const [, side, id] = (location.hash.match(/^#node-(\d)-(\d+)$/) ?? []).map(Number);
  if (id === undefined) return;
  const find = () => nodes.rows.find((row) => row.nodes[side] === id);
  if (!find() && !nodes.isWhole) await nodes.reach(side, id);
  const linked = find();
  if (!linked) return;
  nodes.side = side;
  nodes.goTo(linked);
  panel.open();
  // The panel has narrowed the page.
  nodes.focus(linked, "center");
}

show(sessionStorage.getItem("tree-view") === "outline" ? "outline" : "diagram");
addEventListener("hashchange", followLink);
followLink();
