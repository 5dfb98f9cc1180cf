/** An element with a class and children. Strings become text, never markup. */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

export function svgElement(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** One of the symbols in icons.html. */
export function icon(name) {
  return svgElement("svg", { class: "result-icon", "aria-hidden": true }, svgElement("use", { href: `#icon-${name}` }));
}
