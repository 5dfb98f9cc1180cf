// Above the outline, each tree's shape in small. Counterparts have the same place in both drawings.

import { svgElement } from "./elements.js";
import { places } from "./places.js";

// Levels that would need more places than this across are left out.
const MAX_PLACES = 130;
const MAX_LEVELS = 8;

export function drawOverviews(drawings, nodes) {
  const { rows } = nodes;
  const { middles, columns, deepest } = layOut(rows);
  const point = (row) => [`${(100 * middles.get(row)) / columns}%`, `${(100 * row.depth) / deepest}%`];
  drawings.forEach((drawing, side) => {
    if (rows.length === 1) return drawing.remove();
    const [lines, dots] = [[], []];
    const line = (x1, y1, x2, y2) => lines.push(svgElement("line", { x1, y1, x2, y2 }));
    for (const row of middles.keys()) {
      if (row.nodes[side] === null) continue;
      const card = nodes.card(row, side);
      const [cx, cy] = point(row);
      if (row.parent) line(...point(row.parent), cx, cy);
      const className = card.split ? `dot-split${row.status ? ` dot-${row.status}` : ""}` : "dot-leaf";
      const dot = svgElement("circle", { cx, cy, r: card.split ? (row.depth === deepest ? 2.5 : 4) : 2, class: className });
      const words = [card.predictor, card.branch, card.split && `— split by ${card.split.predictor}`];
      if (card.split && row.status) words.push(`(${row.status})`);
      dot.append(svgElement("title", {}, words.filter(Boolean).join(" ")));
      dot.addEventListener("click", () => nodes.goTo(row));
      dots.push(dot);
    }
    drawing.append(...lines, ...dots);
  });
}

function layOut(rows) {
  const ends = (depth) => rows.filter((row) => row.depth === depth || (row.depth < depth && !row.children.length));
  let deepest = 1;
  const deeper = () => rows.some((row) => row.depth > deepest) && ends(deepest + 1).length <= MAX_PLACES;
  while (deepest < MAX_LEVELS && deeper()) deepest += 1;
  return { ...places(rows[0], (row) => (row.depth < deepest ? row.children : [])), deepest };
}
