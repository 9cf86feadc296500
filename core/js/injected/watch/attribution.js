// Gives each difference on a page its cause, by whose work touched the node and how its place behaves. No DOM is needed.
import { withoutNumbers } from '../identity/text-changes.js';
/** @import { Difference, Placed } from './diff.js' */
/** @import { MutationLog } from './mutations.js' */

/**
 * `own` is caused by the action. `doubtful` was drawn by its work, but could be a clock's next tick. `unexplained` was
 * made once by old work, which is work that the action did not start. `noise` is in a place that keeps changing.
 * @typedef {'own' | 'doubtful' | 'unexplained' | 'noise'} Cause
 */
/** @typedef {Placed & { sign: '+' | '-', cause: Cause, altered: boolean, moved?: boolean }} Change */
/**
 * @typedef {object} Variation How a piece differs.
 * @property {boolean} altered Its node is there both before and after.
 * @property {boolean} onlyDigits It is there both before and after, and only its numbers differ.
 * @property {boolean} displaces It replaced other words in its place, or was replaced by them.
 */

/** A place that does not change for this long is not a clock. */
const SLOWEST_CLOCK_MS = 1150;

const patternOf = (/** @type {Placed} */ { piece }) => withoutNumbers(piece.key);

/** Gives each of one action's changes a cause. Doubts are resolved over later calls of `sort`. */
export class Attribution {
  /** @type {Set<string> | null} What the doubtful pieces said when they were first seen. */
  #suspects = null;
  #suspectedAt = Infinity;
  #log;
  #wasFading;

  /** @param {MutationLog} log @param {(node: Node) => boolean} wasFading Already, when the action began. */
  constructor(log, wasFading = () => false) {
    this.#log = log;
    this.#wasFading = wasFading;
  }

  /** Doubtful, but only shown or hidden, as the page behind a dialog is. A clock would write text. @param {Change} change */
  isOnlyUncovered({ cause, piece }) {
    return cause === 'doubtful' && this.#log.touchOf(piece.node)?.drawn === false;
  }

  /** @param {Difference} difference @param {boolean} isActive Whether old work is running.
   * @returns {Change[]} */
  sort({ added, removed, moved }, isActive) {
    const changes = [...this.#side('+', added, removed, isActive), ...this.#side('-', removed, added, isActive)];
    for (const one of moved) {
      const touch = this.#log.touchOf(one.piece.node);
      if (touch?.sure && touch.drawn && !this.#log.keepsChanging(touch.place))
        changes.push({ ...one, sign: '+', cause: 'own', altered: true, moved: true });
    }
    this.#resolveDoubts(changes);
    return changes;
  }

  /** @param {'+' | '-'} sign @param {Placed[]} these @param {Placed[]} others @param {boolean} isActive
   * @returns {Change[]} */
  #side(sign, these, others, isActive) {
    const otherPatterns = new Set(isActive ? others.map(patternOf) : []);
    const patterns = new Set(isActive ? these.map(patternOf) : []);
    const reworded = isActive ? others.filter((one) => !patterns.has(patternOf(one))) : [];
    const rewordedPlaces = new Set(reworded.map((one) => this.#placeOf(one)));
    const otherNodes = new Set(others.map(({ piece }) => piece.node));
    return these.map((one) => {
      const altered = otherNodes.has(one.piece.node);
      const onlyDigits = isActive && otherPatterns.has(patternOf(one));
      const displaces = rewordedPlaces.has(this.#placeOf(one));
      return {
        ...one,
        sign,
        altered,
        cause: this.#causeOf(one.piece, { altered, onlyDigits, displaces }, isActive),
      };
    });
  }

  /** @param {Piece} piece @param {Variation} manner @param {boolean} isActive @returns {Cause} */
  #causeOf({ node, role, key }, { altered, onlyDigits, displaces }, isActive) {
    if (role === 'canvas' && altered) return isActive ? 'doubtful' : 'own';
    const { touchOf, innerTouch, keepsChanging, msUnchanged, changedRecently } = this.#log;
    const touch = touchOf(node);
    const inner = altered && !touch?.own ? innerTouch(node) : undefined;
    const { own, sure, old, place = node, drawn } = inner ?? touch ?? {};
    if (own === undefined) return !altered && this.#wasFading(node) ? 'noise' : 'own';
    if (!own) return keepsChanging(place) ? 'noise' : 'unexplained';
    if (!isActive || (sure && !drawn)) return 'own';
    const isLeaf = !(/** @type {Element} */ (place).firstElementChild);
    if (!keepsChanging(place)) {
      // On a busy machine, a quick poll can stand still for longer than a clock does.
      const mayTick =
        msUnchanged(place) < SLOWEST_CLOCK_MS + this.#watchedMs() || (!sure && isLeaf && changedRecently(place));
      return (onlyDigits || !sure) && mayTick ? 'doubtful' : 'own';
    }
    if (!sure) return isLeaf && old ? 'noise' : 'unexplained';
    if (isLeaf) return onlyDigits ? 'noise' : 'doubtful';
    return displaces || /\d/.test(key) ? 'doubtful' : 'own';
  }

  /** @param {Placed} placed */
  #placeOf({ piece }) {
    return this.#log.touchOf(piece.node)?.place;
  }

  #watchedMs() {
    return Math.max(0, performance.now() - this.#suspectedAt);
  }

  /** A doubtful region that keeps changing by itself is noise. If it has stopped, the action changed it.
   * @param {Change[]} changes */
  #resolveDoubts(changes) {
    const doubtful = changes.filter(({ cause }) => cause === 'doubtful');
    if (!doubtful.length) return;
    const arrivals = doubtful.filter(({ sign }) => sign === '+');
    this.#suspects ??= new Set(arrivals.map(({ piece }) => piece.key));
    this.#suspectedAt = Math.min(this.#suspectedAt, performance.now());
    const successors = changes.filter(({ sign }) => sign === '+');
    const byOldWork = successors.filter(({ cause }) => cause === 'noise' || cause === 'unexplained');
    const { touchOf, innerTouch } = this.#log;
    for (const change of arrivals) {
      const { node, key, role } = change.piece;
      const wentOn = !this.#suspects.has(key) && (role === 'canvas' || (touchOf(node) ?? innerTouch(node))?.old);
      const isOneOfMany = byOldWork.some(
        (other) => this.#placeOf(other) === this.#placeOf(change) && patternOf(other) === patternOf(change),
      );
      if (wentOn || isOneOfMany) change.cause = 'noise';
      else if (this.#watchedMs() > SLOWEST_CLOCK_MS) change.cause = 'own';
    }
    // A removed piece gets the cause of the piece that replaced it.
    for (const change of doubtful.filter(({ sign }) => sign === '-')) {
      const samePlace = successors.filter((other) => this.#placeOf(other) === this.#placeOf(change));
      const successor = samePlace.find((other) => patternOf(other) === patternOf(change)) ?? samePlace[0];
      if (successor) change.cause = successor.cause === 'unexplained' ? 'noise' : successor.cause;
      else if (this.#watchedMs() > SLOWEST_CLOCK_MS) change.cause = 'own';
    }
  }
}
