// Sends the chosen or dropped file, with progress, and opens the page that the server names.

const form = document.querySelector("#upload");
const input = form.elements.file;
const sending = form.querySelector("[data-sending]");
const problem = form.querySelector("[role=alert]");

function show({ busy = false, error = "" }) {
  input.disabled = busy;
  input.value = "";
  sending.hidden = !busy;
  problem.hidden = !error;
  problem.textContent = error;
}

function upload(file) {
  if (!file || input.disabled) return;
  if (file.size > Number(form.dataset.maxBytes)) return show({ error: form.dataset.tooLarge });

  const body = new FormData(form);
  body.set("file", file);
  const bar = sending.querySelector("progress");
  bar.value = 0;
  sending.querySelector("p").textContent = `Uploading ${file.name}`;
  show({ busy: true });

  // Unlike fetch, this reports how much has been sent.
  const request = new XMLHttpRequest();
  request.open("POST", form.action);
  request.responseType = "json";
  request.upload.onprogress = (event) => (bar.value = event.loaded / event.total);
  request.onload = () => {
    if (request.response?.url) return location.assign(request.response.url);
    show({ error: request.response?.error ?? "The server did not take the file. Reload the page and try again." });
  };
  request.onerror = () => show({ error: "The upload broke off. Is this a file, and is the server still running?" });
  request.onabort = () => show({});
  sending.querySelector("button").onclick = () => request.abort();
  request.send(body);
}

input.addEventListener("change", () => upload(input.files[0]));
addEventListener("pageshow", (event) => event.persisted && show({}));

// The whole window takes a drop: one that missed the box would make the browser open the file.
addEventListener("dragover", (event) => {
  event.preventDefault();
  form.classList.add("over");
});
addEventListener("dragleave", () => form.classList.remove("over"));
addEventListener("drop", (event) => {
  event.preventDefault();
  form.classList.remove("over");
  const { files } = event.dataTransfer;
  if (files.length > 1 && !input.disabled) show({ error: "Drop one file at a time." });
  else upload(files[0]);
});
