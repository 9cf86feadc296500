// Whether a new document can be used yet.
import { isSpinner, runningMotions } from './animations.js';
import { showsWork } from './busy.js';

/** With more lines than this, a page has content beside its spinner. */
const LINES_OF_A_SPLASH = 5;

/** @param {import('./lines.js').Piece} piece */
function isSeen({ role, key }) {
  return role !== 'title' && !key.endsWith(' faded');
}

/** @param {import('./lines.js').Line[]} lines */
function offersNothing(lines) {
  return !lines.some(({ pieces }) => pieces.some(({ form, role }) => form === 'ref' && role !== 'heading'));
}

/** A few words and no control may be a splash screen, in any language. @param {import('./lines.js').Line[]} lines */
export function isSparse(lines) {
  return lines.length <= LINES_OF_A_SPLASH && offersNothing(lines);
}

/** A page hides itself until its fonts, styles or experiments have come. */
function isHeldBack() {
  const isShown = (/** @type {Element} */ box) =>
    box.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  const { body } = document;
  const isVeil = (/** @type {Element} */ box) => box.checkVisibility() && !isShown(box) && box.textContent.trim();
  return Boolean(body?.textContent.trim()) && (!isShown(body) || [...body.children].some(isVeil));
}

/** @param {import('./lines.js').Line[]} lines @returns {{ state: string, has_more: boolean } | null} Null if it can. */
export function unreadiness(lines) {
  const seen = lines.filter(({ pieces }) => pieces.some(isSeen));
  if (seen.length > LINES_OF_A_SPLASH) return null;
  const runsApp = document.querySelector('script[src], script[type=module]') !== null;
  if (!seen.length && isHeldBack()) return { state: 'is still transparent', has_more: true };
  if (!seen.length) return { state: 'is still blank', has_more: runsApp };
  const isSplash = seen.some(({ pieces }) => pieces.some(showsWork)) || runningMotions().some(isSpinner);
  return isSplash ? { state: 'is still starting', has_more: runsApp && offersNothing(seen) } : null;
}
