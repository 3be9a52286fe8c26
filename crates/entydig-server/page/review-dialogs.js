// The Review view's dialogs.

import { get } from "./api.js";
import { counted, dialog, fill, h, number } from "./dom.js";

/**
 * @param {string} label
 * @param {number} value In percent.
 * @param {() => unknown} changed
 */
function slider(label, value, changed = () => {}) {
  const output = h("output", {}, `${value}%`);
  const oninput = () => {
    output.value = `${input.value}%`;
    return changed();
  };
  const input = h("input", { type: "range", min: 1, max: 99, value, oninput });
  const element = h("label", { class: "slider" }, label, input, output);
  return { element, threshold: () => input.valueAsNumber / 100 };
}

/**
 * @param {import("./api.js").Query} filter
 * @param {(acceptance: import("./openapi.js").Acceptance) => Promise<unknown>} accept
 */
export function acceptDialog(filter, accept) {
  const { element, threshold } = slider("Probability at least", 95, estimate);
  const [forecast, submit] = [h("p", { class: "forecast" }), h("button", { class: "primary" })];
  /** @type {import("./openapi.js").Acceptance} What the forecast is about. */
  let shown = { threshold: 1, count: 0 };

  async function estimate() {
    const asked = threshold();
    submit.disabled = true;
    const { count, expected_errors } = await get("review/threshold", {
      ...filter,
      threshold: asked,
    });
    if (asked !== threshold()) return;
    shown = { threshold: asked, count };
    const errors =
      expected_errors < 10 ? expected_errors.toFixed(1) : number(Math.round(expected_errors));
    const entries = h("b", {}, counted(count, "open entry", "open entries"));
    fill(
      forecast,
      entries,
      ", with about ",
      h("b", {}, `${errors} errors`),
      " expected among them.",
    );
    submit.textContent = `Accept ${number(count)}`;
    submit.disabled = count === 0;
  }

  /** @param {Event} event */
  function onsubmit(event) {
    event.preventDefault();
    box.close();
    return accept(shown);
  }

  const narrowed =
    (filter.class || filter.word) && "Only what the queue's filter shows is counted. ";
  const note =
    "They are exported as accepted, apart from people's decisions. One undo takes them all back.";
  const form = h(
    "form",
    { onsubmit },
    element,
    forecast,
    h("p", { class: "faint" }, narrowed, note),
    submit,
  );
  const box = dialog("Accept the confident ones", form);
  return estimate();
}

/** @param {(search: import("./openapi.js").ProposalSearch) => Promise<unknown>} propose */
export function proposeDialog(propose) {
  const words = h("textarea", { rows: 4, "aria-label": "Words", placeholder: "surfplatta, blogg" });
  const { element, threshold } = slider("Without words, a probability of at least", 50);
  const submit = h("button", { class: "primary" }, "Find proposals");

  /** @param {Event} event */
  async function onsubmit(event) {
    event.preventDefault();
    submit.disabled = true;
    submit.textContent = "Searching…";
    const given = words.value.split(/[,;\n]/).map((word) => word.trim());
    const search = { words: given.filter(Boolean), threshold: threshold() };
    await propose(search).finally(() => box.close());
  }

  const about =
    "Name some words, or leave this empty to go through every sense that the thesaurus lacks.";
  const form = h("form", { onsubmit }, h("p", {}, about), words, element, submit);
  const box = dialog("Propose new entries", form);
}

const KEYS = [
  ["↵", "Accept the first alternative, or the marked ones"],
  ["1 … 9, 0", "Choose that alternative"],
  ["Shift 1 … 9, 0", "Mark several"],
  ["N", "None fits"],
  ["S", "Skip"],
  ["U", "Undo"],
  ["C", "Write a comment; ↵ leaves the field"],
  ["J, K or →, ←", "The next or previous entry, without deciding"],
  ["A", "Accept all above a threshold"],
  ["/", "Find a word"],
];

export function helpDialog() {
  const rows = KEYS.map(([key, what]) => [h("dt", {}, h("kbd", {}, key)), h("dd", {}, what)]);
  dialog("Keys", h("dl", {}, rows));
}
