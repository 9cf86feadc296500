// The difference between two walks, piece by piece. A piece is matched by its node, or else by its words in its place.
import { digestOf } from '../snapshot/lines.js';

/** @typedef {{ piece: Piece, line: Line, inNewBlock?: boolean }} Placed */
/**
 * @typedef {object} Position
 * @property {Line | null} anchor The last line before it that nothing has touched.
 * @property {object | null} place The last thing before it that is in both walks: such a line, or a piece's node.
 */
/** @typedef {Placed & Position} Located */
/** @typedef {{ added: Placed[], removed: Placed[], moved: Placed[] }} Difference */

/** With fewer new lines than this, a place has been edited and not replaced. */
const LINES_OF_A_NEW_VIEW = 3;

/** The pieces of the touched lines. `scrollable` is left out: it follows from the layout, and is no change by itself.
 * @param {Line[]} lines @param {Set<Line>} untouched */
function piecesIn(lines, untouched) {
  /** @type {Located[]} */
  const all = [];
  /** @type {Line | null} */
  let anchor = null;
  for (const line of lines) {
    if (untouched.has(line)) anchor = line;
    else
      for (const piece of line.pieces) if (piece.role !== 'scrollable') all.push({ piece, line, anchor, place: null });
  }
  return all;
}

/** The pieces of two walks, and which of them are the same. */
class Pairing {
  /** @type {Map<Located, Located>} In both directions. */
  twins = new Map();
  /** @type {Map<unknown, number>} */
  #numbers = new Map();

  /** @param {Located[]} before @param {Located[]} after */
  constructor(before, after) {
    this.before = before;
    this.after = after;
  }

  /** A number for an object, to be a part of a key. @param {unknown} thing */
  numberOf(thing) {
    if (!this.#numbers.has(thing)) this.#numbers.set(thing, this.#numbers.size);
    return this.#numbers.get(thing);
  }

  /** @param {Located[]} side */
  unpaired(side) {
    return side.filter((one) => !this.twins.has(one));
  }

  /** Pairs off, in order, the pieces that say the same and are in the same group.
   * @param {(one: Located) => string} groupOf */
  pairBy(groupOf) {
    const keyOf = (/** @type {Located} */ one) => `${groupOf(one)} ${one.piece.key}`;
    const waiting = Map.groupBy(this.unpaired(this.before).reverse(), keyOf);
    for (const one of waiting.size ? this.unpaired(this.after) : []) {
      const twin = waiting.get(keyOf(one))?.pop();
      if (twin) this.twins.set(one, twin).set(twin, one);
    }
  }

  /** Gives a place to each piece that is not paired yet. @param {Located[]} side */
  locate(side) {
    /** @type {Position} */
    let here = { anchor: null, place: null };
    for (const one of side) {
      if (one.anchor !== here.anchor) here = { anchor: one.anchor, place: one.anchor };
      if (this.twins.has(one)) here.place = one.piece.node;
      else one.place = here.place;
    }
  }

  /** Pairs pieces whose nodes were replaced. Text in a block that stays is matched only within that block. */
  pairRedrawn() {
    const [then, now] = [this.before, this.after].map((side) => new Set(side.map(({ line }) => line.owner)));
    const staying = then.intersection(now);
    for (const one of this.after) one.inNewBlock = !staying.has(one.line.owner);
    /** @type {Map<Line, number>} */
    const digests = new Map();
    this.pairBy(({ line, place }) => {
      if (!digests.has(line)) digests.set(line, digestOf([line]));
      return `${this.numberOf(place)} ${digests.get(line)}`;
    });
    this.pairBy(({ line, piece, place }) => {
      const block = !piece.role && staying.has(line.owner) ? line.owner : null;
      return `${this.numberOf(place)} ${this.numberOf(block)}`;
    });
  }

  /** A line of a new view is new, even if the last view had the same words. @param {Located[]} redrawn */
  unpairNewViews(redrawn) {
    const vacated = new Set(this.unpaired(this.before).map(({ place }) => place));
    for (const [place, pieces] of Map.groupBy(redrawn, (one) => one.place)) {
      const [all, fresh] = [pieces, this.unpaired(pieces)].map((some) => new Set(some.map(({ line }) => line)).size);
      if (!vacated.has(place) || fresh < LINES_OF_A_NEW_VIEW || fresh * 2 <= all) continue;
      for (const one of pieces) for (const either of [this.twins.get(one) ?? one, one]) this.twins.delete(either);
    }
  }

  /** What each paired piece comes after. @param {Located[]} side */
  predecessors(side) {
    const paired = side.filter((one) => this.twins.has(one));
    const before = (/** @type {Located} */ one, /** @type {number} */ nth) =>
      paired[nth - 1]?.anchor === one.anchor ? paired[nth - 1].piece.key : one.anchor;
    return new Map(paired.map((one, nth) => [one, before(one, nth)]));
  }
}

/** A redraw of the same content is no difference; the same content in another place or order is.
 * @param {Line[]} linesBefore @param {Line[]} linesAfter @returns {Difference} */
export function diff(linesBefore, linesAfter) {
  // An identical line object comes from the walk's cache, so nothing has touched it.
  const untouched = new Set(linesBefore).intersection(new Set(linesAfter));
  const [before, after] = [piecesIn(linesBefore, untouched), piecesIn(linesAfter, untouched)];
  if (!before.length || !after.length) return { added: after, removed: before, moved: [] };
  const pairing = new Pairing(before, after);
  pairing.pairBy(({ piece }) => `${pairing.numberOf(piece.node)}`);
  const redrawn = pairing.unpaired(after);
  for (const side of [before, after]) pairing.locate(side);
  pairing.pairRedrawn();
  pairing.unpairNewViews(redrawn);
  const [then, now] = [pairing.predecessors(before), pairing.predecessors(after)];
  return {
    added: pairing.unpaired(after),
    removed: pairing.unpaired(before),
    moved: [...now.keys()].filter((one) => now.get(one) !== then.get(pairing.twins.get(one) ?? one)),
  };
}
