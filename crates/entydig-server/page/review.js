// The Review view: a queue of entries or proposals, decided one key at a time.

import { download, get, post, Refusal, reviewer } from "./api.js";
import { button, counted, fill, h, keyed, needsFullModel, notify, number } from "./dom.js";
import { card } from "./review-card.js";
import { acceptDialog, helpDialog, proposeDialog } from "./review-dialogs.js";
import { progressBar, queuePanel } from "./review-queue.js";
import { placeOf } from "./senses.js";

/** @typedef {import("./openapi.js").Desk} Desk */
/** @typedef {import("./openapi.js").Verdict} Verdict */
/** @typedef {{kind: string, status: string, order: string, class: string, word: string}} Filter */

/** @param {import("./openapi.js").ThesaurusSummary} thesaurus */
const summary = ({ name, entries, classes, unmatched, orphans }) =>
  h(
    "div",
    { class: "title" },
    h("h1", {}, name),
    h(
      "span",
      { class: "faint" },
      `${counted(entries, "entry", "entries")} in ${counted(classes, "class", "classes")}`,
      unmatched > 0 && ` · ${number(unmatched)} not in the lexicon`,
      orphans > 0 && ` · ${counted(orphans, "decision")} kept for entries that this file lacks`,
    ),
  );

/**
 * @param {import("./openapi.js").About} about
 * @returns {import("./main.js").View}
 */
