// Where each node of a tree is drawn. Subtrees are pushed together until their outlines meet, and a
// parent is centered above its children.

/** @import { BoardNode } from "./server.js" */

/**
 * @typedef {object} Spot
 * @property {number} x The node's center.
 * @property {number} y
 * @property {number} width
 */

/**
 * For each level of a subtree, how far its nodes reach to either side of its root's center.
 * @typedef {{ left: number, right: number }[]} Outline
 */

export const NODE_HEIGHT = 32;
const LEVEL_HEIGHT = 66;
const GAP = 16;
/** An only child is set off by this much, to show which side it is on. */
const ONLY_CHILD_OFFSET = 22;
const MARGIN = 28;

/**
 * @param {BoardNode[]} board Each parent comes before its children.
 * @returns {{ spots: Map<number, Spot>, width: number, height: number }}
 */
export function layOut(board) {
  const { offsets, outline } = placeBelowParents(board);
  const left = Math.min(...outline.map((level) => level.left));
  const right = Math.max(...outline.map((level) => level.right));

  /** @type {Map<number, Spot>} */
  const spots = new Map();
  for (const { node, parent } of board) {
    const above = parent === undefined ? undefined : spots.get(parent);
    spots.set(node, {
      x: above ? above.x + (offsets.get(node) ?? 0) : MARGIN - left,
      y: above ? above.y + LEVEL_HEIGHT : MARGIN + NODE_HEIGHT / 2,
      width: nodeWidth(node),
    });
  }
  return {
    spots,
    width: right - left + 2 * MARGIN,
    height: (outline.length - 1) * LEVEL_HEIGHT + NODE_HEIGHT + 2 * MARGIN,
  };
}

/**
 * Works from the leaves up. Returns how far each node is to the right of its parent, and the outline
 * of the whole tree.
 * @param {BoardNode[]} board
 */
function placeBelowParents(board) {
  /** @type {Map<number, number>} */
  const offsets = new Map();
  /** @type {Map<string, { node: number, outline: Outline }>} */
  const subtrees = new Map();
  /** @type {Outline} */
  let outline = [];

  for (const { node, parent, side } of board.toReversed()) {
    const left = subtrees.get(`${node} SIDE_LEFT`);
    const right = subtrees.get(`${node} SIDE_RIGHT`);
    const offset = left && right ? distance(left.outline, right.outline) / 2 : ONLY_CHILD_OFFSET;

    const half = nodeWidth(node) / 2;
    outline = [{ left: -half, right: half }];
    if (left) {
      offsets.set(left.node, -offset);
      addChild(outline, left.outline, -offset);
    }
    if (right) {
      offsets.set(right.node, offset);
      addChild(outline, right.outline, offset);
    }
    subtrees.set(`${parent} ${side}`, { node, outline });
  }
  return { offsets, outline };
}

/**
 * How far apart two siblings must be, so that their subtrees keep a gap on every level.
 * @param {Outline} left
 * @param {Outline} right
 */
function distance(left, right) {
  const overlaps = left.map((level, depth) => level.right - (right[depth]?.left ?? Infinity));
  return Math.max(...overlaps) + GAP;
}

/**
 * Widens the outline of a parent by that of a child.
 * @param {Outline} outline
 * @param {Outline} child
 * @param {number} offset
 */
function addChild(outline, child, offset) {
  for (const [depth, level] of child.entries()) {
    const known = outline[depth + 1] ?? { left: Infinity, right: -Infinity };
    outline[depth + 1] = {
      left: Math.min(known.left, level.left + offset),
      right: Math.max(known.right, level.right + offset),
    };
  }
}

/** @param {number} node */
function nodeWidth(node) {
  return Math.max(NODE_HEIGHT, 14 + 9 * String(node).length);
}
