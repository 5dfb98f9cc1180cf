// Keeps the run form in step with its target, and hides what does not apply.

import { addCost, readCosts, writeCosts } from "./costs.js";
import { followMethod, readShares, settingsOfMethod, writeShares } from "./methods.js";

const form = document.querySelector("#run");
const boxes = [...form.querySelectorAll("[name=predictors]")];
const filter = form.querySelector("[data-filter]");

const valueOf = (name) => form.elements[name]?.value ?? "";

function update() {
  const text = filter.value.trim().toLowerCase();
  const taken = ["target", "frequency", "weight"].map(valueOf);
  for (const box of boxes) {
    const words = `${box.value} ${box.dataset.title ?? ""}`.toLowerCase();
    box.parentElement.hidden = taken.includes(box.value) || !words.includes(text);
  }
  const offered = boxes.filter((box) => !taken.includes(box.value));
  const chosen = offered.filter((box) => box.checked);
  form.querySelector("[data-chosen]").textContent = `${chosen.length} of ${offered.length} chosen.`;

  const where = valueOf("where").trim();
  form.querySelector("[data-rows]").textContent = where ? `Where ${where.slice(0, 120)}${where.length > 120 ? "…" : ""}` : "All of them";

  const advise = form.elements.advise.checked;
  const sampled = advise || valueOf("rate");
  followMethod();
  const has = settingsOfMethod();
  const hasClasses = valueOf("target_level") !== "scale";
  const prunes = form.elements.prune.checked;
  const applies = {
    ...has,
    impurity: has.impurity && hasClasses,
    priors: has.priors && hasClasses,
    complexity: has.complexity && prunes,
    prune_se: has.prune_se && prunes && !valueOf("complexity"),
    confidence: has.confidence && prunes,
    rate: !advise,
    full: sampled,
    design: sampled && !advise,
    seed: sampled || ["holdout", "folds"].includes(valueOf("validation")),
    statistic: has.statistic && ["", "nominal"].includes(valueOf("target_level")),
    holdout: valueOf("validation") === "holdout",
    folds: valueOf("validation") === "folds",
    holdout_where: valueOf("validation") === "holdout_where",
  };
  for (const [name, shown] of Object.entries(applies)) {
    const field = form.querySelector(`[data-field=${name}]`);
    field.hidden = !shown && !field.querySelector(".errorlist");
    // The server refuses these where they make no sense, so hidden ones are not sent.
    if (["priors", "complexity"].includes(name)) form.elements[name].disabled = field.hidden;
  }
  form.querySelector("#priors").hidden = !applies.priors || valueOf("priors") !== "by-class";
}

// By target: its level, class of interest, costs and priors, as they were last chosen or typed.
let chosen = new Map();
let drawnFor = form.elements.target_level ? form.querySelector("[name=target] [selected]")?.value : "";
// Once the user has gone to correct columns, the form takes them as they then are.
let followsColumns = false;
let lookUp;
// Read now, as restoring the other fields may fire events that overwrite it.
const left = performance.getEntriesByType("navigation")[0]?.type === "back_forward" ? history.state : null;

/** Going back restores only the fields that came with the page, so the fetched ones are kept in its history. */
function remember() {
  const before = chosen.get(drawnFor);
  if (drawnFor) chosen.set(drawnFor, { level: valueOf("target_level"), shares: readShares(before?.shares), ...readCosts(before) });
  history.replaceState({ chosen, asNow: form.elements.columns_as_now?.checked }, "");
}

async function followTarget(asNow = followsColumns || form.elements.columns_as_now?.checked) {
  lookUp?.abort();
  lookUp = new AbortController();
  const target = valueOf("target");
  if (target !== drawnFor) {
    // A run started before the answer comes must not take the last target's level or costs.
    drawnFor = "";
    for (const part of form.querySelectorAll("#target-level, #costs, #priors")) {
      part.replaceChildren();
      delete part.dataset.follows;
    }
  }
  const query = new URLSearchParams({ target, target_level: chosen.get(target)?.level ?? "" });
  if (asNow) query.set("columns_as_now", "on");
  const warning = form.querySelector("[data-unreachable]");
  try {
    const response = await fetch(`?${query}`, { signal: lookUp.signal, redirect: "error" });
    if (!response.ok) throw new Error(response.statusText);
    const parts = new DOMParser().parseFromString(await response.text(), "text/html");
    const hadFocus = document.activeElement.id;
    for (const part of parts.querySelectorAll("[data-follows]")) {
      const old = document.getElementById(part.id);
      if (old.dataset.follows !== part.dataset.follows) old.replaceWith(part);
    }
    drawnFor = target;
    if (chosen.has(target)) writeCosts(chosen.get(target));
    writeShares(chosen.get(target)?.shares);
    if (form.elements.columns_as_now) form.elements.columns_as_now.checked = Boolean(asNow);
    document.getElementById(hadFocus)?.focus();
    warning.hidden = true;
    update();
    remember();
  } catch (error) {
    warning.hidden = error.name === "AbortError";
  }
}

async function restore(state) {
  ({ chosen } = state);
  form.inert = true;
  await followTarget(state.asNow);
  form.inert = false;
}

form.addEventListener("change", ({ target }) => {
  if (target.name === "columns_as_now") followsColumns = false;
  if (!["target", "target_level", "columns_as_now"].includes(target.name)) return;
  remember();
  followTarget();
});
// Columns are corrected in another tab.
addEventListener("focus", () => (followsColumns || valueOf("target_level") === "ordinal") && followTarget());
form.addEventListener("click", ({ target }) => {
  if (target.matches("[data-add-cost]")) addCost().querySelector("select").focus();
  if (target.matches("[data-corrects]")) followsColumns = true;
});
for (const button of form.querySelectorAll("[data-check]")) {
  button.addEventListener("click", () => {
    for (const box of boxes) if (!box.parentElement.hidden) box.checked = button.dataset.check === "all";
    update();
  });
}
filter.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
form.addEventListener("input", update);
form.addEventListener("tried", update);
form.addEventListener("input", ({ target }) => target.closest("[data-follows]") && remember());
addEventListener("pageshow", ({ persisted }) => {
  update();
  if (persisted) return;
  if (left?.chosen) return restore(left);
  remember();
  // The browser can restore a target that the page was not drawn for.
  if (valueOf("target") !== drawnFor) followTarget();
});
update();
