// What the page says about a position: whose turn it is, who can force a win, and why.

import { find, html, say } from "./dom.js";

/** @import { Side, View } from "./game.js" */
/** @import { Player, Solution } from "./server.js" */

export const NAMES = { PLAYER_FIRST: "Red", PLAYER_SECOND: "Blue" };
const REGIONS = { SIDE_PARENT: "Above x", SIDE_LEFT: "Left subtree", SIDE_RIGHT: "Right subtree" };

/** @param {Solution} solution */
export function nodeCount({ score }) {
  return score.first + score.second;
}

/**
 * @param {Side} side
 * @param {Player} player
 */
export function userPlays(side, player) {
  return side === "both" || side === NAMES[player].toLowerCase();
}

/**
 * Writes the two lines above the board.
 * @param {Solution} solution
 * @param {Side} side
 * @param {View} view
 */
export function describeTurn(solution, side, view) {
  const isDrawn = solution.board !== undefined;
  find("too-large", HTMLElement).hidden = isDrawn;
  if (isDrawn) {
    say("turn", solution.toMove ? turn(solution.toMove, solution, side) : result(solution, side));
    const remarks = [latestMove(solution), pass(solution), advice(solution, view)];
    say("remark", remarks.filter((remark) => remark !== "").join(" "));
  } else {
    say("turn", `A tree of ${count(nodeCount(solution))} nodes`);
    say("remark", `${forecast(solution)}.`);
  }
}

/**
 * @param {Player} mover
 * @param {Solution} solution
 * @param {Side} side
 */
function turn(mover, { played = [] }, side) {
  if (!userPlays(side, mover)) {
    return `The solver is playing ${NAMES[mover]}…`;
  }
  const whose = side === "both" ? `${NAMES[mover]}’s turn` : "Your turn";
  const task = ["choose x", "choose y"][played.length] ?? "color a marked node";
  return `${whose}: ${task}`;
}

/**
 * @param {Solution} solution
 * @param {Side} side
 */
function result(solution, side) {
  const player = winner(solution);
  if (player === undefined) {
    return `It is a draw, ${margin(solution)}`;
  }
  if (side === "both") {
    return `${NAMES[player]} wins, ${margin(solution)}`;
  }
  return `${userPlays(side, player) ? "You win" : "The solver wins"}, ${margin(solution)}`;
}

/** @param {Solution} solution */
function latestMove({ played = [] }) {
  const move = played.at(-1);
  if (move === undefined) {
    return "Red may open at any node.";
  }
  return `${NAMES[move.player]} ${played.length === 1 ? "opened at" : "took"} ${move.node}.`;
}

/**
 * The server lists no passes. One shows as the same player moving twice running.
 * @param {Solution} solution
 */
function pass({ played = [], toMove }) {
  const movers = [...played.map((move) => move.player), ...(toMove ? [toMove] : [])];
  const [previous, latest] = movers.slice(-2);
  if (latest === undefined || latest !== previous) {
    return "";
  }
  const passer = latest === "PLAYER_FIRST" ? "Blue" : "Red";
  return toMove
    ? `${passer} has no uncolored neighbour left, and must pass.`
    : `${passer} had no uncolored neighbour left, and had to pass.`;
}

/**
 * @param {Solution} solution
 * @param {View} view
 */
function advice({ bestMove, topMoves = [] }, view) {
  const sentences = [];
  if (view.showsHint) {
    sentences.push(`A best move is ${bestMove}.`);
  }
  if (view.isUsersTurn && view.showsWinningMoves && topMoves.length === 0) {
    sentences.push("No move wins against perfect play.");
  }
  return sentences.join(" ");
}

/**
 * Writes the verdict, and the regions that explain it.
 * @param {Solution} solution
 * @param {number[]} moves
 */
export function describeOutlook(solution, moves) {
  const isClassic = moves.length <= 1;
  const answer = winner(solution) === "PLAYER_SECOND" ? "Yes" : "No";
  find("analysis", HTMLElement).hidden = false;
  if (isClassic) {
    say("question", "Can the second player force a win?");
    say("verdict", `${answer}. ${forecast(solution)}.`);
  } else {
    say("question", solution.toMove ? "With perfect play from here" : "The result");
    say("verdict", `${forecast(solution)}.`);
  }
  say("reason", reason(solution, moves));

  const { regions = [] } = solution;
  const rows = regions.map(({ side, size }) => regionRow(REGIONS[side], size, nodeCount(solution)));
  find("regions", HTMLElement).replaceChildren(...rows);
}

/**
 * @param {Solution} solution
 * @param {number[]} moves
 */
function reason(solution, [x, y]) {
  if (x === undefined) {
    return "That is the result if Red finds the best opening, and both play perfectly.";
  }
  if (solution.regions === undefined) {
    return "Red has colored the only node.";
  }
  if (y !== undefined) {
    return (
      `x = ${x} cut the rest of the tree into regions, and Blue could claim one of them. ` +
      `A win took one with more than half of the ${count(nodeCount(solution))} nodes.`
    );
  }
  return (
    `x = ${x} cuts the rest of the tree into regions, and Blue can claim any one of them. ` +
    `To win, Blue needs one with more than half of the ${count(nodeCount(solution))} nodes.`
  );
}

/**
 * A region's name and size, with a bar on which the style sheet marks the half.
 * @param {string} name
 * @param {number} size
 * @param {number} nodes
 */
function regionRow(name, size, nodes) {
  const bar = html("div");
  bar.style.width = `${(100 * size) / nodes}%`;
  return html("tr", html("th", name), html("td", bar), html("td", count(size)));
}

/** @param {Solution} solution */
function forecast(solution) {
  const player = winner(solution);
  return player
    ? `${NAMES[player]} wins, ${margin(solution)}`
    : `It is a draw, ${margin(solution)}`;
}

/**
 * @param {Solution} solution
 * @returns {Player | undefined}
 */
function winner({ outcome }) {
  if (outcome === "OUTCOME_DRAW") {
    return undefined;
  }
  return outcome === "OUTCOME_FIRST_WINS" ? "PLAYER_FIRST" : "PLAYER_SECOND";
}

/** @param {Solution} solution */
function margin({ score: { first, second } }) {
  return `${count(Math.max(first, second))} to ${count(Math.min(first, second))}`;
}

/** @param {number} number */
function count(number) {
  return number.toLocaleString("en");
}
