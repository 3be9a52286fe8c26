// Building the page. Strings only ever become text nodes, so data cannot turn into markup.

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | Leaf[] | Leaf[][]} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Attributes */

/**
 * Replaces an element's content. Children that are false or missing are left out.
 * @template {Element} E
 * @param {E} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  const content = document.createDocumentFragment();
  for (const child of children.flat(2)) {
    if (child || child === 0) content.append(child instanceof Node ? child : String(child));
  }
  element.replaceChildren(content);
  return element;
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, String(value));
  }
  return fill(element, ...children);
}

/**
 * An HTML element. Attributes that are functions, such as `onclick`, become listeners.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export const h = (tag, attributes = {}, ...children) =>
  build(document.createElement(tag), attributes, children);

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @param {Leaf[]} items
 * @param {string} separator
 */
export const joined = (items, separator) =>
  items.flatMap((item, at) => (at ? [separator, item] : [item]));

/** @param {number} n */
export const number = (n) => n.toLocaleString("en");

/**
 * @param {number} n
 * @param {string} one
 */
export const counted = (n, one, many = `${one}s`) => `${number(n)} ${n === 1 ? one : many}`;

/**
 * Rounding never shows a doubt as a certainty.
 * @param {number} p
 */
export function percent(p) {
  if (p > 0.99 && p < 1) return ">99%";
  return p < 0.01 ? "<1%" : `${Math.round(100 * p)}%`;
}

/** @param {number} p */
export const confidence = (p) => (p >= 0.9 ? "sure" : p >= 0.65 ? "likely" : "doubtful");

/**
 * A button that shows its key.
 * @param {string} label
 * @param {string} key
 * @param {() => unknown} onclick
 * @param {Attributes} attributes
 */
export const keyed = (label, key, onclick, attributes = {}) =>
  h("button", { type: "button", onclick, ...attributes }, label, h("kbd", {}, key));

/**
 * @param {string} label
 * @param {() => unknown} onclick
 * @param {Attributes} attributes
 */
export const button = (label, onclick, attributes = {}) =>
  h("button", { type: "button", onclick, ...attributes }, label);

/**
 * Shows a message until the next action, or clears it.
 * @param {unknown} [problem]
 */
export function notify(problem) {
  const message = problem instanceof Error ? problem.message : String(problem ?? "");
  const close = button("×", () => notify(), { "aria-label": "Dismiss" });
  fill(byId("notice"), h("span", {}, message.charAt(0).toUpperCase() + message.slice(1)), close);
  byId("notice").hidden = !message;
}

/**
 * Opens a modal dialog, which is removed when it closes.
 * @param {string} title
 * @param {Child[]} content
 */
export function dialog(title, ...content) {
  const close = button("×", () => box.close(), { class: "close", "aria-label": "Close" });
  const box = h("dialog", { "aria-label": title }, h("h2", {}, title), ...content, close);
  box.addEventListener("close", () => box.remove());
  document.body.append(box);
  box.showModal();
  return box;
}

/**
 * What to do about a model that lacks most of the lexicon.
 * @param {string} what
 */
export const needsFullModel = (what) =>
  h(
    "div",
    { class: "empty" },
    h("h2", {}, `${what} needs the full model`),
    h("p", {}, "The embedded model knows only the commonest ambiguous words. Build the full one:"),
    h("pre", {}, "entydig setup"),
    h("p", {}, "Then start ", h("code", {}, "entydig serve"), " again."),
  );
