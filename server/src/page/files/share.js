// A position as a link, and as a curl command.

import { find } from "./dom.js";
import { Rejection } from "./game.js";
import { hasToken, SOLVE_ONE } from "./server.js";

/** @import { Game, Side } from "./game.js" */

/** Linux takes at most 128 KiB in one argument, and a character may take three bytes. */
const LONGEST_ARGUMENT = 40_000;
const COPIED_NOTE_MS = 2000;

/**
 * The position is in the link's fragment, which browsers send to no server.
 * @param {Game} game
 * @param {Side} side
 */
export function writeLink({ tree, n, moves }, side) {
  const fields = new URLSearchParams({ tree });
  if (n !== undefined) {
    fields.set("n", String(n));
  }
  fields.set("moves", moves.join(","));
  fields.set("you", side);
  const link = new URL(location.pathname, location.origin);
  link.hash = fields.toString().replaceAll("%2C", ",");
  return link.href;
}

/**
 * Reads the position in the page's address, if there is one.
 * @returns {{ game: Game, side: Side } | undefined}
 */
export function readLink() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const tree = fields.get("tree");
  if (tree === null) {
    return undefined;
  }
  const n = fields.get("n");
  const moves = fields.get("moves");
  const side = fields.get("you") ?? "both";
  if (side !== "red" && side !== "blue" && side !== "both") {
    throw new Rejection("The link is damaged: it names no side to play.");
  }
  const game = {
    tree,
    n: n === null ? undefined : readNumber(n),
    moves: moves ? moves.split(",").map(readNumber) : [],
  };
  return { game, side };
}

/** @param {string} text */
function readNumber(text) {
  if (!/^\d{1,10}$/.test(text)) {
    throw new Rejection("The link is damaged: its n and its moves must be whole numbers.");
  }
  return Number(text);
}

/**
 * A command for a POSIX shell. It names the variable TOKEN in place of the token.
 * @param {object} request
 */
export function curlCommand(request) {
  const body = quote(JSON.stringify(request));
  const curl = ["curl", "-H", quote("content-type: application/json")];
  if (hasToken()) {
    curl.push("-H", '"authorization: Bearer $TOKEN"');
  }
  const address = quote(SOLVE_ONE.href);
  if (body.length > LONGEST_ARGUMENT) {
    // printf is built into the shell, and so has no such limit.
    return ["printf %s", body, "|", ...curl, "-d @-", address].join(" ");
  }
  return [...curl, "-d", body, address].join(" ");
}

/** @param {string} text */
function quote(text) {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/**
 * Has a button copy the text of a field.
 * @param {string} buttonId
 * @param {string} fieldId
 */
export function copyOnClick(buttonId, fieldId) {
  const button = find(buttonId, HTMLButtonElement);
  const field = find(fieldId, HTMLInputElement);
  const label = button.textContent;
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(field.value);
      button.textContent = "Copied";
    } catch {
      // Browsers have no clipboard for a page that came from another machine without TLS.
      field.focus();
      field.select();
      button.textContent = "Now Ctrl-C";
    }
    setTimeout(() => {
      button.textContent = label;
    }, COPIED_NOTE_MS);
  });
}
