// Shading by the rate or the mean.

import { span, sum } from "../cards.js";
import { element } from "../elements.js";

const N_SHADES = 6;
// A few odd rows in a smaller node than this must not flatten the scale for all the others.
const LEAST_SHARE = 0.005;

export class Shades {
  /** `cards` has a list for each tree that is shaded on this scale. */
  constructor({ focus, cards }) {
    this.focus = focus;
    const large = cards.flatMap((own) => own.filter((card) => card?.part >= LEAST_SHARE));
    large.sort((one, other) => this.value(one) - this.value(other));
    this.ends = [large[0], large.at(-1)];
    [this.low, this.high] = this.ends.map((card) => this.value(card));
    const values = cards.flat().filter(Boolean).map((card) => this.value(card));
    this.isPassed = [values.some((value) => value < this.low), values.some((value) => value > this.high)];
  }

  value(card) {
    return card.counts ? card.counts[this.focus] / (sum(card.counts) || 1) : card.mean ?? this.low;
  }

  of(card) {
    const step = Math.floor((N_SHADES * (this.value(card) - this.low)) / (this.high - this.low || Infinity));
    return `shade-${Math.max(0, Math.min(N_SHADES - 1, step))}`;
  }

  legend() {
    const subject = this.focus === null ? "" : span("shade-subject", `rate of ${this.ends[0].outcome[1]}`);
    if (this.low === this.high) return [subject];
    const steps = Array.from({ length: N_SHADES }, (_, step) => element("i", `shade-${step}`));
    const [low, high] = this.ends.map(figure).map((end, i) => (this.isPassed[i] && !/^[<>]/.test(end) ? `${"≤≥"[i]} ${end}` : end));
    return [subject, span("", low), span("shade-steps", span("visually-hidden", " (light) to (dark) "), ...steps), span("", high)];
  }
}

/** A node's rate or mean, in words. */
export const figure = (rows) => rows.outcome[0].replace(/^mean /, "");
