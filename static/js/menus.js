// A menu is a <details>, so it opens without a script. This closes it as people expect.

const openMenus = () => document.querySelectorAll(".menu[open]");

addEventListener("click", ({ target }) => {
  for (const menu of openMenus()) menu.open = menu.contains(target) && !target.closest("a");
});
addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  for (const menu of openMenus()) {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
});
