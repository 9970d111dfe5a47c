// The course of a game. Every action names a position and calls `goTo`, which asks the server about
// it and shows the answer. The page itself knows no rule of the game.

import { drawBoard } from "./board.js";
import { find, say } from "./dom.js";
import { FIRST_EXAMPLE, Rejection, randomGame, readGame, writeGame } from "./game.js";
import { positionFields, solve } from "./server.js";
import { copyOnClick, curlCommand, readLink, writeLink } from "./share.js";
import { onMove } from "./viewport.js";
import { describeOutlook, describeTurn, nodeCount, userPlays } from "./words.js";

/** @import { Game, Side } from "./game.js" */
/** @import { Solution } from "./server.js" */

const MOST_NODES_DRAWN = 255;
const LISTS = { includeBoard: true, includePlayed: true, includeLine: true, onlyWinning: true };

/** The solver pauses before it moves, so that the user sees two moves and not one. */
const SOLVER_PAUSE_MS = 450;
/** While the user must pass, the solver hurries. */
const SOLVER_PAUSE_AFTER_PASS_MS = 150;

const treeField = find("tree", HTMLTextAreaElement);
const sides = find("sides", HTMLFieldSetElement);
const ownersSwitch = find("show-owners", HTMLInputElement);
const winningSwitch = find("show-winning", HTMLInputElement);

/**
 * The position on the page.
 * @type {{ game: Game, solution: Solution, showsHint: boolean } | undefined}
 */
let shown;

/** @type {Side} */
let side = "blue";

/**
 * The request under way. A newer one aborts it, so a late reply is never shown.
 * @type {AbortController | undefined}
 */
let request;

/** @type {number | undefined} */
let solverTimer;

/**
 * Asks about a position and shows it. If the server rejects it, the page keeps its old position.
 * @param {Game} game
 * @param {Side} [newSide] What the user plays from then on.
 * @returns {Promise<boolean>} Whether the position is now shown.
 */
async function goTo(game, newSide) {
  clearTimeout(solverTimer);
  request?.abort();
  request = new AbortController();
  const { signal } = request;
  try {
    shown = { game, solution: await solveForDrawing(game, signal), showsHint: false };
  } catch (error) {
    if (!signal.aborted) {
      request = undefined;
      showRejection(error);
    }
    return false;
  }
  request = undefined;
  side = newSide ?? side;
  render();
  return true;
}

/**
 * A new tree is first asked about without its board, which may be too large to be of use.
 * @param {Game} game
 * @param {AbortSignal} signal
 */
async function solveForDrawing(game, signal) {
  const isAlreadyDrawn = shown?.game.tree === game.tree && shown.solution.board !== undefined;
  if (!isAlreadyDrawn) {
    const verdict = await solve(positionFields(game), signal);
    if (nodeCount(verdict) > MOST_NODES_DRAWN) {
      return verdict;
    }
  }
  return solve({ ...positionFields(game), ...LISTS }, signal);
}

/**
 * Starts on a game that the user has typed, drawn by lot or followed a link to.
 * @param {() => { game: Game, side: Side }} read It may throw a `Rejection`.
 */
async function start(read) {
  say("rejection", "");
  treeField.ariaInvalid = "false";
  try {
    const { game, side } = read();
    if (await goTo(game, side)) {
      // On a phone, the form lies below the board.
      find("turn", HTMLElement).scrollIntoView({ block: "nearest" });
    } else {
      // The old game goes on.
      render();
    }
  } catch (error) {
    showRejection(error);
  }
}

/**
 * Gives the user the side that is to move in a new game, unless they play both.
 * @param {Game} game
 * @returns {{ game: Game, side: Side }}
 */
function withSideToMove(game) {
  const toMove = game.moves.length === 0 ? "red" : "blue";
  return { game, side: side === "both" ? side : toMove };
}

/** @param {unknown} error */
function showRejection(error) {
  if (!(error instanceof Rejection)) {
    throw error;
  }
  say("rejection", error.message);
  treeField.ariaInvalid = "true";
  if (!shown) {
    say("turn", "There is no tree to draw");
  }
}

