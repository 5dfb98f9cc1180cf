// Follows a queued job, and reloads the page when it ends or has more to show.

const card = document.querySelector("[data-status-url]");
const stage = card.querySelector("[data-stage]");
const began = performance.now();

function say(text) {
  // A screen reader announces every change, even to the same words.
  if (stage.textContent !== text) stage.textContent = text;
}

async function poll() {
  try {
    const response = await fetch(card.dataset.statusUrl);
    if (response.redirected || response.status === 404) return location.reload();
    const status = await response.json();
    if (!response.ok) throw new Error(status.error);
    if (status.ended || (status.so_far ?? "") !== card.dataset.soFar) return location.reload();
    say(status.stage);
    card.querySelector("progress").value = status.share;
  } catch {
    say("The server or its database does not answer. The work is kept, and goes on when they are back.");
  }
  // Most jobs end within a second, so ask often at first and then ever less often.
  const waited = performance.now() - began;
  setTimeout(poll, Math.min(Math.max(waited / 10, 30), 500));
}

poll();
