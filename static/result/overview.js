// Each tree's whole shape in small, top down. Counterparts have the same place in both drawings.

import { svgElement } from "./elements.js";

// Levels that would need more places than this across are left out.
const MAX_PLACES = 130;
const MAX_LEVELS = 8;

/** `choose` is called with the row of a node that was clicked. */
export function drawOverviews(drawings, rows, cards, choose) {
  const { places, deepest } = layOut(rows);
  const point = (row) => [`${100 * places.get(row)}%`, `${(100 * row.depth) / deepest}%`];
  drawings.forEach((drawing, side) => {
    if (rows.length === 1) return drawing.remove();
    const [lines, dots] = [[], []];
    const line = (x1, y1, x2, y2) => lines.push(svgElement("line", { x1, y1, x2, y2 }));
    for (const row of places.keys()) {
      if (row.nodes[side] === null) continue;
      const card = cards[side][row.nodes[side]];
      const [cx, cy] = point(row);
      if (row.parent) line(...point(row.parent), cx, cy);
      const className = card.split ? `dot-split${row.status ? ` dot-${row.status}` : ""}` : "dot-leaf";
      const dot = svgElement("circle", { cx, cy, r: card.split ? (row.depth === deepest ? 2.5 : 4) : 2, class: className });
      const words = [card.predictor, card.branch, card.split && `— split by ${card.split.predictor}`];
      if (card.split && row.status) words.push(`(${row.status})`);
      dot.append(svgElement("title", {}, words.filter(Boolean).join(" ")));
      dot.addEventListener("click", () => choose(row));
      dots.push(dot);
    }
    drawing.append(...lines, ...dots);
  });
}

/** Each row's place across, from 0 to 1: leaves evenly spaced, a parent amid its children. */
function layOut(rows) {
  const ends = (depth) => rows.filter((row) => row.depth === depth || (row.depth < depth && !row.children.length));
  let deepest = 1;
  const deeper = () => rows.some((row) => row.depth > deepest) && ends(deepest + 1).length <= MAX_PLACES;
  while (deepest < MAX_LEVELS && deeper()) deepest += 1;
  const places = new Map(ends(deepest).map((row, i, all) => [row, (i + 0.5) / all.length]));
  for (const row of rows.toReversed()) {
    if (row.depth >= deepest || !row.children.length) continue;
    places.set(row, (places.get(row.children[0]) + places.get(row.children.at(-1))) / 2);
  }
  return { places, deepest };
}