/** Brings the whole page up to date, and has the solver move if it is its turn. */
function render() {
  clearTimeout(solverTimer);
  if (!shown) {
    return;
  }
  const { game, solution, showsHint } = shown;
  const mover = solution.board ? solution.toMove : undefined;
  const isUsersTurn = mover !== undefined && userPlays(side, mover);
  const isSolversTurn = mover !== undefined && !isUsersTurn;
  const view = {
    isUsersTurn,
    showsHint: showsHint && isUsersTurn,
    showsOwners: ownersSwitch.checked,
    showsWinningMoves: winningSwitch.checked,
  };
  describeTurn(solution, side, view);
  describeOutlook(solution, game.moves);
  drawBoard(solution, view);

  for (const choice of sides.querySelectorAll("input")) {
    choice.checked = choice.value === side;
  }
  enable("hint", isUsersTurn);
  enable("undo", usersMoves().length > 0);
  enable("restart", usersMoves().length > 0);
  enable("play-out", mover !== undefined);

  const link = writeLink(game, side);
  find("share", HTMLElement).hidden = false;
  find("link", HTMLInputElement).value = link;
  find("curl", HTMLInputElement).value = curlCommand({
    ...positionFields(game),
    includeBoard: view.showsOwners || undefined,
    onlyWinning: view.showsWinningMoves || undefined,
  });

  if (request) {
    // A newer position is on its way.
    return;
  }
  const hasUserPassed = isSolversTurn && solution.played?.at(-1)?.player === mover;
  // Browsers limit how often the address may change, so it skips the solver's quick moves.
  if (!hasUserPassed) {
    history.replaceState(null, "", link);
  }
  if (isSolversTurn && solution.bestMove !== undefined) {
    const pause = hasUserPassed ? SOLVER_PAUSE_AFTER_PASS_MS : SOLVER_PAUSE_MS;
    solverTimer = setTimeout(play, pause, [solution.bestMove]);
  }
}

/**
 * A button that is disabled this way keeps the keyboard's focus.
 * @param {string} id
 * @param {boolean} isEnabled
 */
function enable(id, isEnabled) {
  find(id, HTMLButtonElement).ariaDisabled = String(!isEnabled);
}

/**
 * @param {string} id
 * @param {() => void} action
 */
function onClick(id, action) {
  const button = find(id, HTMLButtonElement);
  button.addEventListener("click", () => {
    if (button.ariaDisabled !== "true") {
      action();
    }
  });
}

/** @param {number[]} nodes */
function play(nodes) {
  if (shown) {
    goTo({ ...shown.game, moves: [...shown.game.moves, ...nodes] });
  }
}

/** The indexes, among the moves so far, of those that the user's side has made. */
function usersMoves() {
  const played = shown?.solution.played ?? [];
  return played.flatMap((move, index) => (userPlays(side, move.player) ? [index] : []));
}

/**
 * Takes back a move and all that followed it.
 * @param {number | undefined} index
 */
function takeBack(index) {
  if (shown && index !== undefined) {
    goTo({ ...shown.game, moves: shown.game.moves.slice(0, index) });
  }
}

function followLink() {
  start(() => {
    const linked = readLink() ?? { game: FIRST_EXAMPLE, side: "blue" };
    treeField.value = writeGame(linked.game);
    return linked;
  });
}

onMove((node) => play([node]));
onClick("undo", () => takeBack(usersMoves().at(-1)));
onClick("restart", () => takeBack(usersMoves().at(0)));
onClick("play-out", () => play((shown?.solution.line ?? []).map((move) => move.node)));
onClick("hint", () => {
  if (shown) {
    shown.showsHint = true;
    render();
  }
});
onClick("random", () => {
  const game = randomGame();
  treeField.value = writeGame(game);
  start(() => withSideToMove(game));
});
copyOnClick("copy-link", "link");
copyOnClick("copy-curl", "curl");

find("tree-form", HTMLFormElement).addEventListener("submit", (event) => {
  event.preventDefault();
  start(() => withSideToMove(readGame(treeField.value)));
});
treeField.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    treeField.form?.requestSubmit();
  }
});
sides.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLInputElement) {
    side = /** @type {Side} */ (target.value);
    render();
  }
});
ownersSwitch.addEventListener("change", render);
winningSwitch.addEventListener("change", render);
window.addEventListener("hashchange", followLink);

followLink();
