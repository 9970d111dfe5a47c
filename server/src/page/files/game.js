// A game, and where one comes from: pasted text, or chance. Whether its list is a tree, and whether
// its moves are legal, is for the server to say.

/**
 * @typedef {object} Game
 * @property {string} tree The level-order list, as it was written.
 * @property {number | undefined} n The number of nodes, if it is to be checked.
 * @property {number[]} moves x, y and the later moves.
 */

/** @typedef {"red" | "blue" | "both"} Side What the user plays. The solver plays the rest. */

/**
 * What the user may see and do.
 * @typedef {object} View
 * @property {boolean} isUsersTurn
 * @property {boolean} showsHint
 * @property {boolean} showsOwners
 * @property {boolean} showsWinningMoves
 */

/** @type {Game} */
export const FIRST_EXAMPLE = { tree: "[1,2,3,4,5,6,7,8,9,10,11]", n: 11, moves: [3] };

/** What is wrong with the user's input. The message is shown beside it. */
export class Rejection extends Error {}

const LABEL = /["']?\b(root|n|x)["']?\s*[=:＝：]/i;
const INPUT_HEADING = /^[\s*]*(input|输入)\**[:：]\**/i;
const LATER_HEADING = /\*{0,2}(\boutput\b|\bexplanation\b|输出|解释)/i;

/**
 * Reads a list, or picks root, n and x out of an example such as
 * "Input: root = [1,2,3], n = 3, x = 1  Output: false".
 * @param {string} text
 * @returns {Game}
 */
export function readGame(text) {
  const roots = text.match(/\broot["']?\s*[=:＝：]/gi) ?? [];
  const inputs = text.match(/(\binput|输入)\**[:：]/gi) ?? [];
  if (roots.length > 1 || inputs.length > 1) {
    throw new Rejection("The text has several trees. Paste one example at a time.");
  }
  const [input = ""] = text.split(LATER_HEADING, 1);
  // Splitting at a pattern with a group gives the text before the first label, and then each label
  // followed by its value.
  const [unlabelled = "", ...labelled] = input.replace(INPUT_HEADING, "").split(LABEL);

  /** @type {Map<string, string>} */
  const values = new Map();
  for (let index = 0; index < labelled.length; index += 2) {
    const [label = "", value = ""] = labelled.slice(index, index + 2);
    if (values.has(label.toLowerCase())) {
      throw new Rejection(`The text gives ${label} twice. Leave one of them out.`);
    }
    values.set(label.toLowerCase(), value);
  }

  if (values.has("root") && /[[=]/.test(unlabelled)) {
    throw new Rejection("The text has a list or a value before root. Give only root, n and x.");
  }

  // In Markdown, each of root, n and x may stand between backticks of its own.
  const list = values.get("root")?.replaceAll("`", "") ?? unlabelled;
  const tree = list.trim().replace(/[,;，]$/, "");
  const x = readNumber("x", values.get("x"));
  return { tree, n: readNumber("n", values.get("n")), moves: x === undefined ? [] : [x] };
}

/**
 * @param {string} label
 * @param {string | undefined} text The value, with the punctuation that follows it.
 */
function readNumber(label, text) {
  if (text === undefined) {
    return undefined;
  }
  const digits = /^\s*(\d{1,10})[\s,;，.。`*}]*$/.exec(text)?.[1];
  if (digits === undefined) {
    throw new Rejection(
      `Give ${label} as a whole number with nothing after it, as in ${label} = 3.`,
    );
  }
  return Number(digits);
}

/**
 * The tree and the opening as the problem writes them, which `readGame` reads back.
 * @param {Game} game
 */
export function writeGame({ tree, n, moves: [x] }) {
  const numbers = [];
  if (n !== undefined) {
    numbers.push(`n = ${n}`);
  }
  if (x !== undefined) {
    numbers.push(`x = ${x}`);
  }
  return numbers.length > 0 ? `root = ${tree},\n${numbers.join(", ")}` : `root = ${tree}`;
}

/**
 * A tree of 11 to 21 nodes. Its opening is near the top, where either player may be the winner.
 * @returns {Game}
 */
export function randomGame() {
  /** @param {number} count */
  const pick = (count) => Math.floor(Math.random() * count);
  const n = 11 + 2 * pick(6);

  const slots = ["1"];
  let nodes = 1;
  while (nodes < n) {
    // Each node brings two slots. If the last of them stayed empty, the tree could grow no further.
    const isLastSlot = slots.length === 2 * nodes;
    if (isLastSlot || pick(4) > 0) {
      nodes += 1;
      slots.push(String(nodes));
    } else {
      slots.push("null");
    }
  }
  return { tree: `[${slots.join(",")}]`, n, moves: [1 + pick(5)] };
}
