// A new column: its kind, and what each kind asks for.

import { conditionParts } from "./conditions.js";
import { counted, line, make, words } from "./controls.js";

const KINDS = [
  ["arithmetic", "A ratio, difference, sum or product"],
  ["between", "The time between two dates"],
  ["part", "A part of a date, such as its month"],
  ["bands", "Bands of a number or a date"],
  ["groups", "Categories grouped by hand"],
  ["cases", "A value for each of several cases"],
];
const SIGNS = [["/", "divided by"], ["-", "minus"], ["+", "plus"], ["*", "times"]];
const UNITS = [["day", "Days"], ["month", "Whole months"], ["year", "Whole years"]];
const PARTS = [["MONTH", "Month"], ["QUARTER", "Quarter"], ["YEAR", "Year"], ["ISODOW", "Weekday, from 1 for Monday"], ["DAY", "Day of the month"], ["HOUR", "Hour"]];

const isNumber = ({ kind }) => kind === "number";
const isDate = ({ kind }) => kind === "date";
const newWay = () => ({ join: "AND", tests: [], then: "" });

export function formulaParts(controls, formula) {
  const kind = controls.select("Kind of column", formula, "kind", KINDS, () => Object.assign(formula, { column: "", other: "", fixed: "", rest: "" }));
  return [line(kind), ...BY_KIND[formula.kind](controls, formula)];
}

function second(controls, formula, suits, none, example) {
  return [controls.columnSelect("Second column", formula, "other", suits, { none }), !formula.other && controls.input(none, formula, "fixed", example)];
}

const BY_KIND = {
  arithmetic: (controls, formula) => [
    line(controls.columnSelect("Column", formula, "column", isNumber), controls.select("Operation", formula, "sign", SIGNS), ...second(controls, formula, isNumber, "A number", "12")),
  ],
  between: (controls, formula) => [
    line(controls.select("Unit", formula, "unit", UNITS), words("from"), controls.columnSelect("Column", formula, "column", isDate), words("to"), ...second(controls, formula, isDate, "A date", "YYYY-MM-DD")),
  ],
  part: (controls, formula) => [line(controls.select("Part", formula, "part", PARTS), words("of"), controls.columnSelect("Column", formula, "column", isDate))],
  bands(controls, formula) {
    const column = controls.column(formula.column);
    const cuts = controls.input("Cut points", formula, "cuts", column?.kind === "date" ? "YYYY-MM-DD, YYYY-MM-DD" : "30, 45, 60");
    cuts.className = "long";
    return [line(controls.columnSelect("Column", formula, "column", ({ kind }) => kind !== "text"), words("cut after"), cuts, column && words(`It runs from ${column.example}.`))];
  },
  groups(controls, formula) {
    const then = () => (formula.groups = []);
    const chooser = line(controls.columnSelect("Column", formula, "column", (column) => column.isListed || column.kind === "text", { then }));
    if (!formula.column) return [chooser];
    return [chooser, ...groupParts(controls, formula), line(words("All other values"), controls.input("Group of all other values", formula, "rest", "stay as they are"))];
  },
  cases(controls, formula) {
    if (!formula.ways?.length) formula.ways = [newWay()];
    const ways = formula.ways.map((way, i) => {
      const remove = formula.ways.length > 1 && controls.button("Remove the case", `Remove case ${i + 1}`, () => formula.ways.splice(i, 1));
      const value = line(words("the value is"), controls.input(`Value of case ${i + 1}`, way, "then"), remove);
      return make("div", { className: "builder-case" }, words(i ? "Or else, where" : "Where"), ...conditionParts(controls, way), value);
    });
    const add = controls.button("+ Add a case", "Add a case", () => formula.ways.push(newWay()));
    return [...ways, line(words("In all other rows, even with missing values"), controls.input("Value of all other rows", formula, "rest", "missing"), add)];
  },
};

/** Values are ticked and given a group together, or each has its group typed. */
function groupParts(controls, formula) {
  const ticked = new Set();
  const pairOf = (value) => formula.groups.find(([each]) => each === value) ?? formula.groups[formula.groups.push([value, ""]) - 1];
  const list = controls.values("builder-groups", formula.column, (values) => {
    const present = values.filter(({ value }) => value !== null);
    const strays = formula.groups.filter(([value]) => !present.some((each) => each.value === value));
    return [...present, ...strays.map(([value]) => ({ value, words: value, count: "" }))].map((each) => {
      const box = make("input", { type: "checkbox", onchange: () => ticked[box.checked ? "add" : "delete"](each.value) });
      return make("div", {}, make("label", { className: "check" }, box, counted(each)), controls.input(`Group of ${each.words}`, pairOf(each.value), 1, "Its group"));
    });
  });
  const name = make("input", { ariaLabel: "Name of the group", placeholder: "Name of the group", autocomplete: "off" });
  const join = controls.button("Group the ticked values", "Group the ticked values", () => {
    for (const value of ticked) pairOf(value)[1] = name.value.trim() || [...ticked].join(" or ").slice(0, 60);
  });
  join.classList.remove("quiet");
  name.onkeydown = (event) => event.key === "Enter" && !event.isComposing && join.click();
  return [list, line(name, join)];
}
