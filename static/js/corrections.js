// Offers to save the preview's corrections once there are any, and warns before they are lost.

const form = document.querySelector("#columns");
const bar = form.querySelector(".save-bar");
const warn = (event) => event.preventDefault();
let wasSent = false;

function markUnsaved() {
  bar.hidden = false;
  addEventListener("beforeunload", warn);
}

if (!bar.hidden) markUnsaved();
form.addEventListener("input", markUnsaved);
form.addEventListener("submit", () => {
  wasSent = true;
  removeEventListener("beforeunload", warn);
});
// A page that the browser brings back from its memory knows nothing of what was saved since.
addEventListener("pageshow", ({ persisted }) => persisted && (wasSent || bar.hidden) && location.replace(location.href));

// Words have no order of their own, so making them ordinal leads on to setting one.
form.addEventListener("change", ({ target }) => {
  const button = target.matches("select") && target.closest("tr").querySelector("[data-unordered]");
  if (!button) return;
  const isOrdinal = button.classList.toggle("primary", target.value === "ordinal");
  button.firstElementChild.textContent = isOrdinal ? "Set order" : "Edit";
});

// Enter would otherwise press the form's first button, which leads on to the run form.
form.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing || !event.target.matches("input")) return;
  event.preventDefault();
  form.requestSubmit();
});
