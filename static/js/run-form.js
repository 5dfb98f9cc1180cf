// Keeps the list of predictors in step with the target and the filter.

const form = document.querySelector("#run");
const boxes = [...form.querySelectorAll("[name=predictors]")];
const filter = form.querySelector("[data-filter]");

function update() {
  const text = filter.value.trim().toLowerCase();
  for (const box of boxes) {
    box.parentElement.hidden = box.value === form.elements.target.value || !box.value.toLowerCase().includes(text);
  }
  const offered = boxes.filter((box) => box.value !== form.elements.target.value);
  const chosen = offered.filter((box) => box.checked);
  form.querySelector("[data-chosen]").textContent = `${chosen.length} of ${offered.length} chosen.`;
  form.elements.full.disabled = !form.elements.rate.value;
}

for (const button of form.querySelectorAll("[data-check]")) {
  button.addEventListener("click", () => {
    for (const box of boxes) if (!box.parentElement.hidden) box.checked = button.dataset.check === "all";
    update();
  });
}
filter.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
form.addEventListener("input", update);
addEventListener("pageshow", update);
update();
