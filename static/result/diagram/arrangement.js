// The diagram in pixels, at one zoom. Text keeps its size: a node with less room says less instead.

import { canFold, differs } from "../nodes.js";

export const [SPECK, FIGURE, BRIEF, FULL] = [0, 1, 2, 3];
export const MARGIN = 12;
// From the middle of one column to the next, at 100%.
export const COLUMN = 156;

// These are by detail. The heights are those of diagram.css.
const LEAST_SPACING = [0, 22.5, 52, 108];
const MOST_SPACING = [17, 40, 124, COLUMN];
// How far a node may leave its place for that detail, as a share of the window. A label is worth the most.
const MOST_SHIFT = [0, 0.04, 0.16, 0.07];
const LEAST_DROP = [10, 16, 24, 30];
const LEAST_FIRST_SCREEN = 400;
const MOST_DROP = 76;
const SLIGHT_SHIFT = 36;
export const LINE = 14;

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `600 11.5px ${getComputedStyle(document.body).fontFamily}`;
const textWidths = new Map();

function linesOf(text, width, detail) {
  if (!textWidths.has(text)) textWidths.set(text, ruler.measureText(text).width);
  const lines = textWidths.get(text) / (detail === FULL ? width - 10 : (width - 6) * 1.2);
  // Lines that break between words are not full.
  return lines <= 1 ? 1 : Math.ceil(lines * 1.2);
}

/** The lines of a whole card below its size. */
const extraLines = (card) => [card.prediction, card.interval, card.test, card.weak, card.edited].filter(Boolean).length;

/** One rate does not tell the classes then, so even a brief card has their bar. */
export const hasManyClasses = (card) => card.counts?.length > 2;

/** An exact split says so beside its p. */
export const hasTag = ({ basis, recurs }) => Boolean(recurs) || basis === "estimated";

/** The heights of a node's parts: its branch's label, its whole card, and its split. */
function heights({ detail, width, cards, row }) {
  const most = (measure) => Math.max(...cards.map(measure));
  const splits = most((card) => (card.split ? 1 : 0));
  if (detail === SPECK) return { head: 0, face: 14, foot: row.status ? 6 * splits : 0 };
  if (detail === FIGURE) return { head: 0, face: 28, foot: splits * 15 };
  const lines = Math.min(width > 180 ? 4 : 3, most((card) => linesOf(card.branch, width, detail)));
  const head = 5 + LINE * (lines + most((card) => (card.name ? 1 : 0)));
  if (detail === BRIEF) {
    const face = 24 + most((card) => (card.test ? 2 : 1) * LINE + (hasManyClasses(card) ? 6 : 0));
    return { head, face, foot: splits * 18 + most((card) => (card.split?.recurs ? 17 : 0)) };
  }
  const tags = most(({ split }) => (split && hasTag(split) ? 1 : 0)) + (differs(row) ? 1 : 0);
  return { head, face: 47 + LINE * most(extraLines), foot: splits * (32 + 17 * tags) };
}

/**
 * A box for each row of `levels`, and the whole's size. `pitch` is a column's width.
 * Detail is given up from the bottom until the height is at most `mostHeight`. Branches lengthen to fill `firstScreen`.
 */
export function arrange({ levels, middles, columns }, cardsOf, { pitch, frameWidth, firstScreen, mostHeight, isFitted }) {
  const width = Math.max(frameWidth, Math.floor(columns * pitch + 2 * MARGIN));
  const left = (width - columns * pitch) / 2;
  const tiers = levels.map((rows) => ({
    boxes: rows.map((row) => ({ row, cards: cardsOf(row) })),
    homes: rows.map((row) => left + middles.get(row) * pitch),
  }));
  const limit = (tier, detail) => size(tier, detail, { pitch, width, frameWidth });
  const drop = ({ detail, hanging, slant }, below) => (below ? LEAST_DROP[detail] - hanging + Math.max(slant, below.slant) : 0);
  const needed = () => tiers.reduce((total, tier, i) => total + tier.height + drop(tier, tiers[i + 1]), 2 * MARGIN);
  const shorten = (detail, height) => {
    for (const tier of tiers.toReversed()) if (tier.detail > detail && needed() > height) limit(tier, detail);
    return needed() <= height;
  };
  for (const tier of tiers) limit(tier, FULL);
  // Brief cards are a fair price for seeing the whole tree without scrolling.
  if (isFitted && firstScreen > LEAST_FIRST_SCREEN && !shorten(BRIEF, firstScreen)) for (const tier of tiers) limit(tier, FULL);
  for (const detail of [BRIEF, FIGURE, SPECK]) shorten(detail, mostHeight);
  const spare = Math.max(0, firstScreen - needed()) / Math.max(1, tiers.length - 1);
  let y = MARGIN;
  for (const [i, tier] of tiers.entries()) {
    tier.y = y;
    for (const box of tier.boxes) box.y = y;
    y += Math.floor(tier.height + Math.min(MOST_DROP, drop(tier, tiers[i + 1]) + spare));
  }
  const boxes = new Map(tiers.flatMap((tier) => tier.boxes.map((box) => [box.row, box])));
  for (const tier of tiers) tier.isTangled = isTangled(tier, boxes);
  return { tiers, boxes, pitch, width, height: tiers.at(-1).y + tiers.at(-1).height + MARGIN };
}

