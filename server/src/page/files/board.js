// The picture of the tree, and its legend.

import { find, html, svg } from "./dom.js";
import { layOut, NODE_HEIGHT } from "./layout.js";
import { badge, body, classOf, curve, halo, moved } from "./shapes.js";
import { hidePicture, showPicture } from "./viewport.js";
import { NAMES } from "./words.js";

/** @import { View } from "./game.js" */
/** @import { Spot } from "./layout.js" */
/** @import { BoardNode, Solution } from "./server.js" */
/** @import { Look } from "./shapes.js" */

/**
 * Draws the board of a solution, or nothing if it has none.
 * @param {Solution} solution
 * @param {View} view
 */
export function drawBoard(solution, view) {
  const { board = [], played = [] } = solution;
  const looks = new Map(board.map((node) => [node.node, lookOf(node, solution, view)]));
  drawLegend([...looks.values()]);
  if (board.length === 0) {
    hidePicture();
    return;
  }

  const { spots, width, height } = layOut(board);
  const regions = svg("g", { class: "regions" });
  const edges = svg("g", {});
  const nodes = svg("g", {});
  // The regions matter until the second player has chosen one.
  const x = played.length === 1 ? played[0]?.node : undefined;
  for (const { node, parent } of board) {
    const spot = /** @type {Spot} */ (spots.get(node));
    const look = looks.get(node) ?? {};
    const isInRegion = x !== undefined && node !== x;
    nodes.append(placedNode(node, spot, look));
    if (isInRegion) {
      const reach = (spot.width - NODE_HEIGHT) / 2;
      regions.append(svg("path", { d: `M${spot.x - reach} ${spot.y} h${2 * reach}` }));
    }
    if (parent !== undefined) {
      const above = /** @type {Spot} */ (spots.get(parent));
      const d = curve(above, spot);
      const player = look.player === looks.get(parent)?.player ? look.player : undefined;
      edges.append(svg("path", { d, class: `edge ${classOf(player)}` }));
      if (isInRegion && parent !== x) {
        regions.append(svg("path", { d }));
      }
    }
  }

  showPicture([regions, edges, nodes], width, height);
}

/**
 * @param {BoardNode} boardNode
 * @param {Solution} solution
 * @param {View} view
 * @returns {Look}
 */
function lookOf({ node, color, owner, isLegalMove }, solution, view) {
  const { toMove, bestMove, played = [], topMoves = [] } = solution;
  /** @type {Look} */
  const look = {
    player: view.showsOwners ? owner : color,
    isColored: color !== undefined,
    isLatest: node === played.at(-1)?.node,
  };
  if (view.isUsersTurn && isLegalMove) {
    look.legalFor = toMove;
    look.wins = view.showsWinningMoves && topMoves.some((move) => move.node === node);
  }
  if (node === played[0]?.node) {
    look.badge = "x";
  } else if (node === played[1]?.node) {
    look.badge = "y";
  } else if (node === bestMove && view.showsHint) {
    look.badge = "hint";
  }
  return look;
}

/**
 * @param {number} node
 * @param {Spot} spot
 * @param {Look} look
 */
function placedNode(node, { x, y, width }, look) {
  const attributes = {
    id: `node-${node}`,
    "data-node": node,
    transform: `translate(${x} ${y})`,
    tabindex: -1,
    role: look.legalFor ? "button" : "img",
    "aria-label": describe(node, look),
  };
  const label = svg("text", { class: "label", y: 5 }, String(node));
  const group = svg(
    "g",
    attributes,
    halo(width, look.player),
    body(width, NODE_HEIGHT, look),
    label,
  );
  if (look.badge) {
    group.append(moved(badge(look.badge), width / 2, -NODE_HEIGHT / 2));
  }
  if (look.wins) {
    group.append(moved(badge("wins"), -width / 2, -NODE_HEIGHT / 2));
  }
  group.classList.add("node");
  group.classList.toggle("legal", look.legalFor !== undefined);
  group.classList.toggle("colored", look.isColored === true);
  group.classList.toggle("latest", look.isLatest === true);
  return group;
}

/**
 * What a screen reader says of a node.
 * @param {number} node
 * @param {Look} look
 */
function describe(node, { player, isColored, badge, wins }) {
  const words = [`Node ${node}`];
  if (player) {
    words.push(isColored ? NAMES[player] : `ends as ${NAMES[player]}`);
  }
  if (badge) {
    words.push(badge);
  }
  if (wins) {
    words.push("wins");
  }
  return words.join(", ");
}

/**
 * Explains the marks that are in the picture.
 * @param {Look[]} looks
 */
function drawLegend(looks) {
  /** @type {[SVGElement, string][]} */
  const entries = [];
  for (const player of /** @type {const} */ (["PLAYER_FIRST", "PLAYER_SECOND"])) {
    const own = looks.filter((look) => look.player === player);
    const colored = own.filter((look) => look.isColored).length;
    entries.push([body(14, 14, { player, isColored: true }), `${NAMES[player]} has ${colored}`]);
    if (own.length > colored) {
      entries.push([body(14, 14, { player }), `ends with ${own.length}`]);
    }
  }
  const legalFor = looks.find((look) => look.legalFor)?.legalFor;
  if (legalFor) {
    entries.push([body(16, 16, { legalFor }), "legal move"]);
  }
  if (looks.some((look) => look.wins)) {
    entries.push([badge("wins"), "wins"]);
  }
  if (looks.some((look) => look.badge === "hint")) {
    entries.push([badge("hint"), "best move"]);
  }

  const frame = { viewBox: "-12 -12 24 24", "aria-hidden": "true" };
  find("legend", HTMLElement).replaceChildren(
    ...entries.map(([sign, meaning]) => html("li", svg("svg", frame, sign), meaning)),
  );
}
