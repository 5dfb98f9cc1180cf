// The run form's method. Without this script, trees/forms/methods.py does the same once the form is sent.

const methods = JSON.parse(document.getElementById("methods").textContent);
const { elements } = document.querySelector("#run");
const shares = () => [...document.querySelectorAll("[name=shares-share]")].map((input) => [input.previousElementSibling.value, input]);

/** Whether the method has each of the settings that only some have. */
export const settingsOfMethod = () => methods[elements.method.value].has;

/** What is still at the last method's default takes this one's. */
export function followMethod() {
  const [before, after] = [elements.defaults_of, elements.method].map(({ value }) => methods[value]?.defaults);
  if (!before || before === after) return;
  for (const [name, value] of Object.entries(after)) {
    const field = elements[name];
    if (field.type === "checkbox") {
      if (field.checked === before[name]) field.checked = value;
    } else {
      if (field.value.trim() === String(before[name])) field.value = value;
      field.placeholder = value;
    }
  }
  elements.complexity.value = ""; // it suited the other method's tree
  elements.defaults_of.value = elements.method.value;
}

export const readShares = (before = new Map()) => new Map([...before, ...shares().map(([label, input]) => [label, input.value])]);

export function writeShares(typed) {
  for (const [label, input] of shares()) input.value = typed?.get(label) ?? input.value;
}
