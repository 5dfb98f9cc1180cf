// The second click of a double click sends nothing. It would repeat the work, or ask to delete what has gone.

const sent = new WeakSet();

addEventListener("submit", (event) => event.defaultPrevented || sent.add(event.target));
addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (event.detail > 1 && button?.type === "submit" && sent.has(button.form)) event.preventDefault();
});
