// The small parts that conditions and formulas are clicked together from. Each edits one key of an object.

/** Strings among the children become text, never markup. */
export function make(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export const line = (...children) => make("div", { className: "builder-line" }, ...children);
export const words = (text) => make("span", { className: "muted" }, text);

export class Controls {
  /** `changed(redraw)` hears of each edit. `valuesOf(name)` promises a column's values, with their counts. */
  constructor(columns, valuesOf, changed) {
    Object.assign(this, { columns, valuesOf, changed });
  }

  column(name) {
    return this.columns.find((column) => column.name === name);
  }

  /** `choices` are pairs of a value and its words. */
  select(label, owner, key, choices, then = () => {}) {
    const select = make("select", { ariaLabel: label }, ...choices.map(([value, text]) => new Option(text, value)));
    select.value = owner[key] ?? choices[0][0];
    select.onchange = () => {
      owner[key] = select.value;
      then();
      this.changed(true);
    };
    return select;
  }

  columnSelect(label, owner, key, suits = () => true, { none = "Choose a column", then } = {}) {
    const offered = this.columns.filter((column) => suits(column) || column.name === owner[key]);
    const choices = offered.map(({ name, title }) => [name, title && title !== name ? `${name}: ${title.slice(0, 40)}` : name]);
    return this.select(label, owner, key, [["", offered.length ? none : "No column suits"], ...choices], then);
  }

  input(label, owner, key, placeholder = "") {
    const input = make("input", { ariaLabel: label, value: owner[key] ?? "", placeholder, autocomplete: "off" });
    input.oninput = () => {
      owner[key] = input.value;
      this.changed(false);
    };
    return input;
  }

  button(text, label, act) {
    const onclick = () => {
      act();
      this.changed(true);
    };
    return make("button", { type: "button", className: "button quiet small", ariaLabel: label, onclick }, text);
  }

  /** A list that fills once the column's values have come. */
  values(className, name, itemsOf) {
    const list = make("div", { className, role: "group", ariaLabel: `Values of ${name}` });
    this.valuesOf(name).then(
      (values) => list.append(...itemsOf(values)),
      () => list.append(words("The values could not be looked up.")),
    );
    return list;
  }
}

export function counted({ words: text, count }) {
  return make("span", {}, `${text} `, make("small", { className: "muted" }, count && `(${count})`));
}
