// Whether a document can be used yet, and whether more may come.
import { isLoadingAnimation, runningAnimations } from '../dom/animations.js';
import { isPainted } from '../dom/visibility.js';
import { askProbe } from '../probe-bridge.js';
import { showsBusy } from './busy.js';
import { msSinceChange } from './mutations.js';

/** With more lines than this, a page has content beside its spinner. */
const LINES_OF_A_SPLASH = 5;

/** @param {Piece} piece */
function isSeen({ role, faded }) {
  return role !== 'title' && !faded;
}

/** @param {Line[]} lines */
function offersNothing(lines) {
  return !lines.some(({ pieces }) => pieces.some(({ form, role }) => form === 'ref' && role !== 'heading'));
}

/** A few words and no control may be a splash screen, in any language. @param {Line[]} lines */
export function isSparse(lines) {
  return lines.length <= LINES_OF_A_SPLASH && offersNothing(lines);
}

/** Whether the page hides itself, as some do until their fonts, styles or A/B tests have loaded. */
function isHeldBack() {
  const { body } = document;
  const hidesText = (/** @type {Element} */ box) => box.checkVisibility() && !isPainted(box) && box.textContent.trim();
  return Boolean(body?.textContent.trim()) && (!isPainted(body) || [...body.children].some(hidesText));
}

/** @param {Line[]} lines @returns {Api.Unready | null} Null if the page is ready. */
export function whyUnready(lines) {
  const seen = lines.filter(({ pieces }) => pieces.some(isSeen));
  if (seen.length > LINES_OF_A_SPLASH) return null;
  const runsApp = document.querySelector('script[src], script[type=module]') !== null;
  if (!seen.length && isHeldBack()) return { state: 'is still transparent', has_more: true };
  if (!seen.length) return { state: 'is still blank', has_more: runsApp };
  const isSplash = seen.some(({ pieces }) => pieces.some(showsBusy)) || runningAnimations().some(isLoadingAnimation);
  return isSplash ? { state: 'is still starting', has_more: runsApp && offersNothing(seen) } : null;
}

/** Whether it has been still for a while, and has nothing under way that is due soon.
 * @param {number} quietMs @param {number} horizonMs */
export function isAtRest(quietMs, horizonMs) {
  const mayMove =
    runningAnimations().some(({ endMs }) => endMs !== Infinity) ||
    document.querySelector('meta[http-equiv=refresh i]') !== null;
  return !mayMove && !askProbe('mayWake', { quietMs, horizonMs }) && msSinceChange() > quietMs;
}
