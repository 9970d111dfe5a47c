// Asking the server, and waiting for it while it is away or wants a token.

import { find, say } from "./dom.js";
import { Rejection } from "./game.js";

/** @import { Game } from "./game.js" */

// These types are the parts of treecolor.v1.Solution that the page uses. Protobuf's JSON leaves out
// what is unset, false or empty.

/** @typedef {"PLAYER_FIRST" | "PLAYER_SECOND"} Player */
/** @typedef {"SIDE_LEFT" | "SIDE_RIGHT" | "SIDE_PARENT"} Direction */
/** @typedef {{ player: Player, node: number }} Move */

/**
 * @typedef {object} BoardNode
 * @property {number} node
 * @property {number} [parent]
 * @property {Direction} [side]
 * @property {Player} [color]
 * @property {Player} owner
 * @property {boolean} [isLegalMove]
 */

/**
 * @typedef {object} Solution
 * @property {"OUTCOME_FIRST_WINS" | "OUTCOME_SECOND_WINS" | "OUTCOME_DRAW"} outcome
 * @property {{ first: number, second: number }} score
 * @property {Player} [toMove]
 * @property {number} [bestMove]
 * @property {{ node: number, size: number, side: Direction }[]} [regions]
 * @property {{ node: number }[]} [topMoves]
 * @property {Move[]} [played]
 * @property {Move[]} [line]
 * @property {BoardNode[]} [board]
 */

/**
 * The body of a failure. One that comes from a proxy has none of these keys.
 * @typedef {object} Failure
 * @property {string} [code]
 * @property {string} [message]
 * @property {{ debug?: { reason?: string } }[]} [details]
 */

/** To host the page elsewhere, put the server's whole address here. */
export const SOLVE_ONE = new URL("treecolor.v1.SolverService/SolveOne", document.baseURI);

const TIMEOUT_MS = 15_000;
const FIRST_BACKOFF_MS = 500;
const LONGEST_BACKOFF_MS = 4000;

const DOWN = "The server does not answer. The game will go on when it is back.";
const OVERLOADED = "The server is overloaded. The game will go on in a moment.";

/** The token lives only here, so it is gone when the page is closed or reloaded. */
let token = "";

export function hasToken() {
  return token !== "";
}

/**
 * The fields of a request that state the position.
 * @param {Game} game
 */
export function positionFields({ tree, n, moves: [x, y, ...later] }) {
  return {
    tree: { text: tree },
    n,
    x,
    y,
    moves: later.length > 0 ? later : undefined,
    findOpening: x === undefined ? true : undefined,
  };
}

/**
 * Asks until the server answers. It throws a `Rejection` if the request is at fault, and the
 * signal's reason once that has been aborted.
 * @param {object} request
 * @param {AbortSignal} signal
 * @returns {Promise<Solution>}
 */
export async function solve(request, signal) {
  let backoff = FIRST_BACKOFF_MS;
  for (;;) {
    const { status, body } = await post(request, signal);
    signal.throwIfAborted();
    const outage = describeOutage(status, body);
    say("outage", outage ?? "");
    if (outage !== undefined) {
      // The jitter keeps a whole class from coming back at the same instant.
      await sleep(backoff * (0.75 + Math.random() / 2));
      backoff = Math.min(2 * backoff, LONGEST_BACKOFF_MS);
    } else if (status === 401) {
      token = await askForToken(signal);
    } else if (status === 200) {
      return /** @type {Solution} */ (body);
    } else {
      throw new Rejection(body.message ?? `The request was refused, with HTTP status ${status}.`);
    }
  }
}

/**
 * Sends one request. The status is 0 if no usable answer came.
 * @param {object} request
 * @param {AbortSignal} signal
 * @returns {Promise<{ status: number, body: Failure & Partial<Solution> }>}
 */
async function post(request, signal) {
  const headers = new Headers({ "content-type": "application/json" });
  if (hasToken()) {
    headers.set("authorization", `Bearer ${token}`);
  }
  try {
    const response = await fetch(SOLVE_ONE, {
      method: "POST",
      headers,
      body: JSON.stringify(request),
      signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
    });
    // A proxy's own error is not JSON, but its status still says what happened.
    const body = response.ok ? await response.json() : await response.json().catch(() => ({}));
    return { status: response.status, body };
  } catch {
    return { status: 0, body: {} };
  }
}

/**
 * What to tell the user, if the same request may succeed later.
 * @param {number} status
 * @param {Failure} failure
 */
function describeOutage(status, { code, details = [] }) {
  // From treecolor, which gives a code, 429 means a game that is too large.
  const isRateLimited = status === 429 && code === undefined;
  if (isRateLimited || details.some((detail) => detail.debug?.reason === "OVERLOADED")) {
    return OVERLOADED;
  }
  return status === 0 || status >= 500 ? DOWN : undefined;
}

/**
 * Shows the token's form until it is submitted, or until the request is given up.
 * @param {AbortSignal} signal
 * @returns {Promise<string>}
 */
function askForToken(signal) {
  const form = find("token-form", HTMLFormElement);
  const field = find("token", HTMLInputElement);
  say("token-label", hasToken() ? "The server refused that token." : "This server needs a token.");
  form.hidden = false;
  field.focus();
  return new Promise((resolve, reject) => {
    signal.addEventListener("abort", () => {
      form.hidden = true;
      reject(signal.reason);
    });
    form.onsubmit = (event) => {
      event.preventDefault();
      resolve(field.value.trim());
      form.reset();
      form.hidden = true;
    };
  });
}

/** @param {number} milliseconds */
function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
