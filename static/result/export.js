// The Export tab: the PNG, documents without statistics, and SQL that follows its dialect and table.

// A larger canvas is blank in some browsers. Phones allow less again, and then give no image.
const MOST_SIDE = 16384;
const MOST_PIXELS = 64e6;
const SHARPNESS = 2;
const LEAST_LEGIBLE = 0.6;
const TOO_LARGE = "This tree is too large to read as a PNG. Take the SVG or the slides.";

const [hide, png, pngNote, rules, copy, sql] = ["hide", "png", "png-note", "rules", "copy", "sql"].map((name) =>
  document.getElementById(`export-${name}`),
);

function asChosen(address) {
  const url = new URL(address, location.href);
  if (hide.checked) url.searchParams.set(hide.name, hide.value);
  else url.searchParams.delete(hide.name);
  return url.pathname + url.search;
}

function followChoice() {
  for (const link of document.querySelectorAll("#export-documents a")) link.href = asChosen(link.href);
}

hide.addEventListener("change", followChoice);
addEventListener("pageshow", followChoice); // Back restores the tick, and not the links

async function rasterize(url) {
  const response = await fetch(url);
  if (response.redirected && response.url.includes("/exports/")) throw new Error(TOO_LARGE);
  if (!response.ok) throw new Error("The drawing could not be fetched.");
  const image = new Image();
  image.src = URL.createObjectURL(await response.blob());
  try {
    await image.decode();
    const { naturalWidth: width, naturalHeight: height } = image;
    const scale = Math.min(SHARPNESS, MOST_SIDE / Math.max(width, height), Math.sqrt(MOST_PIXELS / (width * height)));
    const canvas = Object.assign(document.createElement("canvas"), { width: width * scale, height: height * scale });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    const blob = scale >= LEAST_LEGIBLE && (await new Promise((resolve) => canvas.toBlob(resolve)));
    if (!blob) throw new Error(TOO_LARGE);
    return blob;
  } finally {
    URL.revokeObjectURL(image.src);
  }
}

png.addEventListener("click", async () => {
  png.disabled = true;
  try {
    const href = URL.createObjectURL(await rasterize(asChosen(png.dataset.svg)));
    Object.assign(document.createElement("a"), { href, download: png.dataset.name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    pngNote.textContent = error.message;
    pngNote.className = "errorlist";
  } finally {
    png.disabled = false;
  }
});

let latest = 0;
sql.form.addEventListener("input", async () => {
  if ("long" in rules.dataset) return;
  const turn = ++latest;
  copy.disabled = true;
  const query = new URLSearchParams(new FormData(sql.form));
  const response = await fetch(`${sql.formAction}?${query}`).catch(() => null);
  const text = response && !response.redirected && response.status <= 400 ? await response.text() : null;
  if (turn !== latest) return;
  rules.textContent = text ?? "The SQL could not be fetched. Reload the page.";
  copy.disabled = !(text && response.ok);
  copy.textContent = "Copy";
  history.replaceState(null, "", `?${query}`);
});

copy.addEventListener("click", async () => {
  try {
    await navigator.clipboard.writeText(rules.textContent);
    copy.textContent = "Copied";
  } catch {
    // There is no clipboard on a page served without HTTPS.
    getSelection().selectAllChildren(rules);
    copy.textContent = "Selected: copy it with the keyboard";
  }
});
