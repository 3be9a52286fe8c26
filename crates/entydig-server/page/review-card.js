// One entry or proposal: its setting, its alternatives, and the ways to decide it.

import { fill, h, joined, keyed, percent } from "./dom.js";
import {
  alternative,
  descriptors,
  example,
  partOfSpeech,
  reasons,
  senseHeading,
  senseName,
  splitId,
} from "./senses.js";

/** @typedef {import("./openapi.js").Item} Item */

const LAPSES = { gone: "That choice no longer exists", edited: "The file has been edited since" };

/**
 * The paragraph as running text, as a thesaurus prints it. Settled words show their sense.
 * @param {import("./openapi.js").Paragraph} paragraph
 * @param {string[]} because
 */
function running({ words, own, cut_before, cut_after }, because) {
  const parts = words.map(({ word, senses }, at) => {
    if (at === own) return h("mark", {}, word);
    const numbers = senses.map((id) => splitId(id).index).join(",");
    const attributes = {
      class: because.includes(word) && "reason",
      title: senses.join(" ") || null,
    };
    return h("span", attributes, word, numbers && h("sup", {}, numbers));
  });
  const text = joined(parts, ", ");
  return h("p", { class: "paragraph" }, cut_before && "… ", text, cut_after && " …");
}

/** @param {Item} item */
function history({ decision, lapse, given }) {
  const file = given.length > 0 && [
    " The file has ",
    ...joined(given.map(senseName), " and "),
    ".",
  ];
  if (!decision) return file && h("p", { class: "history" }, file);
  const { reviewer, verdict, choices, threshold } = decision;
  const when = new Date(decision.time).toLocaleString([], {
    dateStyle: "medium",
    timeStyle: "short",
  });
  const names = joined(choices.map(senseName), " and ");
  const what = {
    chosen: ["chose ", ...names],
    none: ["found that none fits"],
    skipped: ["skipped this"],
  };
  const bulk = threshold != null && `accepted this with all above ${percent(threshold)}`;
  const note = lapse && ` ${LAPSES[lapse]}, so this is open again.`;
  return h(
    "p",
    { class: "history" },
    `${reviewer} `,
    bulk || what[verdict],
    `, ${when}.`,
    note,
    file,
  );
}

/** @param {Item} item */
function setting(item) {
  const { sense, paragraph } = item;
  if (sense) {
    const crumbs = h("p", { class: "crumbs" }, "Not in the thesaurus · ", partOfSpeech(sense.pos));
    const gloss = sense.gloss && h("p", { class: "gloss" }, sense.gloss);
    return [crumbs, h("h2", {}, senseName(sense.id)), gloss, descriptors(sense)];
  }
  const place = [partOfSpeech(item.pos), paragraph?.name && `paragraph ${paragraph.name}`];
  const parts = [h("b", {}, item.class), ...place.filter(Boolean)];
  return [
    h("p", { class: "crumbs" }, joined(parts, " · ")),
    h("h2", {}, item.word),
    paragraph && running(paragraph, item.candidates[0]?.because ?? []),
  ];
}

/** @param {Item["candidates"][number]} candidate */
function description({ id, sense, paragraph, because }) {
  if (sense) {
    const examples = sense.examples.slice(0, 1).map(example);
    return [senseHeading(sense), descriptors(sense), ...examples, reasons(because)];
  }
  const place = paragraph?.name && h("i", { class: "pos" }, `paragraph ${paragraph.name}`);
  return [
    h("p", { class: "heading" }, h("span", { class: "sense" }, id), " ", place),
    paragraph && running(paragraph, because),
    reasons(because),
  ];
}

/**
 * @param {Item} item
 * @param {(verdict: import("./openapi.js").Verdict, choices?: string[]) => unknown} decide
 */
export function card(item, decide) {
  const ids = item.candidates.map((candidate) => candidate.id);
  const marked = new Set(item.decision?.choices.filter((id) => ids.includes(id)));
  const [list, actions] = [h("ol", { class: "alternatives" }), h("div", { class: "actions" })];
  const comment = h("input", {
    placeholder: "Add a comment first (C)",
    "aria-label": "Comment",
    maxlength: 2000,
    value: item.decision?.comment,
    /** @param {KeyboardEvent} event */
    onkeydown: (event) => {
      if (!["Enter", "Escape"].includes(event.key) || event.isComposing) return;
      comment.blur();
    },
  });

  const choices = () => (marked.size > 0 ? ids.filter((id) => marked.has(id)) : ids.slice(0, 1));
  const accept = () => ids.length > 0 && decide("chosen", choices());

  /**
   * @param {number} place
   * @param {boolean} several Whether to mark it and wait for more.
   */
  function pick(place, several) {
    const id = ids[place];
    if (id === undefined) return;
    if (!several) return decide("chosen", [id]);
    if (!marked.delete(id)) marked.add(id);
    draw();
  }

  function draw() {
    const rows = item.candidates.map((candidate, at) => {
      const { id, p } = candidate;
      /** @param {MouseEvent} event */
      const picked = (event) => pick(at, event.shiftKey);
      return alternative(
        { id, at, p, chosen: marked.has(id), pick: picked },
        description(candidate),
      );
    });
    fill(list, rows);
    const label = h("span", {}, "Accept ", joined(choices().map(senseName), " + "));
    fill(
      actions,
      ids.length > 0 &&
        h(
          "button",
          { type: "button", class: "primary", onclick: accept },
          label,
          h("kbd", {}, "↵"),
        ),
      keyed("None fits", "N", () => decide("none")),
      keyed("Skip", "S", () => decide("skipped")),
      comment,
    );
  }

  draw();
  const attributes = { class: "card", "data-item": item.item };
  const element = h("article", attributes, setting(item), history(item), list, actions);
  return { element, comment, accept, pick };
}
