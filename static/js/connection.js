// Tests and saves a connection without leaving the page, so that a typed password need never come back.

const form = document.querySelector("#connection");
const outcome = form.querySelector("[data-outcome]");
const { engine, port } = form.elements;

function followEngine() {
  const kind = engine.value === "spark" ? "cluster" : "server";
  for (const part of form.querySelectorAll("[data-for]")) part.hidden = part.dataset.for !== kind;
  port.placeholder = JSON.parse(port.dataset.usual)[engine.value] ?? "";
}

function say(text, tone) {
  outcome.textContent = text;
  outcome.className = `notice ${tone}`;
  outcome.hidden = !text;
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
  const buttons = form.querySelectorAll("button");
  say(body.has("test") ? "Connecting…" : "", "neutral");
  for (const button of buttons) button.disabled = true;
  try {
    const { url, message, errors } = await (await fetch(location.href, { method: "POST", body })).json();
    if (url) return location.assign(url);
    mark(errors ?? {});
    if (errors) say(errors.__all__?.join(" ") ?? "Please correct what is marked above.", "error");
    else say(message, "success");
  } catch {
    say("chaidweb did not answer, or you are no longer signed in. Reload the page.", "error");
  } finally {
    for (const button of buttons) button.disabled = false;
  }
});

form.addEventListener("input", () => outcome.classList.contains("success") && say("", ""));
engine.addEventListener("change", followEngine);
followEngine();
