// The shapes of the picture, which are those of `treecolor solve --svg`. The first player's nodes are
// square and the second's are round, so the picture can be read without color.

import { svg } from "./dom.js";
import { NODE_HEIGHT } from "./layout.js";

/** @import { Spot } from "./layout.js" */
/** @import { Player } from "./server.js" */

/**
 * How one node is drawn.
 * @typedef {object} Look
 * @property {Player} [player] Whose shape and color it has.
 * @property {boolean} [isColored]
 * @property {Player} [legalFor] The player for whom the user may color it.
 * @property {"x" | "y" | "hint"} [badge]
 * @property {boolean} [wins]
 * @property {boolean} [isLatest]
 */

const CLASSES = { PLAYER_FIRST: "first", PLAYER_SECOND: "second" };
const HALO = 6;
const STAR =
  "0,-11 3.2,-4.4 10.5,-3.4 5.2,1.7 6.5,8.9 0,5.5 -6.5,8.9 -5.2,1.7 -10.5,-3.4 -3.2,-4.4";

/**
 * A node's shape, around the origin. A legal move has a dashed border in the mover's color.
 * @param {number} width
 * @param {number} height
 * @param {Look} look
 */
export function body(width, height, { player, isColored, legalFor }) {
  const shape = box(width, height, cornerRadius(height, player));
  shape.classList.add("body", classOf(player));
  shape.classList.toggle("solid", isColored === true);
  if (legalFor) {
    shape.classList.add("dashed", `for-${classOf(legalFor)}`);
  }
  return shape;
}

/**
 * What lies behind a node's shape. It is a larger target for fingers, and shows the focus and the
 * latest move.
 * @param {number} width
 * @param {Player | undefined} player
 */
export function halo(width, player) {
  const radius = cornerRadius(NODE_HEIGHT, player) + HALO;
  const shape = box(width + 2 * HALO, NODE_HEIGHT + 2 * HALO, radius);
  shape.classList.add("halo", classOf(player));
  return shape;
}

/** @param {"x" | "y" | "hint" | "wins"} kind */
export function badge(kind) {
  if (kind === "hint") {
    return svg("polygon", { class: "hint", points: STAR });
  }
  const disc = svg("circle", { r: 8.5 });
  if (kind === "wins") {
    return svg("g", { class: "wins" }, disc, svg("path", { d: "M-4 0 l3 3.2 l5 -6.2" }));
  }
  return svg("g", { class: "letter" }, disc, svg("text", { y: kind === "x" ? 3.2 : 2.2 }, kind));
}

/**
 * @param {SVGElement} element
 * @param {number} x
 * @param {number} y
 */
export function moved(element, x, y) {
  element.setAttribute("transform", `translate(${x} ${y})`);
  return element;
}

/**
 * An edge stays between its two levels, since a long straight line would pass behind other nodes.
 * @param {Spot} from
 * @param {Spot} to
 */
export function curve(from, to) {
  const middle = (from.y + to.y) / 2;
  return `M${from.x} ${from.y} C${from.x} ${middle + 6} ${to.x} ${middle - 6} ${to.x} ${to.y}`;
}

/** @param {Player | undefined} player */
export function classOf(player) {
  return player ? CLASSES[player] : "nobody";
}

/**
 * @param {number} width
 * @param {number} height
 * @param {number} radius
 */
function box(width, height, radius) {
  return svg("rect", { x: -width / 2, y: -height / 2, width, height, rx: radius });
}

/**
 * @param {number} height
 * @param {Player | undefined} player
 */
function cornerRadius(height, player) {
  if (player === undefined) {
    return height / 4;
  }
  return player === "PLAYER_FIRST" ? 3 : height / 2;
}
