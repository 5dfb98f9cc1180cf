// Sorts the table of segments, and saves their names.

import "./charts.js";
import { saveName } from "./names.js";

const table = document.querySelector(".segments table");
const headings = [...table.tHead.rows[0].cells];
const words = new Intl.Collator("en", { numeric: true });
const text = (cell) => cell.querySelector("input")?.value ?? cell.textContent;

for (const heading of headings) {
  const isWords = heading.classList.contains("cell-words");
  const compare = (a, b) => (isWords ? words.compare(text(a), text(b)) : a.dataset.value - b.dataset.value);
  heading.addEventListener("click", () => {
    const rises = heading.ariaSort ? heading.ariaSort === "descending" : isWords;
    for (const each of headings) each.ariaSort = null;
    heading.ariaSort = rises ? "ascending" : "descending";
    const cells = [...table.tBodies[0].rows].map((row) => row.cells[heading.cellIndex]);
    // Segments without a name come last either way.
    cells.sort((a, b) => !text(a) - !text(b) || (rises ? compare(a, b) : compare(b, a)));
    table.tBodies[0].append(...cells.map((cell) => cell.parentElement));
  });
}
headings.at(-2).ariaSort = "descending";

table.addEventListener("input", ({ target }) => saveName(target, {
  url: target.dataset.url,
  token: document.querySelector(".assessment [name=csrfmiddlewaretoken]"),
}));
