// Shows what applies to a column's level, and reorders its labels.

const form = document.querySelector("#column");
let dragged;

function update() {
  const { value, dataset } = form.elements.level;
  for (const part of form.querySelectorAll("[data-level]")) part.hidden = !part.dataset.level.includes(value || dataset.auto);
}

form.addEventListener("click", ({ target }) => {
  if ("remove" in target.dataset) target.closest("li").remove();
  if (!target.dataset.move) return;
  const row = target.closest("li");
  // The neighbour moves, so that the button keeps the focus.
  if (target.dataset.move === "up") row.previousElementSibling && row.after(row.previousElementSibling);
  else if (row.nextElementSibling) row.before(row.nextElementSibling);
  row.scrollIntoView({ block: "nearest" });
  const rows = [...row.parentElement.children];
  form.querySelector("[data-moved]").textContent = `Now ${rows.indexOf(row) + 1} of ${rows.length}.`;
});

form.addEventListener("dragstart", (event) => {
  if (!event.target.matches?.(".grip")) return;
  dragged = event.target.parentElement;
  event.dataTransfer.setData("application/x-label", "label");
  event.dataTransfer.effectAllowed = "move";
  dragged.classList.add("dragged");
});
for (const type of ["dragenter", "dragover"]) {
  form.addEventListener(type, (event) => {
    const row = dragged && event.target.closest(".order li");
    if (!row) return;
    event.preventDefault();
    if (row === dragged) return;
    if (row.compareDocumentPosition(dragged) & Node.DOCUMENT_POSITION_FOLLOWING) row.before(dragged);
    else row.after(dragged);
  });
}
form.addEventListener("dragend", () => {
  dragged?.classList.remove("dragged");
  dragged = null;
});

form.addEventListener("change", update);
addEventListener("pageshow", update);
update();
