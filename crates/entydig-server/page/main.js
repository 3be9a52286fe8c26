// Starts the page, and shows the view that the address names: #review, #tag or #lexicon?word=fil.

import { get, Refusal, reviewer } from "./api.js";
import { byId, fill, h, notify } from "./dom.js";
import { lexiconView } from "./lexicon.js";
import { reviewView } from "./review.js";
import { tagView } from "./tag.js";

/**
 * @typedef {object} View
 * @property {HTMLElement} element
 * @property {(address: URLSearchParams) => Promise<void>} show
 * @property {(key: string, event: KeyboardEvent) => (() => unknown) | undefined} [command]
 */

/** @type {View | undefined} */
let current;

addEventListener("unhandledrejection", (event) => {
  notify(event.reason);
  if (event.reason instanceof Refusal) event.preventDefault();
});

addEventListener("keydown", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (target.closest("input, textarea, select") || document.querySelector("dialog[open]")) return;
  // Enter belongs to a control that was reached with Tab.
  if (event.key === "Enter" && target.closest("a, button")) return;
  // By position, so that Shift and a digit mean the same on every keyboard layout.
  const key = /^Digit(\d)$/.exec(event.code)?.[1] ?? event.key.toLowerCase();
  const command = current?.command?.(key, event);
  if (!command) return;
  event.preventDefault();
  // A key that is held down must not decide entries that nobody has read.
  if (!event.repeat || /^(arrow|[jk]$)/.test(key)) command();
});

// A control that was clicked gives the keys back to the view.
addEventListener("click", (event) => {
  const control = /** @type {Element} */ (event.target).closest("a, button");
  if (event.detail > 0 && control instanceof HTMLElement) control.blur();
});

function askForToken() {
  const field = h("input", { type: "password", "aria-label": "Token", required: true });
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    localStorage.setItem("token", field.value.trim());
    location.reload();
  };
  const form = h("form", { onsubmit }, field, " ", h("button", { class: "primary" }, "Open"));
  const about = h("p", {}, "Ask whoever started the server for it.");
  const title = h("h2", {}, "This server needs its token");
  fill(byId("view"), h("div", { class: "empty" }, title, about, form));
  field.focus();
}

async function start() {
  const about = await get("about");
  byId("model").textContent = `${about.model} model`;
  const name = /** @type {HTMLInputElement} */ (byId("reviewer"));
  name.value = reviewer() ?? about.reviewer;
  name.addEventListener("input", () => localStorage.setItem("reviewer", name.value.trim()));
  name.addEventListener("change", () => name.blur());

  /** @type {Map<string, View>} */
  const views = new Map([
    ["review", reviewView(about)],
    ["tag", tagView(about)],
    ["lexicon", lexiconView(about)],
  ]);
  const route = () => {
    const [, wanted = "", query] = /^#(\w*)\??(.*)/.exec(location.hash) ?? [];
    const chosen = views.has(wanted) ? wanted : about.graph ? "review" : "tag";
    for (const link of document.querySelectorAll("header nav a")) {
      link.ariaCurrent = link.getAttribute("href") === `#${chosen}` ? "page" : null;
    }
    if (current !== views.get(chosen)) fill(byId("view"), views.get(chosen)?.element);
    current = views.get(chosen);
    document.querySelector("dialog")?.close();
    notify();
    return current?.show(new URLSearchParams(query));
  };
  addEventListener("hashchange", route);
  await route();
}

start().catch((error) => (error.status === 401 ? askForToken() : notify(error)));
