// A picture of a sense's place in the graph: descriptors above it, and what it describes below.

import { button, counted, fill, h, svg } from "./dom.js";
import { senseAddress, senseName, splitId } from "./senses.js";

/** @typedef {import("./openapi.js").Node} GraphNode */

/** In pixels, generously: a letter, and the rest of a box. */
const [LETTER, MARGIN] = [9, 60];
const LISTED = 60;

/**
 * @param {GraphNode} node
 * @param {string} kind
 */
const box = ({ id, gloss, children }, kind) =>
  h(
    "a",
    { class: `node ${kind}`, href: senseAddress(id), title: gloss, "data-id": id },
    senseName(id),
    children > 0 && h("small", { title: counted(children, "child", "children") }, `+${children}`),
  );

/**
 * @param {string} title
 * @param {GraphNode[]} nodes
 * @param {string} kind
 */
function list(title, nodes, kind) {
  const boxes = nodes.map((node) => box(node, kind));
  const all = button(`Show all ${nodes.length}`, () => fill(cloud, boxes), { class: "plain" });
  const cloud = h("div", { class: "cloud" }, boxes.slice(0, LISTED), nodes.length > LISTED && all);
  return nodes.length > 0 && h("section", {}, h("h3", {}, title), cloud);
}

/**
 * Draws a curve from the bottom of each upper box to the top of its lower one.
 * @param {SVGElement} canvas
 * @param {[HTMLElement, HTMLElement, string][]} edges
 */
function draw(canvas, edges) {
  const { left, top } = canvas.getBoundingClientRect();
  const curves = edges.map(([upper, lower, kind]) => {
    const [a, b] = [upper.getBoundingClientRect(), lower.getBoundingClientRect()];
    const [x1, y1] = [a.left + a.width / 2 - left, a.bottom - top];
    const [x2, y2] = [b.left + b.width / 2 - left, b.top - top];
    const middle = (y1 + y2) / 2;
    return svg("path", {
      class: kind,
      d: `M${x1} ${y1}C${x1} ${middle} ${x2} ${middle} ${x2} ${y2}`,
    });
  });
  fill(canvas, curves);
}

/**
 * The browser lays the boxes out, and the lines follow them at any width.
 * @param {import("./openapi.js").Neighbourhood} around
 * @param {number} width
 */
export function graphPicture(around, width) {
  const { sense, children } = around;
  const centre = box({ id: sense.id, gloss: sense.gloss, children: children.length }, "centre");
  const path = around.path.map((node) => box(node, "primary"));
  const secondaries = around.secondaries.map((node) => box(node, "secondary"));
  // One row of children is drawn, and the others are listed under the picture.
  let [drawn, used] = [0, 0];
  for (const { id } of children) {
    used += LETTER * splitId(id).word.length + MARGIN;
    if (used <= width || drawn === 0) drawn++;
  }
  const below = children.slice(0, drawn).map((node) => box(node, "primary"));

  /** @type {[HTMLElement, HTMLElement, string][]} */
  const edges = path.map((upper, at) => [upper, path[at - 1] ?? centre, "primary"]);
  for (const upper of secondaries) edges.push([upper, centre, "secondary"]);
  for (const lower of below) edges.push([centre, lower, "primary"]);

  const canvas = svg("svg", { "aria-hidden": "true" });
  const picture = h(
    "div",
    { class: "graph", role: "group", "aria-label": `${sense.id} in the graph` },
    canvas,
    h("div", { class: "ancestors" }, path.toReversed()),
    h("div", { class: "secondaries" }, secondaries),
    h("div", { class: "middle" }, centre),
    below.length > 0 && h("div", { class: "below" }, below),
  );
  new ResizeObserver(() => draw(canvas, edges)).observe(picture);
  return [
    picture,
    list("Also the primary descriptor of", children.slice(drawn), "primary"),
    list("A secondary descriptor of", around.secondary_children, "secondary"),
  ];
}
