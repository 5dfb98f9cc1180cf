// Saves segments' names as they are typed, since Back and Reload leave a field without a change event.

import { element } from "./elements.js";
import { post } from "./requests.js";

// Both by the node's address. A name stays unsaved, and is warned of, until the server has it.
const waiting = new Map();
const unsaved = new Map();
let sending = Promise.resolve();

const warning = element("div", "notice error unsaved-names");
const retry = element("button", "button small", "Try again");
Object.assign(warning, { role: "alert", hidden: true });
document.querySelector("main").append(warning);

function warn() {
  const lines = [...unsaved.values()].map(({ name, reason }) => (
    element("p", "", `${name ? `The name “${name}”` : "Clearing a name"} was not saved. ${reason}`)
  ));
  warning.replaceChildren(...lines, retry);
  warning.hidden = !lines.length;
}

async function send(url) {
  if (!waiting.has(url)) return;
  const entry = waiting.get(url);
  const { input, name, token, done } = entry;
  waiting.delete(url);
  try {
    const saved = await post(url, new URLSearchParams({ name, [token.name]: token.value }));
    input.classList.toggle("name-saved", !waiting.has(url));
    unsaved.delete(url);
    done?.(saved.name);
  } catch (error) {
    unsaved.set(url, { ...entry, reason: error.message });
  }
  warn();
}

/** One request goes at a time, so that an earlier name cannot overtake a later one. */
function queue(url, entry) {
  waiting.set(url, entry);
  sending = sending.then(() => send(url));
}

export function saveName(input, { url, token, done }) {
  input.classList.remove("name-saved");
  queue(url, { input, name: input.value, token, done });
}

/** Tries the unsaved names again, and tells whether all are now saved. */
export async function saveAllNames() {
  await sending;
  for (const [url, entry] of unsaved) if (!waiting.has(url)) queue(url, entry);
  await sending;
  return !unsaved.size;
}

export const unsavedName = (url) => unsaved.get(url)?.name;

retry.addEventListener("click", saveAllNames);
addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());
addEventListener("pagehide", () => [...waiting.keys()].forEach(send));
