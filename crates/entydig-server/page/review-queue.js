// The queue beside the entry under review, its filters, and the progress so far.

import { get } from "./api.js";
import { button, confidence, fill, h, joined, number, percent } from "./dom.js";

/** @typedef {import("./review.js").Filter} Filter */

const MARKS = { decided: "✓", accepted: "≥", skipped: "↷" };

/** @param {import("./openapi.js").Progress} progress */
export function progressBar({ total, decided, accepted, skipped, open }) {
  const parts = Object.entries({ decided, accepted, skipped, open });
  const segments = parts.map(([name, count]) => {
    const segment = h("span", { class: name });
    segment.style.width = `${(100 * count) / (total || 1)}%`;
    return segment;
  });
  const shown = parts.filter(([name, count]) => count > 0 || name === "open" || name === "decided");
  const labels = shown.map(([name, count]) =>
    h("span", { class: name }, `${number(count)} ${name}`),
  );
  const range = { "aria-valuemax": total, "aria-valuenow": decided + accepted };
  return h(
    "div",
    { class: "progress" },
    h("div", { role: "progressbar", "aria-label": "Progress", ...range }, segments),
    h("p", {}, joined(labels, " ")),
  );
}

/**
 * @param {Filter} filter
 * @param {(changes: Partial<Filter>) => unknown} refilter
 * @param {(item: number) => unknown} open
 */
export function queuePanel(filter, refilter, open) {
  /**
   * @param {keyof Filter} name
   * @param {string} label
   * @param {Record<string, string>} options
   */
  function menu(name, label, options) {
    const onchange = () => {
      // After a click, the keys go back to deciding. With Tab and arrows, the menu keeps them.
      if (clicked) select.blur();
      return refilter({ [name]: select.value });
    };
    let clicked = false;
    /** @type {HTMLSelectElement} */
    const select = h("select", { name, "aria-label": label, onchange });
    select.addEventListener("pointerdown", () => {
      clicked = true;
    });
    select.addEventListener("blur", () => {
      clicked = false;
    });
    const entries = Object.entries(options);
    return fill(
      select,
      entries.map(([value, text]) => h("option", { value }, text)),
    );
  }

  const menus = {
    status: menu("status", "Show", {
      open: "Open",
      skipped: "Skipped",
      decided: "Decided",
      accepted: "Accepted",
      all: "All",
    }),
    order: menu("order", "Order", {
      uncertain: "Least certain",
      certain: "Most certain",
      class: "By class",
      recent: "Latest decided",
    }),
    class: menu("class", "Class", {}),
  };
  /** @type {HTMLInputElement} */
  const search = h("input", {
    type: "search",
    placeholder: "Find a word (/)",
    "aria-label": "Find a word",
    oninput: () => refilter({ word: search.value }),
    /** @param {KeyboardEvent} event */
    onkeydown: (event) => event.key === "Enter" && search.blur(),
  });
  const [kinds, rows] = [h("div", { class: "kinds" }), h("ol")];
  const count = h("p", { class: "faint count" });
  const filters = h("div", { class: "filters" }, menus.status, menus.order, menus.class, search);

  async function loadClasses() {
    const names = await get("review/classes");
    const options = names.map((name) => h("option", { value: name }, name));
    fill(menus.class, h("option", { value: "" }, "All classes"), options);
    if (filter.class && !names.includes(filter.class)) await refilter({ class: "" });
    menus.class.value = filter.class;
  }

  /** @param {import("./openapi.js").Desk} desk */
  function render({ queue, current, at, matching }) {
    const tabs = Object.entries({ link: "Links", proposal: "Proposals" }).map(([kind, label]) =>
      button(label, () => refilter({ kind }), { "aria-pressed": String(kind === filter.kind) }),
    );
    fill(kinds, tabs);
    [menus.status.value, menus.order.value] = [filter.status, filter.order];
    if (document.activeElement !== search) search.value = filter.word;
    const list = queue.map(({ item, word, class: name, p, status }) =>
      h(
        "li",
        { "aria-current": item === current?.item && "true", onclick: () => open(item) },
        h("span", { class: "sense" }, word),
        h("span", { class: "faint" }, name),
        status === "open"
          ? h("span", { class: `p ${confidence(p)}` }, percent(p))
          : h("span", { class: "p", title: status }, MARKS[status]),
      ),
    );
    fill(rows, list);
    fill(
      count,
      at == null ? `${number(matching)} in the queue` : `${number(at + 1)} of ${number(matching)}`,
    );
  }

  const element = h(
    "aside",
    { class: "queue", "aria-label": "Queue" },
    kinds,
    filters,
    rows,
    count,
  );
  return { element, search, render, loadClasses };
}
