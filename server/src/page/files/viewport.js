// The frame that holds the picture: choosing a move by pointer or by keyboard, scrolling and zooming.

import { find } from "./dom.js";

const picture = find("board", SVGSVGElement);
const viewport = find("viewport", HTMLElement);
const zoomButton = find("zoom", HTMLButtonElement);

/**
 * Replaces the picture, and keeps the keyboard's focus on its node.
 * @param {SVGElement[]} layers
 * @param {number} width
 * @param {number} height
 */
export function showPicture(layers, width, height) {
  const focusedId = picture.querySelector(":focus")?.id;
  viewport.hidden = false;
  const viewBox = `0 0 ${width} ${height}`;
  if (picture.getAttribute("viewBox") !== viewBox) {
    // The zoom was chosen for another tree.
    viewport.classList.remove("zoomed-out");
  }
  picture.setAttribute("viewBox", viewBox);
  picture.style.setProperty("--width", `${width}px`);
  picture.style.setProperty("--aspect", String(width / height));
  picture.replaceChildren(...layers);
  restoreFocus(focusedId);
  scrollToLatest();
  offerZoom();
}

export function hidePicture() {
  viewport.hidden = true;
  picture.replaceChildren();
}

/**
 * Calls `play` with each node that the user chooses.
 * @param {(node: number) => void} play
 */
export function onMove(play) {
  /** @param {Event} event */
  const playTarget = ({ target }) => {
    const node = target instanceof Element ? target.closest(".legal") : null;
    if (node instanceof SVGElement) {
      play(Number(node.dataset.node));
    }
  };
  picture.addEventListener("click", playTarget);
  picture.addEventListener("keydown", (event) => {
    if (event.key === "Enter" || event.key === " ") {
      playTarget(event);
    } else if (event.key === "ArrowRight" || event.key === "ArrowDown") {
      focusNextMove(allNodes());
    } else if (event.key === "ArrowLeft" || event.key === "ArrowUp") {
      focusNextMove(allNodes().reverse());
    } else {
      return;
    }
    event.preventDefault();
  });
}

/** @returns {SVGElement[]} */
function allNodes() {
  return [...picture.querySelectorAll("g.node")].filter((node) => node instanceof SVGElement);
}

/**
 * The picture is one stop for the Tab key: the node that had the focus, or else the first legal move.
 * @param {string | undefined} focusedId
 */
function restoreFocus(focusedId) {
  const nodes = allNodes();
  const focused = nodes.find((node) => node.id === focusedId);
  const stop = focused ?? nodes.find((node) => node.matches(".legal"));
  stop?.setAttribute("tabindex", "0");
  focused?.focus({ preventScroll: true });
}

/**
 * Moves the focus to the next legal move in this order, and from the last back to the first.
 * @param {SVGElement[]} nodes
 */
function focusNextMove(nodes) {
  const current = nodes.findIndex((node) => node.matches(":focus"));
  const next = [...nodes.slice(current + 1), ...nodes].find((node) => node.matches(".legal"));
  if (next) {
    picture.querySelector('[tabindex="0"]')?.setAttribute("tabindex", "-1");
    next.setAttribute("tabindex", "0");
    next.focus();
  }
}

/** Brings the hint, the latest move or the root into sight. The page itself stays where it is. */
function scrollToLatest() {
  const [element] = [".hint", ".latest", ".node"].flatMap(
    (kind) => picture.querySelector(kind) ?? [],
  );
  if (!element) {
    return;
  }
  const frame = viewport.getBoundingClientRect();
  const { left, right, top, bottom } = element.getBoundingClientRect();
  if (left < frame.left || right > frame.right || top < frame.top || bottom > frame.bottom) {
    viewport.scrollBy(
      (left + right - frame.left - frame.right) / 2,
      (top + bottom - frame.top - frame.bottom) / 2,
    );
  }
}

/** Frames a tree that has to be scrolled, and offers to show more of it. */
function offerZoom() {
  const scrolls =
    viewport.scrollWidth > viewport.clientWidth || viewport.scrollHeight > viewport.clientHeight;
  viewport.classList.toggle("scrolls", scrolls);
  const isZoomedOut = viewport.matches(".zoomed-out");
  zoomButton.hidden = !scrolls && !isZoomedOut;
  zoomButton.textContent = isZoomedOut ? "Zoom in" : "Zoom out";
}

zoomButton.addEventListener("click", () => {
  viewport.classList.toggle("zoomed-out");
  scrollToLatest();
  offerZoom();
});
new ResizeObserver(offerZoom).observe(viewport);