export function reviewView(about) {
  const element = h("div", { class: "review" });
  if (!about.graph) return { element: needsFullModel("Review"), show: async () => {} };

  /** @type {Filter} */
  const filter = { kind: "link", status: "open", order: "uncertain", class: "", word: "" };
  Object.assign(filter, JSON.parse(sessionStorage.getItem("filter") ?? "{}"));
  /** @type {Desk | undefined} */
  let desk;
  /** @type {ReturnType<typeof card> | undefined} */
  let shown;
  /** While a change is on its way, keys do nothing: they would decide an entry not yet shown. */
  let busy = false;
  let latest = 0;

  const [head, stage] = [h("div", { class: "head" }), h("section", { class: "stage" })];
  const queue = queuePanel(filter, refilter, (item) => load({ item }));
  /** @type {HTMLInputElement} */
  const file = h("input", { type: "file", hidden: true, onchange: () => upload(file.files?.[0]) });
  // The second click of a double click would land on the next entry.
  stage.addEventListener("click", (event) => event.detail > 1 && event.stopPropagation(), true);
  element.addEventListener("dragover", (event) => event.preventDefault());
  element.addEventListener("drop", (event) => {
    const dropped = event.dataTransfer?.files[0];
    if (dropped) event.preventDefault();
    return upload(dropped);
  });

  /** @param {import("./api.js").Query} place */
  const query = (place = {}) => ({ ...filter, reviewer: reviewer(), ...place });

  /** @param {import("./api.js").Query} place */
  async function load(place = {}) {
    const turn = ++latest;
    try {
      const answer = await get("review", query(place));
      if (turn === latest) render(answer);
    } catch (error) {
      if (!(error instanceof Refusal && error.status === 404)) throw error;
      welcome();
    }
  }

  /** @param {Partial<Filter>} changes */
  function refilter(changes) {
    sessionStorage.setItem("filter", JSON.stringify(Object.assign(filter, changes)));
    return load();
  }

  /**
   * Sends a change. If another tab came first, shows what it did.
   * @param {() => Promise<Desk>} request
   */
  async function change(request) {
    if (busy) return;
    busy = true;
    element.ariaBusy = "true";
    notify();
    try {
      const answer = await request();
      latest++;
      render(answer);
    } catch (error) {
      const comment = shown?.comment.value;
      if (error instanceof Refusal && error.status === 409) {
        await load({ item: desk?.current?.item });
        if (shown && comment) shown.comment.value = comment;
      }
      throw error;
    } finally {
      busy = false;
      element.ariaBusy = null;
    }
  }

  /**
   * @param {Verdict} verdict
   * @param {string[]} choices
   */
  function decide(verdict, choices = []) {
    if (!desk?.current || !shown) return;
    const { item, version } = desk.current;
    const decision = { item, version, verdict, choices, comment: shown.comment.value };
    return change(() => post("review/decisions", decision, query({ at: desk?.at ?? 0 })));
  }

  function undo() {
    const action = desk?.undo?.action;
    return action && change(() => post("review/undo", { action }, query()));
  }

  /** @param {File | undefined} chosen */
  async function upload(chosen) {
    if (!chosen) return;
    // Meanwhile, a key must not decide the entry that is no longer shown.
    [desk, shown] = [undefined, undefined];
    fill(element, h("div", { class: "empty" }, h("h2", {}, `Linking ${chosen.name}…`)));
    try {
      await post("thesaurus", chosen, { name: chosen.name });
      Object.assign(filter, { kind: "link", status: "open", class: "", word: "" });
      notify();
    } finally {
      file.value = "";
      await refilter({});
      if (desk) await queue.loadClasses();
    }
  }

  function welcome() {
    [desk, shown] = [undefined, undefined];
    const formats =
      "A table with the columns class and word (TSV, CSV or xlsx), blingbring.txt, or SweFN. " +
      "Drop the file here, or choose it.";
    const choose = button("Choose a file", () => file.click(), { class: "primary" });
    const title = h("h2", {}, "Open a thesaurus");
    fill(element, h("div", { class: "empty" }, title, h("p", {}, formats), choose, file));
  }

  const acceptAbove = () =>
    acceptDialog(query(), (body) => change(() => post("review/threshold", body, query())));
  const propose = () =>
    proposeDialog((body) => change(() => post("review/proposals", body, query())));

  /** @param {Desk} desk */
  function nothingLeft({ progress }) {
    if (filter.kind === "proposal" && progress.total === 0) {
      const what = "Find classes for the senses that this thesaurus lacks.";
      const start = button("Find proposals", propose, { class: "primary" });
      return [h("h2", {}, "No proposals yet"), h("p", {}, what), start];
    }
    if (filter.status !== "open" || progress.open > 0) return [h("h2", {}, "Nothing matches")];
    const skipped = () => refilter({ status: "skipped" });
    return [
      h("h2", {}, "The queue is empty"),
      progress.skipped > 0
        ? button(`Show ${number(progress.skipped)} skipped`, skipped, { class: "primary" })
        : button("Export the result", () => download("review/export"), { class: "primary" }),
    ];
  }

  /** @param {Desk} answer */
  function render(answer) {
    desk = answer;
    if (head.parentNode !== element) fill(element, head, stage, queue.element, file);
    const tools = h(
      "div",
      { class: "controls" },
      desk.undo && keyed(`Undo: ${desk.undo.label}`, "U", undo, { class: "plain" }),
      filter.kind === "proposal" && button("Find proposals…", propose),
      button("Accept above…", acceptAbove),
      button("Export", () => download("review/export")),
      button("Open…", () => file.click()),
      button("?", helpDialog, { "aria-label": "Keys" }),
    );
    fill(head, summary(desk.thesaurus), tools, progressBar(desk.progress));
    queue.render(desk);
    shown = desk.current ? card(desk.current, decide) : undefined;
    fill(stage, shown?.element ?? h("div", { class: "empty" }, nothingLeft(desk)));
    if (stage.getBoundingClientRect().top < 0) stage.scrollIntoView();
  }

  /** @param {number} step */
  function move(step) {
    const at = (desk?.at ?? (step > 0 ? -1 : 1)) + step;
    return at >= 0 && at < (desk?.matching ?? 0) && load({ at });
  }

  const commands = new Map(
    Object.entries({
      enter: () => shown?.accept(),
      n: () => decide("none"),
      s: () => decide("skipped"),
      u: undo,
      c: () => shown?.comment.focus(),
      j: () => move(1),
      k: () => move(-1),
      arrowright: () => move(1),
      arrowleft: () => move(-1),
      a: acceptAbove,
      "/": () => queue.search.select(),
      "?": helpDialog,
    }),
  );

  return {
    element,
    async show() {
      // Coming back from the lexicon keeps what was marked and typed.
      if (desk) return;
      await load();
      if (desk) await queue.loadClasses();
    },
    command(key, event) {
      const place = placeOf(key);
      if (!desk) return undefined;
      return place === undefined ? commands.get(key) : () => shown?.pick(place, event.shiftKey);
    },
  };
}
