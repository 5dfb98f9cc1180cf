// Trying a split before it is made. The server counts, groups and tests; this draws, and says what was moved.

import { BinChart } from "./bins.js";
import { element } from "./elements.js";
import { post } from "./requests.js";

const NEW_GROUP = "new";

export class Grouping {
  #wanted = null; // the latest question that has not been sent
  #asking = null;
  #isTyped = false;
  #carried = null;

  /** `apply` makes an edit from a form's values. */
  constructor(form, apply) {
    this.form = form;
    this.part = (name) => form.querySelector(`[data-${name}]`);
    this.body = form.querySelector(".grouping-body");
    this.chart = new BinChart(this.part("chart"), this.part("bin"), (...change) => this.#recut(...change));
    form.addEventListener("change", ({ target }) => {
      if (target.name === "predictor") this.show(target.value);
      else if (target.dataset.code) this.#regroup(Number(target.dataset.code), target.value);
    });
    form.elements.cuts.addEventListener("input", () => {
      this.#isTyped = true;
      clearTimeout(this.typing);
      this.typing = setTimeout(() => this.#isTyped && this.#ask(), 300);
    });
    form.addEventListener("click", ({ target }) => {
      const { shape, add, cancel, join } = target.dataset;
      if (shape) this.#ask(shape);
      else if (add !== undefined) this.chart.add();
      else if (join) this.#recut(this.cuts.toSpliced(join - 1, 1), { removed: join - 1 });
      else if (cancel !== undefined) this.show("").then(() => form.elements.predictor.focus());
    });
    form.addEventListener("submit", async (event) => {
      event.preventDefault();
      await this.#asking;
      if (this.view) apply(this.#values(this.view.isUsual && !this.#isTyped));
    });
    this.#listenForDrags(this.part("groups"));
  }

  /** A predictor by its position, or none. */
  async show(predictor) {
    const { form } = this;
    form.elements.predictor.value = predictor;
    this.view = null;
    this.#wanted = null;
    this.#isTyped = false;
    this.body.hidden = true;
    this.part("status").textContent = "";
    if (predictor === "") return;
    // The splits below suit the rows of the present predictor's branches, and seldom those of another's.
    const { below } = form.elements;
    below.value = predictor === form.dataset.present ? below.options[0].value : "leaves";
    await this.#ask("start");
    if (this.view) form.scrollIntoView({ block: "start" });
  }

  get ordered() {
    return this.view.bins.filter((bin) => bin.isOrdered);
  }

  get cuts() {
    return this.ordered.flatMap((bin, i, all) => (i + 1 < all.length && all[i + 1].group !== bin.group ? [i] : []));
  }

  /** As trees/forms/edits.py reads them. */
  #values(asUsual) {
    const values = new FormData(this.form);
    values.set("action", asUsual ? "split" : "regroup");
    if (!this.#isTyped) values.delete("cuts");
    if (asUsual) return values;
    const { bins, level } = this.view;
    if (level !== "scale") {
      for (const bin of bins) values.set(`group-${bin.code}`, bin.group);
      return values;
    }
    const { cuts, ordered } = this;
    if (!this.#isTyped) for (const cut of cuts) values.append("cut", ordered[cut].top);
    const nIntervals = ordered.length && cuts.length + 1;
    for (const { special, group } of bins.filter((bin) => !bin.isOrdered)) {
      values.set(special === null ? "missing" : `special-${special}`, group < nIntervals ? group : -1 - group);
    }
    return values;
  }

  /** One question is under way at a time, and an answer that a later one has overtaken is dropped. */
  #ask(shape = "") {
    if (shape && shape !== "round") this.#isTyped = false;
    const values = this.#values(!["", "round"].includes(shape));
    values.set("preview", shape);
    this.#wanted = values;
    this.#asking ??= this.#catchUp().finally(() => { this.#asking = null; });
    return this.#asking;
  }

  async #catchUp() {
    const began = performance.now();
    this.form.ariaBusy = true;
    while (this.#wanted && this.form.isConnected) {
      const values = this.#wanted;
      const answer = await post(this.form.getAttribute("action"), values, { keepalive: false }).catch(({ message }) => ({ error: message }));
      if (values !== this.#wanted) continue;
      if (answer.waiting) {
        const waited = performance.now() - began;
        if (waited > 300) this.part("status").textContent = `${answer.waiting}…`;
        await new Promise((resolve) => { setTimeout(resolve, Math.min(Math.max(waited / 5, 40), 1000)); });
        continue;
      }
      this.#wanted = null;
      this.part("status").textContent = (!this.view && answer.error) || "";
      this.part("refusal").textContent = answer.error ?? "";
      if (!answer.error) this.#take(answer, values.get("cuts"));
    }
    this.form.ariaBusy = false;
  }

  #take(view, typed) {
    const { form } = this;
    const { cuts } = form.elements;
    this.view = view;
    this.body.hidden = false;
    // Text that is still being typed is left alone.
    if (!this.#isTyped || (typed === cuts.value && document.activeElement !== cuts)) cuts.value = view.cuts;
    if (typed === cuts.value || cuts.value === view.cuts) this.#isTyped = false;
    for (const each of form.querySelectorAll("[data-ordered]")) each.hidden = !this.ordered.length;
    for (const each of form.querySelectorAll("[data-scale]")) each.hidden = view.level !== "scale";
    for (const each of form.querySelectorAll("[data-measure]")) each.textContent = view.measure;
    form.querySelector("[data-shape=usual]").hidden = !view.hasUsual;
    Object.assign(this.part("trend"), { textContent: view.trend, hidden: !view.trend });
    this.part("test").replaceChildren(...view.test.map((words) => element("span", "", `${words} `)));
    this.part("note").textContent = view.note;
    const { cuts: at, ordered } = this;
    if (ordered.length) this.chart.draw(view, ordered, at, view.groups.slice(0, at.length + 1).map((group) => group.value));
    this.#listGroups();
  }

  /** The groups in order come first, so a cut that comes or goes renumbers those after it. */
  #recut(cuts, { added, removed }) {
    const { ordered, view } = this;
    for (const bin of view.bins.filter((each) => !each.isOrdered)) bin.group += (bin.group > added) - (bin.group > removed);
    ordered.forEach((bin, i) => { bin.group = cuts.filter((cut) => cut < i).length; });
    view.isUsual = false;
    this.#isTyped = false;
    this.chart.draw(view, ordered, cuts, []);
    this.#ask();
  }

  #regroup(code, group) {
    const { bins } = this.view;
    bins.find((bin) => bin.code === code).group = group === NEW_GROUP ? Math.max(...bins.map((bin) => bin.group)) + 1 : Number(group);
    this.view.isUsual = false;
    this.#ask();
  }

  #listGroups() {
    const { bins, groups, isRate } = this.view;
    const list = this.part("groups");
    const focused = list.contains(document.activeElement) && document.activeElement.dataset;
    const loose = bins.filter((bin) => !bin.isOrdered).sort((a, b) => b.value - a.value);
    const values = [...loose, ...groups].map((each) => each.value);
    const [low, high] = [isRate ? 0 : Math.min(0, ...values), Math.max(...values)];
    const largest = Math.max(...groups.map((group) => group.share));
    const figures = (each) => [
      element("span", "grouping-bars", bar("grouping-value", (each.value - low) / (high - low || 1)), bar("grouping-size", each.share / largest)),
      element("b", "", each.words),
    ];
    const named = (each, ...more) => element("span", "grouping-name", element("span", "", each.label), element("small", "", each.size, ...more));
    const nInOrder = this.ordered.length && this.cuts.length + 1;
    const items = groups.map((group, i) => {
      const members = loose.filter((bin) => bin.group === i).map((bin) => {
        const row = element("li", "grouping-row", this.#chooser(bin), named(bin), ...figures(bin));
        Object.assign(row, { draggable: true }).dataset.carries = bin.code;
        return row;
      });
      const warning = group.isSmall && element("span", "panel-obstacle", " · below the smallest child");
      const heading = element("div", "grouping-row", element("span", "grouping-number", `${i + 1}`), named(group, warning, i > 0 && i < nInOrder && joiner(i)), ...figures(group));
      const isLone = members.length === 1 && i >= nInOrder; // and so says all that its group would
      if (isLone && warning) members[0].querySelector("small").append(warning);
      const item = element("li", isLone ? "grouping-lone" : "", !isLone && heading, members.length && element("ul", "", ...members));
      item.dataset.group = i;
      return item;
    });
    const spare = element("li", "grouping-spare", "Drag here for a new group");
    spare.dataset.group = NEW_GROUP;
    list.replaceChildren(...items, ...(loose.length ? [spare] : []));
    if (focused) (list.querySelector(`[data-code="${focused.code}"]`) ?? this.part("add")).focus();
  }

  /** Its options are made on first use, since a predictor may have a thousand categories and groups. */
  #chooser(bin) {
    const choice = element("select", "", new Option(bin.group + 1, bin.group));
    choice.ariaLabel = `Group of ${bin.label}`;
    choice.dataset.code = bin.code;
    const fill = () => {
      if (choice.length > 1) return;
      choice.replaceChildren(...this.view.groups.map((_, i) => new Option(i + 1, i, false, i === bin.group)), new Option("New", NEW_GROUP));
    };
    if (this.view.groups.length <= 20) fill();
    for (const name of ["focus", "pointerdown"]) choice.addEventListener(name, fill);
    return choice;
  }

  #listenForDrags(list) {
    const mark = (item) => { for (const each of list.children) each.classList.toggle("grouping-target", each === item); };
    list.addEventListener("dragstart", (event) => {
      this.#carried = event.target.dataset?.carries ?? null;
      event.dataTransfer.setData("text/plain", "");
    });
    list.addEventListener("dragover", (event) => {
      if (this.#carried === null) return;
      event.preventDefault();
      mark(event.target.closest("[data-group]"));
    });
    list.addEventListener("drop", (event) => {
      event.preventDefault();
      const item = event.target.closest("[data-group]");
      if (item && this.#carried !== null) this.#regroup(Number(this.#carried), item.dataset.group);
    });
    list.addEventListener("dragend", () => {
      this.#carried = null;
      mark(null);
    });
  }
}

function bar(name, share) {
  const made = element("i", name);
  made.style.width = `${100 * share}%`;
  return made;
}

function joiner(group) {
  const button = element("button", "grouping-join", `Join ${group}`);
  Object.assign(button, { type: "button", ariaLabel: `Join group ${group + 1} to group ${group}` }).dataset.join = group;
  return button;
}
