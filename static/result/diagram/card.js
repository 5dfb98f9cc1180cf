// A node in the diagram: its branch's label, its figures and, below them, its split.

import { firmness, interval, mark, span } from "../cards.js";
import { element, icon } from "../elements.js";
import { differs } from "../nodes.js";
import { BRIEF, FIGURE, FULL, hasManyClasses, hasTag, LINE, SPECK } from "./arrangement.js";
import { figure } from "./shades.js";

const DETAILS = ["speck", "small", "brief", "full"];
const compact = (digits) => new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: digits });
const [TWO_DIGITS, THREE_DIGITS] = [compact(2), compact(3)];

const div = (className, ...children) => element("div", className, ...children);

function wholePercent(rate) {
  const percent = Math.round(100 * rate);
  if (percent === 0 && rate > 0) return "<1%";
  return percent === 100 && rate < 1 ? ">99%" : `${percent}%`;
}

/** A sign stays on the line of its number. */
const unbroken = (branch) => branch.replace(/([<>≤≥]) /g, "$1\u00a0");

/** `look` is the side's { cards, shades }. */
export function drawCard({ row, x, y, width, room, detail, parts }, card, side, look) {
  const drawn = div(`node node-${DETAILS[detail]} ${look.shades.of(card)}${card.weak ? " node-weak" : ""}`);
  drawn.classList.toggle("node-tight", width < (detail === BRIEF ? 62 : 33));
  drawn.append(div("node-face", ...face(card, row.nodes[side], detail, width, look)));
  if (card.split && detail > SPECK) drawn.append(split(row, card.split, side, detail, width, room));
  if (card.split && differs(row)) drawn.classList.add(`pair-${row.status}`);
  Object.assign(drawn.style, { left: `${Math.round(x - width / 2)}px`, top: `${y}px`, width: `${Math.round(width)}px` });
  for (const [part, length] of Object.entries({ ...parts, room })) drawn.style.setProperty(`--${part}`, `${length}px`);
  drawn.style.setProperty("--lines", Math.floor(parts.head / LINE) - (card.name ? 1 : 0));
  return drawn;
}

function face(card, id, detail, width, { cards, shades }) {
  if (detail === SPECK) return [];
  const outcome = (rows) => {
    if (detail === FULL || !rows.outcome[0] || width >= (rows.counts ? 82 : 110)) return figure(rows) || "no rows";
    const value = shades.value(rows);
    return rows.counts ? wholePercent(value) : (width < 36 ? TWO_DIGITS : THREE_DIGITS).format(value);
  };
  const figures = div("node-figure", span("node-number", `${width >= 70 ? "#" : ""}${id}`), " ", element("b", "", outcome(card)));
  if (detail === FIGURE) return [figures];
  const head = div("node-head", card.name && div("node-title", card.name), div("node-branch", unbroken(card.branch)));
  const line = (className, label, value) => div(`node-line ${className}`, span("", label), " ", element("b", "", value));
  const size = div("node-line node-size", element("b", "", card.size), " ", width >= 90 && span("", card.share));
  const test = card.test && line("node-test", width >= 60 ? "Test" : "T", outcome(card.test));
  if (detail === BRIEF) return [head, figures, size, hasManyClasses(card) && cards.bar({ counts: card.counts }), test];
  return [
    head, figures, size, cards.bar(card), interval(card),
    card.prediction && line("node-prediction", "→", card.prediction),
    test,
    card.weak && div("node-line node-warning", "Does not hold up"),
    card.edited && div("node-line node-warning", "Edited"),
  ];
}

function split(row, values, side, detail, width, room) {
  const [marked, isFull] = [mark(row), detail === FULL];
  const below = row.below[side].toLocaleString("en");
  const evidence = values.p || values.test[0];
  const isRoomy = detail === BRIEF && room > 6.5 * (values.predictor.length + evidence.length) + (marked ? 30 : 10);
  const inWords = isFull && differs(row);
  const fold = span("node-fold", row.open ? icon("minus") : width < 32 ? icon("extra") : `+${below}`);
  fold.title = row.open ? "Collapse" : `Expand: ${below} more nodes`;
  const name = detail > FIGURE && element("b", "", values.predictor);
  return div(
    "node-split",
    div("split-name", !inWords && marked, name, isRoomy && span("split-test", evidence)),
    isFull && div("split-test", [evidence, !hasTag(values) && values.basis].filter(Boolean).join(" · ")),
    inWords && marked,
    isFull && hasTag(values) && firmness(values),
    detail === BRIEF && values.recurs && firmness({ ...values, basis: null, recurs: room < 76 ? values.recurs.split(" ").at(-1) : values.recurs }),
    fold,
  );
}

/** All that a full card says, for a screen reader. */
export function describe(row, card, side) {
  const { split: by, test } = card;
  return [
    `Node ${row.nodes[side]}`, card.name, [card.predictor, card.wholeBranch ?? card.branch].filter(Boolean).join(" "),
    `${card.size} rows`, card.share, card.outcome.join(" "), card.interval && `95% interval ${card.interval}`,
    card.prediction && `predicts ${card.prediction}`, test && `test ${test.outcome.join(" ")}`,
    card.weak && "does not hold up", card.edited && "edited",
    by && `split by ${by.predictor}`, by && (by.p || by.test[0]), by?.basis, by?.recurs, by && row.status,
  ].filter(Boolean).join(", ");
}
