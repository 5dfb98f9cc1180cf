// A condition: lines of a column, a test and its values.

import { counted, line, make, words } from "./controls.js";

const PRESENCE = [["missing", "is missing"], ["present", "is not missing"]];
const LISTS = [["is", "is"], ["is not", "is not"]];
const ORDER = {
  number: [[">=", "is at least"], [">", "is above"], ["<=", "is at most"], ["<", "is below"], ["between", "is between"]],
  date: [[">=", "is on or after"], [">", "is after"], ["<=", "is on or before"], ["<", "is before"], ["between", "is between"]],
};

export const newTest = () => ({ column: "", test: "is", values: [] });

export function conditionParts(controls, condition) {
  if (!condition.tests.length) condition.tests.push(newTest());
  const lines = condition.tests.map((test, i) => {
    const join = i === 1 ? controls.select("And or or", condition, "join", [["AND", "and"], ["OR", "or"]]) : i && words(condition.join === "OR" ? "or" : "and");
    const remove = (test.column || condition.tests.length > 1) && controls.button("Remove", `Remove condition ${i + 1}`, () => condition.tests.splice(i, 1));
    const [inLine, below] = testParts(controls, test);
    return make("div", {}, line(join, ...inLine, remove), below);
  });
  const isBegun = condition.tests.at(-1).column;
  return [...lines, isBegun && line(controls.button("+ Add a condition", "Add a condition", () => condition.tests.push(newTest())))];
}

function testParts(controls, test) {
  const then = () => Object.assign(test, { test: controls.column(test.column)?.isScale ? ">=" : "is", values: [] });
  const chooser = controls.columnSelect("Column", test, "column", undefined, { then });
  const column = controls.column(test.column);
  if (!column) return [[chooser]];
  const isTicked = () => column.isListed && !column.isScale && ["is", "is not"].includes(test.test);
  const wasTicked = isTicked();
  const tests = [...LISTS, ...(ORDER[column.kind] ?? []), ...PRESENCE];
  const parts = [chooser, controls.select("Test", test, "test", tests, () => {
    test.values = wasTicked === isTicked() ? test.values.slice(0, wasTicked ? undefined : 1) : [];
  })];
  if (PRESENCE.some(([key]) => key === test.test)) return [parts];
  if (wasTicked) return [parts, ticks(controls, test)];
  // A list of several, which only typing makes here, keeps a box for each.
  const nBoxes = test.test === "between" ? 2 : Math.max(1, test.values.filter((value) => value !== null).length);
  for (let i = 0; i < nBoxes; i++) {
    test.values[i] ??= "";
    if (i) parts.push(words(test.test === "between" ? "and" : "or"));
    parts.push(controls.input(i ? "Second value" : "Value", test.values, i, column.example));
  }
  return [parts];
}

function ticks(controls, test) {
  return controls.values("builder-ticks", test.column, (values) => {
    const strays = test.values.filter((value) => !values.some((each) => each.value === value));
    return [...values, ...strays.map((value) => ({ value, words: value ?? "(missing)", count: "" }))].map((each) => {
      const box = make("input", { type: "checkbox", checked: test.values.includes(each.value) });
      box.onchange = () => {
        test.values = box.checked ? [...test.values, each.value] : test.values.filter((value) => value !== each.value);
        controls.changed(false);
      };
      return make("label", { className: "check" }, box, counted(each));
    });
  });
}
