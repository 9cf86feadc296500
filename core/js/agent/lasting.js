// What a snapshot may take from the one before it.
//
// A snapshot has to be exact, so it cannot trust the memo. Where the style rules can be read, though, they tell all that
// may have changed with no mutation. Only blocks that owe nothing to the layout or to other blocks are kept.
import { rulesNow } from './looks.js';
import { lasting, lookAgainAt } from './memo.js';
import { liveRoots } from './roots.js';

/** @typedef {import('./lines.js').Place} Place */

/** @type {import('./rules.js').Rules | null} */
let rulesBefore = null;

/** Forgets the blocks that are styled otherwise than at the last snapshot.
 * @returns {'none' | 'anew' | 'kept'} Whether blocks can last on this page, and whether those so far do. */
export function reviewStyles() {
  const [before, now] = [rulesBefore, liveRoots().length === 1 ? rulesNow() : null];
  rulesBefore = now;
  if (!now) return 'none';
  if (before?.text !== now.text) return 'anew';
  for (const element of new Set([...before.picks.keys(), ...now.picks.keys()])) {
    const picks = now.picks.get(element);
    if (picks !== before.picks.get(element) || picks?.includes('?')) lookAgainAt(element);
  }
  return 'kept';
}

/** What a block's lines owe to the elements around it. @param {Place} place */
function contextOf({ depth, prefix, notice, muted, faded, pointer, delegated }) {
  return [depth, prefix, notice, muted, faded, pointer, delegated];
}

/** @param {Element} block @param {Place} outer @param {import('./memo.js').Memo} found */
export function keepBlock(block, outer, found) {
  lasting.set(block, { found, context: contextOf(outer) });
}

/** @param {Element} block @param {Place} outer */
export function recallBlock(block, outer) {
  const kept = lasting.get(block);
  if (!kept) return undefined;
  const isAsItWas = contextOf(outer).every((part, index) => part === kept.context[index]);
  return isAsItWas && kept.found.checks.every((isAsFound) => isAsFound()) ? kept.found : undefined;
}

/** Whether a box is folded, cut off or scrolls follows from these. @param {Element} box */
export function sizeCheck(box) {
  const { clientWidth, clientHeight, scrollHeight } = box;
  return () =>
    box.clientWidth === clientWidth && box.clientHeight === clientHeight && box.scrollHeight === scrollHeight;
}
