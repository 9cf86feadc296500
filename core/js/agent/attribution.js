// Sorts the differences on a page by what caused them. Cause comes from who touched a node; noise, from its place.
import { holds } from './dom.js';
import { hasStirred, isRestless, msAtRest, touchOf } from './history.js';
import { shapeOf } from './lines.js';

/** @typedef {import('./diff.js').Placed} Placed */
/**
 * `own` is the action's doing. `doubtful` was drawn by its work, but could be a clock's next tick. `unexplained` was
 * made by old work, once. `noise` is in a place that keeps changing by itself.
 * @typedef {'own' | 'doubtful' | 'unexplained' | 'noise'} Cause
 */
/** @typedef {Placed & { sign: '+' | '-', cause: Cause, altered: boolean, moved?: boolean }} Change */
/**
 * @typedef {object} Manner How a piece differs.
 * @property {boolean} altered Its node is there both before and after.
 * @property {boolean} onlyDigits But for its numbers, it is there both before and after.
 * @property {boolean} displaces Other words have gone from its place as it came, or come as it went.
 */

/** A place that is left alone for this long is no clock. */
const SLOWEST_CLOCK_MS = 1150;

/** One action's view of its changes, which sharpens as the page is watched. */
export class Attribution {
  /** @type {Set<string> | null} What the doubtful pieces said when they were first seen. */
  #suspects = null;
  #suspectedAt = Infinity;
  #fading;

  /** @param {Element[]} fading What was already fading in or out when the action began. */
  constructor(fading) {
    this.#fading = fading;
  }

  /** @param {import('./diff.js').Difference} difference @param {boolean} lively Whether old work is running.
   * @returns {Change[]} */
  sort({ added, removed, moved }, lively) {
    const changes = [...this.#side('+', added, removed, lively), ...this.#side('-', removed, added, lively)];
    for (const one of moved) {
      const touch = touchOf(one.piece.node);
      if (touch?.sure && touch.drawn && !isRestless(touch.place))
        changes.push({ ...one, sign: '+', cause: 'own', altered: true, moved: true });
    }
    this.#resolveDoubts(changes);
    return changes;
  }

  /** @param {'+' | '-'} sign @param {Placed[]} these @param {Placed[]} others @param {boolean} lively @returns {Change[]} */
  #side(sign, these, others, lively) {
    const otherShapes = new Set(lively ? others.map(({ piece }) => shapeOf(piece.key)) : []);
    const shapes = new Set(lively ? these.map(({ piece }) => shapeOf(piece.key)) : []);
    const reworded = lively ? others.filter(({ piece }) => !shapes.has(shapeOf(piece.key))) : [];
    const rewordedPlaces = new Set(reworded.map(({ piece }) => touchOf(piece.node)?.place));
    const otherNodes = new Set(others.map(({ piece }) => piece.node));
    return these.map((one) => {
      const altered = otherNodes.has(one.piece.node);
      const onlyDigits = lively && otherShapes.has(shapeOf(one.piece.key));
      const displaces = rewordedPlaces.has(touchOf(one.piece.node)?.place);
      return { ...one, sign, altered, cause: this.#causeOf(one.piece, { altered, onlyDigits, displaces }, lively) };
    });
  }

  /** @param {import('./lines.js').Piece} piece @param {Manner} manner @param {boolean} lively @returns {Cause} */
  #causeOf({ node, role, key }, { altered, onlyDigits, displaces }, lively) {
    if (role === 'canvas' && altered) return lively ? 'doubtful' : 'own';
    const touch = touchOf(node) ?? (altered && node instanceof Element ? innerTouch(node) : undefined);
    const inner = node instanceof Element && altered && !touch?.own ? innerTouch(node) : undefined;
    const { own, sure, old, place = node, drawn } = inner ?? touch ?? {};
    if (own === undefined) return !altered && this.#fading.some((element) => holds(element, node)) ? 'noise' : 'own';
    if (!own) return isRestless(place) ? 'noise' : 'unexplained';
    if (!lively || (sure && !drawn)) return 'own';
    const isLeaf = !(/** @type {Element} */ (place).firstElementChild);
    if (!isRestless(place)) {
      // On a busy machine, a quick poll can stand still for longer than a clock does.
      const mayTick = msAtRest(place) < SLOWEST_CLOCK_MS + this.#watchedMs() || (!sure && isLeaf && hasStirred(place));
      return (onlyDigits || !sure) && mayTick ? 'doubtful' : 'own';
    }
    if (!sure) return isLeaf && old ? 'noise' : 'unexplained';
    if (isLeaf) return onlyDigits ? 'noise' : 'doubtful';
    return displaces || /\d/.test(key) ? 'doubtful' : 'own';
  }

  #watchedMs() {
    return Math.max(0, performance.now() - this.#suspectedAt);
  }

  /** A doubtful place that goes on changing without the action is noise. One that stands still was the action's.
   * @param {Change[]} changes */
  #resolveDoubts(changes) {
    const doubtful = changes.filter(({ cause }) => cause === 'doubtful');
    if (!doubtful.length) return;
    const arrivals = doubtful.filter(({ sign }) => sign === '+');
    this.#suspects ??= new Set(arrivals.map(({ piece }) => piece.key));
    this.#suspectedAt = Math.min(this.#suspectedAt, performance.now());
    const byOldWork = changes.filter(
      ({ sign, cause }) => sign === '+' && (cause === 'noise' || cause === 'unexplained'),
    );
    const placeOf = (/** @type {Change} */ { piece }) => touchOf(piece.node)?.place;
    for (const change of arrivals) {
      const { node, key, role } = change.piece;
      const wentOn = !this.#suspects.has(key) && (role === 'canvas' || (touchOf(node) ?? innerTouch(node))?.old);
      const isOneOfMany = byOldWork.some(
        (other) => placeOf(other) === placeOf(change) && shapeOf(other.piece.key) === shapeOf(key),
      );
      if (wentOn || isOneOfMany) change.cause = 'noise';
      else if (this.#watchedMs() > SLOWEST_CLOCK_MS) change.cause = 'own';
    }
    // What went is judged with what took its place.
    const successors = changes.filter(({ sign }) => sign === '+');
    for (const change of doubtful.filter(({ sign }) => sign === '-')) {
      const samePlace = successors.filter((other) => placeOf(other) === placeOf(change));
      const successor =
        samePlace.find((other) => shapeOf(other.piece.key) === shapeOf(change.piece.key)) ?? samePlace[0];
      if (successor) change.cause = successor.cause === 'unexplained' ? 'noise' : successor.cause;
      else if (this.#watchedMs() > SLOWEST_CLOCK_MS) change.cause = 'own';
    }
  }
}

/** In doubt, but only shown or hidden, as the page behind a dialog is. A clock writes. @param {Change} change */
export function isOnlyUncovered({ cause, piece }) {
  return cause === 'doubtful' && touchOf(piece.node)?.drawn === false;
}

/** A control's name changes when something inside it is touched. @param {Node} node */
function innerTouch(node) {
  const inside = document.createTreeWalker(node);
  const outer = touchOf(node);
  /** @type {import('./history.js').Touch | undefined} */
  let found;
  for (let looked = 0; looked < 200 && inside.nextNode(); looked++) {
    const touch = touchOf(inside.currentNode);
    if (touch && touch !== outer && (!found || (touch.own && !found.own))) found = touch;
  }
  return found;
}
