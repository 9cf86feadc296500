// The difference between two walks, piece by piece.
import { digestOf } from './lines.js';

/** @typedef {import('./lines.js').Line} Line */
/** @typedef {import('./lines.js').Piece} Piece */
/** @typedef {{ piece: Piece, line: Line }} Placed */
/** @typedef {{ added: Placed[], removed: Placed[], moved: Placed[] }} Difference */

/** Whether a box scrolls follows from the layout, and is no change of its own. @param {Line[]} lines @param {Set<Line>} shared */
function placedIn(lines, shared) {
  const own = lines.filter((line) => !shared.has(line));
  return own.flatMap((line) =>
    line.pieces.filter(({ role }) => role !== 'scrollable').map((piece) => ({ piece, line })),
  );
}

/** Each with a number of its own. @param {Placed[]} before @param {Placed[]} after */
function blocksInBoth(before, after) {
  const [then, now] = [before, after].map((side) => new Set(side.map(({ line }) => line.owner)));
  return new Map([...then.intersection(now)].map((block, number) => [block, number]));
}

/** Pairs off the pieces that say the same: on the same node first, then in the same line, then anywhere.
 * Text does not leave a block that stays: the 2 that one counter has reached is not the 2 that another has left.
 * @param {Placed[]} before @param {Placed[]} after */
function pair(before, after) {
  /** @type {Set<Placed>} */
  const paired = new Set();
  const staying = blocksInBoth(before, after);
  const byKey = (/** @type {Placed} */ { piece, line }) =>
    `${piece.role ? '' : (staying.get(line.owner) ?? '')} ${piece.key}`;
  const byNode = (/** @type {Placed} */ { piece }) => piece.node;
  /** @type {Map<Line, number>} */
  const digests = new Map();
  const byLine = (/** @type {Placed} */ { piece, line }) => {
    if (!digests.has(line)) digests.set(line, digestOf([line]));
    return `${digests.get(line)} ${piece.key}`;
  };
  for (const groupOf of [byNode, byLine, byKey]) {
    const unpaired = before.filter((one) => !paired.has(one)).reverse();
    const waiting = Map.groupBy(unpaired, /** @type {(one: Placed) => unknown} */ (groupOf));
    for (const one of after) {
      const group = paired.has(one) ? undefined : waiting.get(groupOf(one));
      if (group?.at(-1)?.piece.key === one.piece.key) paired.add(one).add(/** @type {Placed} */ (group.pop()));
    }
  }
  return paired;
}

/** A redraw of the same content is no difference; the same content in another order is.
 * @param {Line[]} linesBefore @param {Line[]} linesAfter @returns {Difference} */
export function diff(linesBefore, linesAfter) {
  // The very same line object comes from the memo: nothing has touched it.
  const shared = new Set(linesBefore).intersection(new Set(linesAfter));
  const [before, after] = [placedIn(linesBefore, shared), placedIn(linesAfter, shared)];
  const paired = pair(before, after);
  const stayed = before.filter((one) => paired.has(one));
  return {
    added: after.filter((one) => !paired.has(one)),
    removed: before.filter((one) => !paired.has(one)),
    moved: after.filter((one) => paired.has(one)).filter((one, index) => one.piece.key !== stayed[index].piece.key),
  };
}