/** Gives a level's nodes one detail and one size: the most for which they can make room by moving aside a little. */
function size(tier, mostDetail, { pitch, width, frameWidth }) {
  const { boxes, homes } = tier;
  const shift = (spacing) => spread(homes, spacing, width)?.reduce((most, x, i) => Math.max(most, Math.abs(x - homes[i])), 0) ?? Infinity;
  const isWithinReach = (least, detail) => least <= pitch || shift(least) <= MOST_SHIFT[detail] * frameWidth;
  const detail = LEAST_SPACING.slice(0, mostDetail + 1).findLastIndex(isWithinReach);
  const least = Math.max(LEAST_SPACING[detail], pitch);
  const allowed = Math.max(SLIGHT_SHIFT, shift(least));
  let spacing = MOST_SPACING[detail];
  while (spacing > least && shift(spacing) > allowed) spacing *= 0.94;
  spacing = Math.max(spacing, detail >= BRIEF ? least : Math.min(least, MOST_SPACING[detail]));
  const xs = spread(homes, spacing, width) ?? homes;
  const parts = { head: 0, face: 0, foot: 0 };
  boxes.forEach((box, i) => {
    const x = xs[i];
    // A predictor's name may be wider than its card.
    const room = Math.min(x - (xs[i - 1] ?? -x), (xs[i + 1] ?? 2 * width - x) - x, 3 * COLUMN) * 0.92;
    Object.assign(box, { x, room, detail, parts, width: spacing - Math.min(10, spacing / 14) });
    for (const [part, height] of Object.entries(heights(box))) parts[part] = Math.max(parts[part], height);
  });
  // A folded node's count hangs below it.
  const hanging = boxes.some(({ row }) => !row.open && canFold(row)) ? 8 : 0;
  // Branches to and from nodes that have moved far need more height, to be told apart.
  const slant = Math.min(24, (allowed - SLIGHT_SHIFT) / 6);
  Object.assign(tier, { detail, slant, hanging, height: hanging + parts.head + parts.face + parts.foot });
}

/** The places nearest to `homes` that are `spacing` apart and inside the width; null if there are none. */
function spread(homes, spacing, width) {
  const [first, last] = [MARGIN + spacing / 2, width - MARGIN - spacing * (homes.length - 0.5)];
  if (last < first - 1) return null;
  // Nodes that touch move as one run, to the mean of where each would have the row begin.
  const runs = [];
  homes.forEach((home, i) => {
    let [total, n] = [home - i * spacing, 1];
    while (runs.length && runs.at(-1).total / runs.at(-1).n > total / n) {
      const before = runs.pop();
      [total, n] = [total + before.total, n + before.n];
    }
    runs.push({ total, n });
  });
  return runs.flatMap(({ total, n }) => Array(n).fill(Math.max(first, Math.min(last, total / n)))).map((x, i) => x + i * spacing);
}

/** Whether square branches from two of a level's nodes would run along each other. */
function isTangled(tier, boxes) {
  const spans = tier.boxes.filter(({ row }) => row.open && row.children.length).map(({ row, x }) => (
    [Math.min(x, boxes.get(row.children[0]).x), Math.max(x, boxes.get(row.children.at(-1)).x)]
  ));
  return spans.some(([from], i) => i && from < spans[i - 1][1] + 2);
}

/** A node in full, whatever its room. */
export function enlarged(box) {
  const large = { ...box, detail: FULL, width: 220, room: 212 };
  return { ...large, parts: heights(large) };
}
