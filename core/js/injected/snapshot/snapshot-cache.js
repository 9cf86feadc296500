// The blocks that a snapshot may reuse from the one before it.
//
// A snapshot has to be exact, so it cannot trust the walk's cache. But readable style rules tell all that
// may have changed with no mutation. Only blocks that depend on neither the layout nor other blocks are kept.
import { liveRoots } from '../dom/roots.js';
import { rulesNow } from '../dom/style-cache.js';
import { invalidate, snapshotCache } from './walk-cache.js';
/** @import { Rules } from '../dom/style-rules.js' */
/** @import { WalkContext } from './lines.js' */
/** @import { CachedBlock } from './walk-cache.js' */

/** @type {Rules | null} */
let rulesBefore = null;

/** Forgets the blocks that are styled otherwise than at the last snapshot.
 * @returns {'none' | 'anew' | 'kept'} Whether this page cannot be cached, must be cached anew, or keeps its cache. */
export function reviewStyles() {
  const [before, now] = [rulesBefore, liveRoots().length === 1 ? rulesNow() : null];
  rulesBefore = now;
  if (!now) return 'none';
  if (before?.text !== now.text) return 'anew';
  for (const element of new Set([...before.picks.keys(), ...now.picks.keys()])) {
    const picks = now.picks.get(element);
    if (picks !== before.picks.get(element) || picks?.includes('?')) invalidate(element);
  }
  return 'kept';
}

/** What a block's lines inherit from its ancestors. @param {WalkContext} context */
function inheritedFrom({ depth, prefix, notice, muted, faded, pointer, delegated, struck }) {
  return [depth, prefix, notice, muted, faded, pointer, delegated, struck];
}

/** @param {Element} block @param {WalkContext} outer @param {CachedBlock} found */
export function cacheBlock(block, outer, found) {
  snapshotCache.set(block, { found, inherited: inheritedFrom(outer) });
}

/** @param {Element} block @param {WalkContext} outer */
export function cachedBlock(block, outer) {
  const kept = snapshotCache.get(block);
  if (!kept) return undefined;
  const isAsItWas = inheritedFrom(outer).every((part, index) => part === kept.inherited[index]);
  return isAsItWas && kept.found.checks.every((isAsFound) => isAsFound()) ? kept.found : undefined;
}

/** Whether a box is folded, cut off or scrolls follows from these. @param {Element} box */
export function sizeCheck(box) {
  const { clientWidth, clientHeight, scrollHeight } = box;
  return () =>
    box.clientWidth === clientWidth && box.clientHeight === clientHeight && box.scrollHeight === scrollHeight;
}
