// How a sense is shown, in every view.

import { fill, h, joined, percent } from "./dom.js";

/** @typedef {import("./openapi.js").Sense} Sense */

const PARTS_OF_SPEECH = new Map(
  Object.entries({
    n: "noun",
    v: "verb",
    o: "other",
    nn: "noun",
    vb: "verb",
    av: "adjective",
    ab: "adverb",
    pm: "name",
    pp: "preposition",
    pn: "pronoun",
    al: "article",
    kn: "conjunction",
    sn: "subjunction",
    nl: "numeral",
    in: "interjection",
  }),
);
const PATH_STEPS = 5;

/** @param {string} tag */
export const partOfSpeech = (tag) => PARTS_OF_SPEECH.get(tag) ?? tag;

/**
 * The word and the number of `ta_upp..2`. Other lexicons' ids are shown whole.
 * @param {string} id
 */
export function splitId(id) {
  const [, word, index = ""] = /^(.+)\.\.(\d+)$/.exec(id) ?? [];
  return { word: word?.replaceAll("_", " ") ?? id, index };
}

/**
 * A sense id as dictionaries print it: fil⁴.
 * @param {string} id
 */
export function senseName(id) {
  const { word, index } = splitId(id);
  return h("span", { class: "sense", title: id }, word, index && h("sup", {}, index));
}

/** @param {string} id */
export const senseAddress = (id) => `#lexicon?${new URLSearchParams({ sense: id })}`;

/** @param {string} id */
const senseLink = (id) => h("a", { href: senseAddress(id), tabindex: -1 }, senseName(id));

/**
 * The primary descriptors towards the root, and the secondary ones.
 * @param {Sense} sense
 */
export function descriptors({ path, secondaries }) {
  const steps = path.slice(0, PATH_STEPS).map((id) => ["→\u00a0", senseLink(id), " "]);
  const others = secondaries.length > 0 && ["+\u00a0", ...joined(secondaries.map(senseLink), ", ")];
  const more = path.length > PATH_STEPS && h("span", { title: path.join(" → ") }, "→\u00a0… ");
  const second = others && h("span", { class: "second", title: "Secondary descriptors" }, others);
  return (path.length > 0 || others) && h("p", { class: "path" }, steps, more, second);
}

/**
 * @param {string} text With the word in square brackets.
 */
export function example(text) {
  const parts = text.split(/\[(.*?)\]/).map((part, at) => (at % 2 ? h("b", {}, part) : part));
  return h("p", { class: "example" }, parts);
}

/** @param {Sense} sense */
export const senseHeading = (sense) =>
  h(
    "p",
    { class: "heading" },
    senseName(sense.id),
    " ",
    h("i", { class: "pos" }, partOfSpeech(sense.pos)),
    " ",
    sense.gloss && h("span", { class: "gloss" }, sense.gloss),
  );

/** @param {string[]} words */
export const reasons = (words) =>
  words.length > 0 &&
  h(
    "p",
    { class: "reasons" },
    h("span", { class: "faint" }, "suggested by "),
    joined(
      words.map((word) => h("span", { class: "reason" }, word)),
      ", ",
    ),
  );

/** @param {number} p */
export function probability(p) {
  const bar = h("span");
  bar.style.width = `${100 * p}%`;
  return h("div", { class: "probability" }, percent(p), h("span", { class: "bar" }, bar));
}

/**
 * One of the alternatives that a person chooses among.
 * @param {object} choice
 * @param {string} choice.id
 * @param {number} choice.at Its place, from 0. The first ten have a digit.
 * @param {number} [choice.p]
 * @param {boolean} choice.chosen
 * @param {(event: MouseEvent) => unknown} choice.pick
 * @param {import("./dom.js").Child[]} content
 */
export function alternative({ id, at, p, chosen, pick }, ...content) {
  const label = { type: "button", class: "digit", "aria-label": `Choose ${id}` };
  const digit = h("button", { ...label, "aria-pressed": String(chosen) }, at < 10 && (at + 1) % 10);
  /** @param {MouseEvent} event */
  const onclick = (event) => {
    // Following a link or selecting words to copy is not a choice.
    const target = /** @type {Element} */ (event.target);
    const selecting = getSelection()?.isCollapsed === false && target !== digit && !event.shiftKey;
    if (!target.closest("a") && !selecting) pick(event);
  };
  const row = h("li", { class: chosen ? "chosen" : null, "data-id": id, onclick });
  return fill(row, digit, h("div", {}, ...content), p !== undefined && probability(p));
}

/**
 * The place that a digit key stands for: 1 is the first, and 0 the tenth.
 * @param {string} key
 */
export const placeOf = (key) => (/^\d$/.test(key) ? (Number(key) + 9) % 10 : undefined);
