// Lets a condition or a formula be clicked together or typed, and shows what it gives.
//
// The form sends whichever was touched last: the clicks, if their box holds any, and otherwise the text.
// Only the server turns one into the other.

import { conditionParts } from "./conditions.js";
import { Controls, line, make, words } from "./controls.js";
import { formulaParts } from "./formulas.js";

const PAUSE = 250;
const FOCUSABLE = "select, input, button";

async function ask(url, options) {
  const response = await fetch(url, { redirect: "error", ...options });
  if (!response.ok) throw new Error(response.statusText);
  return response.json();
}

class Builder {
  constructor(root) {
    this.root = root;
    this.text = root.querySelector("textarea");
    this.sent = root.querySelector("[data-clicks]");
    this.area = root.querySelector("[data-controls]");
    this.outcome = root.querySelector("[data-outcome]");
    this.form = this.text.form;
    this.isCondition = root.dataset.builder === "condition";
    this.url = root.dataset.url;
  }

  async start() {
    const values = new Map();
    const valuesOf = (name) => values.get(name) ?? values.set(name, ask(`${this.url}&${new URLSearchParams({ column: name })}`).then((found) => found.values)).get(name);
    try {
      this.controls = new Controls((await ask(this.url)).columns, valuesOf, (redraw) => this.clicked(redraw));
    } catch {
      return this.area.replaceChildren(words("The columns could not be looked up. Reload the page, or type below."));
    }
    this.text.addEventListener("input", () => {
      this.sent.value = "";
      this.later();
    });
    // Enter would send the whole form.
    this.area.addEventListener("keydown", (event) => event.key === "Enter" && event.target.matches("input") && event.preventDefault());
    // The test rows are counted among those that take part.
    this.form.addEventListener("tried", ({ target }) => target !== this.root && this.root.dataset.within && this.later());
    if (this.sent.value) this.draw(JSON.parse(this.sent.value));
    else if (!this.text.value.trim()) this.draw(this.blank());
    await this.tryOut();
  }

  blank() {
    return this.isCondition ? { join: "AND", tests: [] } : { kind: "arithmetic" };
  }

  clicked(redraw) {
    if (redraw) this.draw(this.clicks ?? this.blank());
    this.sent.value = JSON.stringify(this.clicks);
    this.later();
  }

  draw(clicks) {
    this.clicks = clicks;
    const focused = [...this.area.querySelectorAll(FOCUSABLE)].filter((each) => !each.closest("[role=group]")).indexOf(document.activeElement);
    const typedOnly = () => [line(words("This one can only be changed by typing."), this.controls.button("Start again with clicks", "Start again with clicks", () => {}))];
    const parts = clicks ? (this.isCondition ? conditionParts : formulaParts)(this.controls, clicks) : typedOnly();
    this.area.replaceChildren(...parts.filter(Boolean));
    const now = this.area.querySelectorAll(FOCUSABLE);
    now[Math.min(focused, now.length - 1)]?.focus();
  }

  later() {
    clearTimeout(this.timer);
    this.request?.abort();
    this.outcome.ariaBusy = true;
    this.timer = setTimeout(() => this.tryOut(), PAUSE);
  }

  async tryOut() {
    const { elements } = this.form;
    const body = new URLSearchParams({ text: this.text.value, "text-clicks": this.sent.value, csrfmiddlewaretoken: elements.csrfmiddlewaretoken.value });
    if (this.root.dataset.within) body.set("within", elements[this.root.dataset.within].value);
    this.request = new AbortController();
    try {
      const found = await ask(this.url, { method: "POST", body, signal: this.request.signal });
      if (this.sent.value) this.text.value = found.text;
      else this.draw(found.text.trim() ? found.clicks : this.blank());
      this.text.rows = Math.min(8, this.text.value.split("\n").length);
      this.text.ariaInvalid = found.isWrong;
      this.root.querySelector(".errorlist[id]")?.remove();
      this.outcome.innerHTML = found.html;
      this.root.dispatchEvent(new Event("tried", { bubbles: true }));
    } catch (error) {
      if (error.name === "AbortError") return;
      this.outcome.replaceChildren(make("p", { className: "builder-problem" }, "It could not be tried out. Reload the page."));
    }
    this.outcome.ariaBusy = false;
  }
}

// One that is folded away or hidden costs nothing until it shows.
const waiting = new Set(document.querySelectorAll("[data-builder]"));

function startThoseShown() {
  for (const root of waiting) {
    if (root.closest("[hidden], details:not([open])")) continue;
    waiting.delete(root);
    new Builder(root).start();
  }
}

// A moment later, going back has restored the fields, and the run form has shown what applies.
for (const type of ["pageshow", "toggle", "change"]) addEventListener(type, () => setTimeout(startThoseShown), true);
