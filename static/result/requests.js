// Asking the server, with every failure as an Error that can be shown.

export async function ask(url, options) {
  const response = await fetch(url, options).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("The server does not answer. Try again.");
  });
  if (response.status === 400) throw new Error((await response.json()).error);
  if (response.redirected || !response.ok) throw new Error("That did not work. Reload the page and try again.");
  return response;
}

export async function post(url, body, options) {
  return (await ask(url, { method: "POST", body, keepalive: true, ...options })).json();
}
