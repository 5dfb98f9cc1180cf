// The run form's costs and class of interest. They are kept by class, so they outlast any new drawing of them.

const section = () => document.querySelector("#costs");
const partsOf = (row) => ["actual", "predicted", "cost"].map((part) => row.querySelector(`[name=costs-${part}]`));
/** The cells of the grid, or the rows of the list. */
const places = () => [...section().querySelectorAll("[name=costs-cost]")].map((cost) => cost.closest(isList() ? "tr" : "td"));
const isList = () => Boolean(section().querySelector("[data-add-cost]"));
const classes = () => [...section().querySelector("[name=focus]")?.options ?? []].map(({ value }) => value);

export function addCost() {
  const rows = section().querySelector("tbody");
  const row = rows.appendChild(rows.lastElementChild.cloneNode(true));
  for (const control of partsOf(row)) control.value = "";
  return row;
}

/** What the page holds, and whatever `before` has for classes that it does not show now. */
export function readCosts(before = { focus: "", costs: [] }) {
  const shown = classes();
  const typed = places().map((place) => partsOf(place).map(({ value }) => value)).filter(([, , cost]) => cost);
  const aside = before.costs.filter(([actual, predicted]) => !(shown.includes(actual) && shown.includes(predicted)));
  const focus = shown.includes(before.focus) ? section().querySelector("[name=focus]").value : before.focus;
  return { focus, costs: [...typed, ...aside] };
}

export function writeCosts({ focus, costs }) {
  const shown = classes();
  if (!shown.length) return;
  section().querySelector("[name=focus]").value = shown.includes(focus) ? focus : "";
  const fitting = costs.filter(([actual, predicted]) => shown.includes(actual) && shown.includes(predicted));
  while (isList() && places().length < fitting.length) addCost();
  places().forEach((place, i) => {
    const [actual, predicted, cost] = partsOf(place);
    if (isList()) [actual.value, predicted.value, cost.value] = fitting[i] ?? ["", "", ""];
    else cost.value = fitting.find(([a, p]) => a === actual.value && p === predicted.value)?.[2] ?? "";
  });
}
