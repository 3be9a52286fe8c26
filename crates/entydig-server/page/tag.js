// The Tag view: a text with its ambiguous words marked, and the selected word's senses.

import { download, get, post, Refusal, reviewer } from "./api.js";
import { button, confidence, fill, h, keyed, notify, number } from "./dom.js";
import { alternative, descriptors, example, placeOf, reasons, senseHeading } from "./senses.js";

/** @typedef {import("./openapi.js").Sense} Sense */
/** @typedef {import("./openapi.js").Sentence} Sentence */
/** @typedef {Sentence["words"][number]} Word */
/** @typedef {{sentence: Sentence, word: Word, element: HTMLElement, line: HTMLElement[]}} Spot */

const SAMPLE =
  "Hon sparade filen på datorn. Till frukost åt hon en tallrik fil med müsli. På motorvägen " +
  "bytte hon fil och körde om en buss. På kvällen spelade hennes gamla band på en krog i hamnen.";

/** Marking every preposition and article would drown the words that matter. */
const CONTENT_WORDS = ["nn", "vb", "av", "ab", "pm"];

/**
 * @param {import("./openapi.js").About} about
 * @returns {import("./main.js").View}
 */
export function tagView(about) {
  /** @type {Spot[]} */
  let spots = [];
  /** @type {Record<string, Sense>} */
  let known = {};
  /** @type {Spot | undefined} */
  let selected;
  /** @type {Sense[]} The selected word's candidates, and then the other senses of its form. */
  let offered = [];

  const input = h("textarea", {
    rows: 4,
    placeholder: "Paste or type a text",
    "aria-label": "Text",
    spellcheck: "false",
    /** @param {KeyboardEvent} event */
    onkeydown: (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && tag(),
  });
  input.value = sessionStorage.getItem("text") ?? "";
  const [reading, panel] = [h("div", { class: "reading" }), h("aside", { class: "panel" })];
  const save = button("", () => download("corrections"), { id: "corpus" });
  const marks = ["sure", "likely", "doubtful", "corrected"];
  const legend = h(
    "p",
    { class: "legend", hidden: true },
    marks.map((mark) => h("span", { class: `word ${mark}` }, mark)),
    h("span", { class: "reason" }, "evidence"),
    h("span", { class: "faint" }, "← → move between words; a digit corrects"),
  );

  /** @param {Word} word */
  function markOf({ correction, senses }) {
    if (correction) return "corrected";
    const marked = senses.length > 1 && CONTENT_WORDS.includes(known[senses[0].id].pos);
    return marked ? confidence(senses[0].p) : "unmarked";
  }

  /** @param {number} corrections */
  function showCount(corrections) {
    save.textContent = `Export corrections (${number(corrections)})`;
    save.disabled = corrections === 0;
  }

  /** @param {Sentence} sentence */
  function sentenceElement(sentence) {
    const letters = [...sentence.text];
    /** @type {HTMLElement[]} */
    const line = [];
    const parts = sentence.words.map((word, at) => {
      const element = h("span", {}, word.form);
      if (word.senses.length > 0 || word.correction) {
        const spot = { sentence, word, element, line };
        element.className = `word ${markOf(word)}`;
        element.addEventListener("click", () => select(spot));
        spots.push(spot);
      }
      line.push(element);
      return [letters.slice(sentence.words[at - 1]?.end ?? 0, word.start).join(""), element];
    });
    return h("span", {}, sentence.gap, parts);
  }

  async function tag() {
    notify();
    const explained = await post("explain", { text: input.value });
    sessionStorage.setItem("text", input.value);
    [spots, known] = [[], explained.senses];
    fill(reading, explained.sentences.map(sentenceElement));
    legend.hidden = spots.length === 0;
    input.blur();
    await select(spots.find((spot) => markOf(spot.word) !== "unmarked"));
  }

  /** @param {Spot | undefined} spot */
  async function select(spot) {
    for (const element of selected?.line ?? []) element.classList.remove("selected", "reason");
    selected = spot;
    if (!spot) return fill(panel, h("p", { class: "faint" }, "No word here is ambiguous."));
    const { sentence, word, element, line } = spot;
    element.classList.add("selected");
    element.scrollIntoView({ block: "nearest" });
    sentence.words.forEach((other, at) => {
      if (other !== word && word.because.includes(other.form)) line[at].classList.add("reason");
    });
    const ranked = word.senses.map(({ id }) => known[id]);
    offered = ranked;
    showPanel(spot);
    // The right sense may belong to another part of speech than the tagger chose.
    const others = await get("lookup", { word: word.form });
    if (spot !== selected) return;
    offered = [...new Map([...ranked, ...others].map((sense) => [sense.id, sense])).values()];
    showPanel(spot);
  }

  /** @param {Spot} spot */
  function showPanel({ word }) {
    const rows = offered.map((sense, at) =>
      alternative(
        {
          id: sense.id,
          at,
          p: word.senses[at]?.p,
          chosen: sense.id === word.correction,
          pick: () => correct(sense.id),
        },
        senseHeading(sense),
        descriptors(sense),
        (word.senses[at]?.p ?? 0) >= 0.01 && sense.examples.slice(0, 1).map(example),
        at === 0 && reasons(word.because),
      ),
    );
    const back = word.correction && keyed("Take back the correction", "U", () => correct(null));
    fill(panel, h("h2", {}, word.form), h("ol", { class: "alternatives" }, rows), back);
  }

  /** @param {string | null} sense */
  async function correct(sense) {
    if (!selected) return;
    const { sentence, word, element } = selected;
    const place = { text: sentence.text, start: word.start, end: word.end };
    const change = { ...place, sense, previous: word.correction, reviewer: reviewer() };
    try {
      showCount((await post("corrections", change)).corrections);
    } catch (error) {
      if (error instanceof Refusal && error.status === 409) await tag();
      throw error;
    }
    element.classList.remove(markOf(word));
    word.correction = sense;
    element.classList.add(markOf(word));
    if (selected) showPanel(selected);
  }

  /** @param {number} step */
  function move(step) {
    const stops = spots.filter((spot) => spot === selected || markOf(spot.word) !== "unmarked");
    const next = selected && stops[stops.indexOf(selected) + step];
    return next && select(next);
  }

  function trySample() {
    input.value = SAMPLE;
    return tag();
  }

  const controls = h(
    "div",
    { class: "controls" },
    keyed("Tag", "Ctrl ↵", tag, { class: "primary" }),
    button("Try an example", trySample, { class: "plain" }),
    h("span", { class: "grow" }),
    save,
  );
  showCount(about.corrections);
  return {
    element: h("div", { class: "tag" }, h("div", {}, input, controls, reading, legend), panel),
    show: async () => {
      if (!input.value) input.focus();
      else if (spots.length === 0) await tag();
    },
    command(key) {
      const sense = offered[placeOf(key) ?? -1];
      if (sense) return () => correct(sense.id);
      if (key === "u" && selected?.word.correction) return () => correct(null);
      const step = { arrowright: 1, j: 1, arrowleft: -1, k: -1 }[key];
      return step ? () => move(step) : undefined;
    },
  };
}
