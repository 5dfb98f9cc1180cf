// Where nodes stand across a top-down drawing. The rule is that of `places` in trees/reports/places.py, to which a test
// holds it; it runs here as well so that folding need not wait for the server.

const COUSINS_APART = 1.1;

/** Each row's middle, in columns from the left edge, and the number of columns. */
export function places(root, childrenOf) {
  const offsets = new Map();

  /** The leftmost and the rightmost middle on each level of a branch, from its top's. */
  function outline(row) {
    const children = childrenOf(row);
    const outlines = children.map(outline);
    const fromLeft = packed(outlines);
    const fromRight = packed(outlines.map((each) => each.map(([left, right]) => [-right, -left])).reverse()).reverse();
    const levels = [[0, 0]];
    children.forEach((child, i) => {
      const offset = (fromLeft[i] - fromLeft.at(-1) / 2 - fromRight[i] + fromRight[0] / 2) / 2;
      offsets.set(child, offset);
      outlines[i].forEach(([left, right], depth) => {
        levels[depth + 1] = [levels[depth + 1]?.[0] ?? offset + left, offset + right];
      });
    });
    return levels;
  }

  const levels = outline(root);
  const [left, right] = [Math.min(...levels.map(([x]) => x)), Math.max(...levels.map(([, x]) => x))];
  const middles = new Map([[root, 0.5 - left]]);
  for (const [row, middle] of middles) {
    for (const child of childrenOf(row)) middles.set(child, middle + offsets.get(child));
  }
  return { middles, columns: right - left + 1 };
}

/** How far each branch stands from the first, when each is pushed against those before it. */
function packed(outlines) {
  const edge = [];
  return outlines.map((levels) => {
    const needed = levels.slice(0, edge.length).map(([left], depth) => edge[depth] - left + (depth ? COUSINS_APART : 1));
    const shift = Math.max(0, ...needed);
    levels.forEach(([, right], depth) => { edge[depth] = shift + right; });
    return shift;
  });
}
