// Tests and saves a connection without leaving the page, so that a typed password need never come back.

const form = document.querySelector("#connection");
const outcome = form.querySelector("[data-outcome]");
const { engine, port } = form.elements;

function followEngine() {
  const kind = engine.value === "spark" ? "cluster" : "server";
  for (const part of form.querySelectorAll("[data-for]")) part.hidden = part.dataset.for !== kind;
  port.placeholder = JSON.parse(port.dataset.defaults)[engine.value] ?? "";
}

function say(text, tone) {
  outcome.textContent = text;
  outcome.className = `notice ${tone}`;
  outcome.hidden = !text;
}

function enable(isOn) {
  for (const button of form.querySelectorAll("button")) button.disabled = !isOn;
}

function mark(errors) {
  for (const field of form.querySelectorAll("[data-field]")) {
    const input = form.elements[field.dataset.field];
    const messages = errors[field.dataset.field];
    field.querySelector(".errorlist")?.remove();
    input.ariaInvalid = messages ? "true" : null;
    if (!messages) continue;
    const note = Object.assign(document.createElement("p"), { className: "errorlist", textContent: messages.join(" ") });
    field.insertBefore(note, field.querySelector(".help"));
  }
  form.querySelector("[aria-invalid]")?.focus();
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const body = new FormData(form, event.submitter);
  say(body.has("test") ? "Connecting…" : "", "neutral");
  enable(false);
  try {
    const { url, message, errors } = await (await fetch(location.href, { method: "POST", body })).json();
    if (url) return location.assign(url); // the buttons stay off, or another click would save it twice
    mark(errors ?? {});
    if (errors) say(errors.__all__?.join(" ") ?? "Please correct what is marked above.", "error");
    else say(message, "success");
  } catch {
    say("chaidweb did not answer, or you are no longer signed in. Reload the page.", "error");
  }
  enable(true);
});

form.addEventListener("input", () => outcome.classList.contains("success") && say("", ""));
addEventListener("pageshow", () => enable(true));
engine.addEventListener("change", followEngine);
followEngine();
