// The diagram in pixels, at one zoom. Text keeps its size: a node with less room says less instead.

import { canFold, differs } from "../nodes.js";

export const [SPECK, FIGURE, BRIEF, FULL] = [0, 1, 2, 3];
export const MARGIN = 12;
// From the middle of one column to the next, at 100%.
export const COLUMN = 156;

// These are by detail. The heights are those of diagram.css.
const LEAST_WIDTH = [0, 21, 47, 100];
const MOST_WIDTH = [16, 36, 112, COLUMN - 10];
const LEAST_DROP = [10, 16, 22, 28];
const MOST_DROP = 76;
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
  if (detail === BRIEF) return { head, face: 24 + LINE * most((card) => (card.test ? 2 : 1)), foot: splits * 18 };
  const tags = most(({ split }) => (split && hasTag(split) ? 1 : 0)) + (differs(row) ? 1 : 0);
  return { head, face: 47 + LINE * most(extraLines), foot: splits * (32 + 17 * tags) };
}

/**
 * A box for each row of `levels`, and the whole's size. `pitch` is a column's width.
 * Detail is given up from the bottom until the height is at most `mostHeight`; branches lengthen to fill `leastHeight`.
 */
export function arrange({ levels, middles, columns }, cardsOf, { pitch, leastWidth, leastHeight, mostHeight }) {
  const width = Math.max(leastWidth, Math.floor(columns * pitch + 2 * MARGIN));
  const left = (width - columns * pitch) / 2;
  const tiers = levels.map((rows) => {
    const xs = rows.map((row) => left + middles.get(row) * pitch);
    const boxes = rows.map((row, i) => {
      const [before, x, after] = [xs[i - 1] ?? -Infinity, xs[i], xs[i + 1] ?? Infinity];
      const room = Math.min(x - before, after - x, (x + after) / 2 - MARGIN, width - MARGIN - (before + x) / 2);
      return { row, x, cards: cardsOf(row), room: room - Math.min(10, room / 14) };
    });
    // Siblings are there to be compared, so they look alike.
    const rooms = new Map();
    for (const { row, room } of boxes) rooms.set(row.parent, Math.min(room, rooms.get(row.parent) ?? room));
    for (const box of boxes) box.room = rooms.get(box.row.parent);
    return size({ boxes }, FULL, pitch);
  });
  const needed = () => tiers.reduce((total, tier) => total + tier.height + tier.drop, 2 * MARGIN - tiers.at(-1).drop);
  for (const detail of [BRIEF, FIGURE, SPECK]) {
    for (const tier of tiers.toReversed()) if (tier.detail > detail && needed() > mostHeight) size(tier, detail, pitch);
  }
  const spare = Math.max(0, leastHeight - needed()) / Math.max(1, tiers.length - 1);
  let y = MARGIN;
  for (const tier of tiers) {
    tier.y = y;
    for (const box of tier.boxes) {
      box.x = Math.max(MARGIN + box.width / 2, Math.min(width - MARGIN - box.width / 2, box.x));
      box.y = y;
    }
    y += Math.floor(tier.height + Math.min(MOST_DROP, tier.drop + spare));
  }
  const boxes = new Map(tiers.flatMap((tier) => tier.boxes.map((box) => [box.row, box])));
  return { tiers, boxes, width, height: tiers.at(-1).y + tiers.at(-1).height + MARGIN };
}

/** Nodes of one level and one detail are equally tall. */
function size(tier, mostDetail, pitch) {
  const tallest = [];
  for (const box of tier.boxes) {
    box.detail = Math.min(mostDetail, LEAST_WIDTH.findLastIndex((least) => box.room >= least));
    box.width = Math.min(box.room, Math.max(MOST_WIDTH[box.detail], box.detail >= BRIEF ? pitch - 10 : 0));
    const own = heights(box);
    box.parts = (tallest[box.detail] ??= own);
    for (const part in own) box.parts[part] = Math.max(box.parts[part], own[part]);
  }
  tier.detail = tallest.length - 1;
  // A folded node's count hangs below it.
  const hanging = tier.boxes.some(({ row }) => !row.open && canFold(row)) ? 8 : 0;
  tier.height = hanging + Math.max(...tallest.filter(Boolean).map(({ head, face, foot }) => head + face + foot));
  tier.drop = LEAST_DROP[tier.detail] - hanging;
  return tier;
}

/** A node in full, whatever its room. */
export function enlarged(box) {
  const large = { ...box, detail: FULL, width: 200 };
  return { ...large, parts: heights(large) };
}
