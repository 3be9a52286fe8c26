// The Lexicon view: a word's senses, and the chosen one's place in the graph.

import { get } from "./api.js";
import { fill, h, needsFullModel, percent } from "./dom.js";
import { graphPicture } from "./graph.js";
import { descriptors, example, senseHeading } from "./senses.js";

const EXAMPLES = 4;

/**
 * @param {import("./openapi.js").Sense} sense
 * @param {boolean} chosen
 * @param {string} word
 */
function article(sense, chosen, word) {
  const href = `#lexicon?${new URLSearchParams({ word, sense: sense.id })}`;
  const share = sense.share != null && `${percent(sense.share)} of uses`;
  const cues = sense.cues.length > 0 && h("p", { class: "cues" }, sense.cues.join(" · "));
  return h(
    "li",
    { class: chosen ? "chosen" : null, "data-id": sense.id },
    h("span", { class: "share faint", title: "An estimate" }, share),
    h("a", { href, "aria-current": String(chosen) }, senseHeading(sense)),
    descriptors(sense),
    chosen && [...sense.examples.slice(0, EXAMPLES).map(example), cues],
  );
}

/**
 * @param {import("./openapi.js").About} about
 * @returns {import("./main.js").View}
 */
export function lexiconView(about) {
  const completions = h("datalist", { id: "completions" });
  const search = h("input", {
    type: "search",
    list: "completions",
    placeholder: "A word, an inflected form or a sense id",
    "aria-label": "Word",
    autocomplete: "off",
    autocapitalize: "none",
    oninput: complete,
  });
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    location.hash = `lexicon?${new URLSearchParams({ word: search.value })}`;
  };
  const submit = h("button", { class: "primary" }, "Look up");
  const form = h("form", { class: "search", onsubmit }, search, completions, submit);
  const [senses, place] = [h("div"), h("div", { class: "place" })];
  let latest = 0;

  async function complete() {
    const prefix = search.value;
    const words = prefix ? await get("words", { prefix }) : [];
    const options = words.map((value) => h("option", { value }));
    if (prefix === search.value) fill(completions, options);
  }

  /** @param {URLSearchParams} address */
  async function show(address) {
    const [id, turn] = [address.get("sense"), ++latest];
    const named = id ? (await get("lookup", { word: id }))[0] : undefined;
    const word = address.get("word") ?? named?.lemma ?? id;
    if (!word) {
      if (!senses.hasChildNodes()) {
        const hint = "Look up a word to see its senses, and walk the graph from any of them.";
        fill(senses, h("p", { class: "faint" }, hint));
      }
      search.focus();
      return;
    }
    const found = await get("lookup", { word });
    const chosen = named ?? found[0];
    const around = chosen && about.graph && (await get("graph", { sense: chosen.id }));
    if (turn !== latest) return;
    search.value = word;
    const articles = found.map((sense) => article(sense, sense.id === chosen?.id, word));
    const none = h("p", { class: "faint" }, `The ${about.model} model has no word “${word}”.`);
    fill(senses, chosen ? h("ol", { class: "articles" }, articles) : none);
    const advice = !about.graph && needsFullModel(chosen ? "The graph" : "The rest of the lexicon");
    fill(place, around ? graphPicture(around, place.clientWidth) : advice);
    if (id) place.querySelector(".centre")?.scrollIntoView({ block: "nearest" });
  }

  return {
    element: h("div", { class: "lexicon" }, h("div", {}, form, senses), place),
    show,
    command: (key) => (key === "/" ? () => search.select() : undefined),
  };
}
