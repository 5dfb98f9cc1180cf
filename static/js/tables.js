// Filters a connection's tables, and keeps the chosen one in view.

const list = document.querySelector(".tables ul");
const chosen = list?.querySelector("[aria-current]");
if (chosen) list.scrollTop = chosen.offsetTop - list.clientHeight / 2;

document.querySelector("[data-filter]")?.addEventListener("input", ({ target }) => {
  const wanted = target.value.trim().toLowerCase();
  for (const item of list.children) item.hidden = !item.textContent.toLowerCase().includes(wanted);
});
