// Sends the class of interest as soon as it is chosen.

const choice = document.getElementById("class-of-interest");
// Arrow keys and typing pass through other classes on their way, so they are given time to arrive.
const KEYBOARD_PAUSE = 900;
let pause = 0;
let timer;

choice.addEventListener("keydown", () => { pause = KEYBOARD_PAUSE; });
choice.addEventListener("pointerdown", () => { pause = 0; });
choice.addEventListener("change", () => {
  clearTimeout(timer);
  timer = setTimeout(() => choice.form.requestSubmit(), pause);
});
