// Keeps the run form in step with its target, and hides what does not apply.

const form = document.querySelector("#run");
const boxes = [...form.querySelectorAll("[name=predictors]")];
const filter = form.querySelector("[data-filter]");

const valueOf = (name) => form.elements[name]?.value ?? "";

function update() {
  const text = filter.value.trim().toLowerCase();
  const taken = ["target", "frequency", "weight"].map(valueOf);
  for (const box of boxes) {
    box.parentElement.hidden = taken.includes(box.value) || !box.value.toLowerCase().includes(text);
  }
  const offered = boxes.filter((box) => !taken.includes(box.value));
  const chosen = offered.filter((box) => box.checked);
  form.querySelector("[data-chosen]").textContent = `${chosen.length} of ${offered.length} chosen.`;

  const advise = form.elements.advise.checked;
  const sampled = advise || valueOf("rate");
  const applies = {
    rate: !advise,
    full: sampled,
    design: sampled && !advise,
    seed: sampled || valueOf("validation"),
    statistic: ["", "nominal"].includes(valueOf("target_level")),
    holdout: valueOf("validation") === "holdout",
    folds: valueOf("validation") === "folds",
  };
  for (const [name, shown] of Object.entries(applies)) {
    const field = form.querySelector(`[data-field=${name}]`);
    field.hidden = !shown && !field.querySelector(".errorlist");
  }
}

let lookUp;

async function followTarget(changed, chosenLevel = valueOf("target_level")) {
  lookUp?.abort();
  lookUp = new AbortController();
  if (changed === "target") {
    // A run started before the answer comes must not take the last target's level.
    const level = form.querySelector("#target-level");
    level.replaceChildren();
    delete level.dataset.follows;
  }
  const query = new URLSearchParams({ target: valueOf("target") });
  if (changed === "target_level") query.set(changed, chosenLevel);
  if (form.elements.columns_as_now?.checked) query.set("columns_as_now", "on");
  const warning = form.querySelector("[data-unreachable]");
  try {
    const response = await fetch(`?${query}`, { signal: lookUp.signal, redirect: "error" });
    if (!response.ok) throw new Error(response.statusText);
    const parts = new DOMParser().parseFromString(await response.text(), "text/html");
    const hadFocus = document.activeElement.id;
    for (const part of parts.querySelectorAll("[data-follows]")) {
      const old = document.getElementById(part.id);
      // What was typed for the same classes stays.
      if (old.dataset.follows !== part.dataset.follows) old.replaceWith(part);
    }
    document.getElementById(hadFocus)?.focus();
    warning.hidden = true;
    update();
    remember();
  } catch (error) {
    warning.hidden = error.name === "AbortError";
  }
}

const costControls = () => [...form.querySelectorAll("#costs :is(select, input)")];

function addCost() {
  const rows = form.querySelector(".costs tbody");
  const row = rows.appendChild(rows.lastElementChild.cloneNode(true));
  for (const control of row.querySelectorAll("select, input")) control.value = "";
  return row;
}

/** Going back restores only the fields that came with the page, so the fetched ones are kept in its history. */
function remember() {
  history.replaceState({
    target: valueOf("target"),
    level: valueOf("target_level"),
    classes: form.querySelector("#costs").dataset.follows,
    costs: costControls().map((control) => control.value),
  }, "");
}

async function restore({ level, classes, costs }) {
  form.inert = true;
  await followTarget("target_level", level);
  form.inert = false;
  if (form.querySelector("#costs").dataset.follows !== classes) return;
  while (costControls().length < costs.length) addCost();
  costControls().forEach((control, i) => { control.value = costs[i] ?? ""; });
  remember();
}

form.addEventListener("change", ({ target }) => {
  if (["target", "target_level", "columns_as_now"].includes(target.name)) followTarget(target.name);
});
// The target's order is edited in another tab.
addEventListener("focus", () => valueOf("target_level") === "ordinal" && followTarget("target_level"));
form.addEventListener("click", ({ target }) => {
  if (target.matches("[data-add-cost]")) addCost().querySelector("select").focus();
});
for (const button of form.querySelectorAll("[data-check]")) {
  button.addEventListener("click", () => {
    for (const box of boxes) if (!box.parentElement.hidden) box.checked = button.dataset.check === "all";
    update();
  });
}
filter.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
form.addEventListener("input", update);
form.addEventListener("input", ({ target }) => target.closest("[data-follows]") && remember());
addEventListener("pageshow", ({ persisted }) => {
  update();
  if (persisted || !valueOf("target")) return;
  const cameBack = performance.getEntriesByType("navigation")[0]?.type === "back_forward";
  if (cameBack && history.state?.target === valueOf("target")) restore(history.state);
  // The browser can restore a target that the page was not drawn for.
  else if (!form.elements.target_level) followTarget("target");
});
update();
