// Building pages. Strings always become text, never markup.

/** Return a new element, as `element("p", {className: "note"}, "text", child)`. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

/** Return the `data` that was given to `page` in Python. */
export function pageData() {
  return JSON.parse(document.getElementById("page-data").textContent);
}
