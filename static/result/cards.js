// Draws a node's card in the outline, and the parts that the diagram's cards share, from the values of trees/reports/cards.py.

import { element, icon } from "./elements.js";

export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const span = (className, ...children) => element("span", className, ...children);

/** Whether a predictor's name would crowd its line. East Asian letters are twice as wide. */
export function isLong(name) {
  return name.replace(/[\u1100-\uffff]/g, "xx").length > 20;
}

export class Cards {
  constructor({ classes, bands, cards, focus }) {
    this.focus = focus;
    this.bands = bands;
    if (!classes.length) {
      // One scale for every node of both trees, so that their spreads can be compared by eye.
      const all = cards.flat().filter(Boolean).flatMap((card) => [card, card.test]).filter((rows) => rows?.sd !== undefined);
      this.low = all.reduce((low, card) => Math.min(low, card.mean - card.sd), Infinity);
      this.high = all.reduce((high, card) => Math.max(high, card.mean + card.sd), -Infinity);
    }
  }

  /** `unsplit` asks a leaf to say why it is one. */
  draw(card, id, unsplit) {
    // A long name is not repeated: it stands in the split just above.
    const predictor = card.predictor && span(isLong(card.predictor) ? "visually-hidden" : "node-predictor", card.predictor);
    const branch = element("div", "node-branch", span("node-number", span("visually-hidden", "Node "), String(id)), " ", predictor, " ", card.branch);
    branch.title = [card.predictor, card.wholeBranch ?? card.branch].filter(Boolean).join(": ");
    const prediction = card.prediction && span("node-prediction", "Predicts ", element("b", "", card.prediction));
    const warning = card.weak && span("node-warning", icon("caution"), "Does not hold up");
    const edited = card.edited && span("badge warning", "Edited");
    const tags = element("div", "node-tags", span("badge node-title", card.name), edited);
    const name = element("div", "node-name", tags, branch, prediction, warning);
    const figures = card.test
      ? [["Training", card], ["Test", card.test]].map(([title, rows]) => element(
        "div", "node-rows", element("div", "node-rows-title", span("", title), " ", size(rows)), this.#target(rows),
      ))
      : [size(card), this.#target(card)];
    return element(
      "div", `node${card.weak ? " node-weak" : ""}`,
      element("div", `node-face${card.test ? " node-tested" : ""}`, name, ...figures),
      card.split ? splitLine(card.split) : unsplit && element("div", "node-split node-stop", stopText(card)),
    );
  }

  #target(rows) {
    const [figure, label] = rows.outcome;
    const outcome = element("div", "node-outcome", element("b", "", figure), " ", span("", label));
    outcome.title = `${figure} ${label}`;
    return element("div", "node-target", outcome, this.bar(rows), interval(rows));
  }

  /** The classes' shares or the spread about the mean, with any interval. */
  bar(rows) {
    const bar = rows.counts ? this.#classBar(rows) : "sd" in rows && this.#spread(rows);
    return rows.interval ? element("div", "bar-bounded", bar, this.#whisker(rows)) : bar;
  }

  /** The interval, laid over the bar: about the mean, or about the far end of the class of interest. */
  #whisker({ counts, bounds }) {
    let ends = bounds[0].map((bound) => this.#place(bound));
    if (counts) {
      const order = this.bands.flatMap((band) => band.classes);
      const before = sum(order.slice(0, order.indexOf(this.focus)).map((code) => counts[code])) / sum(counts);
      ends = bounds[this.focus].map((bound) => 100 * (before + bound));
    }
    const whisker = element("i", "whisker");
    whisker.style.left = `${Math.max(0, ends[0])}%`;
    whisker.style.right = `${Math.max(0, 100 - ends[1])}%`;
    return whisker;
  }

  #place(value) {
    return this.high > this.low ? (100 * (value - this.low)) / (this.high - this.low) : 50;
  }

  #classBar({ counts }) {
    const total = sum(counts);
    const parts = this.bands.map(({ classes: codes, colour }) => {
      const share = sum(codes.map((code) => counts[code])) / total;
      if (!share) return null;
      const part = element("i", colour);
      part.style.width = `${100 * share}%`;
      return part;
    });
    return element("div", "class-bar", ...parts);
  }

  #spread({ mean, sd }) {
    const [range, dot] = [element("i", "spread-range"), element("i", "spread-mean")];
    range.style.left = `${this.#place(mean - sd)}%`;
    range.style.right = `${100 - this.#place(mean + sd)}%`;
    dot.style.left = `${this.#place(mean)}%`;
    return element("div", "spread", range, dot);
  }
}

function size(rows) {
  return element("div", "node-size", element("b", "", rows.size), " ", span("", rows.share));
}

export function interval(rows) {
  if (!rows.interval) return null;
  const words = element("div", "node-interval", span("visually-hidden", "95% interval "), rows.interval);
  words.title = "95% interval";
  return words;
}

/** What became of a row's split in the other tree. */
export function mark({ status, closeCuts }) {
  if (!status || status === "leaf") return null;
  const word = status[0].toUpperCase() + status.slice(1);
  const drawn = span(`mark mark-${status}`, icon(status), span("", closeCuts ? `${word} ≈` : word));
  if (closeCuts) drawn.title = closeCuts;
  return drawn;
}

/** Whether a split is exact or estimated, and how often it recurs. */
export function firmness({ basis, recurs, recurrence, shaky }) {
  if (!basis && !recurs) return null;
  const tag = span(`basis${basis ? ` basis-${basis}` : ""}${shaky ? " basis-shaky" : ""}`, [basis, recurs].filter(Boolean).join(" · "));
  if (recurrence) tag.title = recurrence;
  return tag;
}

function splitLine(split) {
  const name = span("split-name", "Split by ", element("b", "", split.predictor));
  name.title = split.predictor;
  const [statistic, df, , effect] = split.test;
  const parts = [statistic, df, split.p, effect].filter(Boolean).flatMap((part) => [span("", part), " "]);
  return element("div", "node-split", name, " ", span("split-test", ...parts, firmness(split)));
}

function stopText(card) {
  return card.stop ? `Not split: ${card.stop}.` : "Not split.";
}
