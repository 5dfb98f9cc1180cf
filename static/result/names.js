// Saves segments' names as they are typed, since Back and Reload leave a field without a change event.

import { post } from "./requests.js";

const waiting = new Map();
let sending = Promise.resolve();

async function send(input) {
  if (!waiting.has(input)) return;
  const { url, token, done, failed } = waiting.get(input);
  waiting.delete(input);
  try {
    const { name } = await post(url, new URLSearchParams({ name: input.value, [token.name]: token.value }));
    input.classList.toggle("name-saved", !waiting.has(input));
    done(name);
  } catch (error) {
    failed(`The name was not saved. ${error.message}`);
  }
}

/** One request goes at a time, so that an earlier name cannot overtake a later one. */
export function saveName(input, how) {
  input.classList.remove("name-saved");
  waiting.set(input, how);
  sending = sending.then(() => send(input));
  return sending;
}

addEventListener("pagehide", () => [...waiting.keys()].forEach(send));
