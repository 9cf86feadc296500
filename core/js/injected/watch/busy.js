// Busy indicators: spinners, progress bars and texts such as "Saving…".
import { isLoadingAnimation, runningAnimations } from '../dom/animations.js';
import { visibleText } from '../dom/text.js';
import { classesOf, closest, nearestElement } from '../dom/tree.js';
import { isInView, isRendered } from '../dom/visibility.js';
import { BUSY_TEXT } from '../lexicon.js';
/** @import { Motion } from '../dom/animations.js' */

const ENDS_IN_ELLIPSIS = /^(?:\S+(?: \S+){0,2} ?)?(?:…|\.\.\.)$/u;
const ONLY_DOTS = /^(?:…|\.\.\.)$/;
const MAYBE_BUSY_TEXT = /^.{0,40}(?:…|\.\.\.|\d ?%)$|\bbusy\b|\[\*\]/iu;
const LOADER_CLASS = /spinner|loading|loader|skeleton/i;
const NUMBER_FIELD = ':has(> [role=spinbutton])';
const CHANGES_READ = 500;
/** More new lines than this are a result, even with a spinner among them. */
const LINES_OF_A_PLACEHOLDER = 5;

/** @param {string} text */
export function saysBusy(text) {
  return BUSY_TEXT.test(text) || ENDS_IN_ELLIPSIS.test(text);
}

/** Judged without its ancestors or styles, as it may have left the page. @param {Node} node */
export function isPlaceholder(node) {
  const text = node.textContent?.slice(0, 100) ?? '';
  return (node instanceof Element && isLoader(node)) || BUSY_TEXT.test(text) || ONLY_DOTS.test(text);
}

/** @param {Element} element */
function isLoader(element) {
  return element.ariaBusy === 'true' || LOADER_CLASS.test(classesOf(element));
}

/** In any language, a status or the control's own label that ends in an ellipsis means "wait".
 * @param {Piece} piece @param {Element | null} target @returns {Api.Busy | null} */
function signOf({ node, role, text, value, states, notice }, target) {
  if (role === 'busy') return { sign: 'a part of the page is marked as busy', certainty: 'sure' };
  if (role === 'progressbar')
    return /^100%?$/.test(value) ? null : { sign: 'a progress bar shows', certainty: value ? 'perhaps' : 'sure' };
  const element = nearestElement(node);
  // A tooltip may repeat the ellipsis of its command: "New Folder...".
  if (element?.closest('[role=tooltip]')) return null;
  const isLabel = node === target && target.localName === 'button';
  if (!role || role === 'heading' || role === 'image' || isLabel) {
    const isStatus = notice !== null || role === 'image' || (isLabel && states.includes('disabled'));
    const isSure = BUSY_TEXT.test(text) || (ENDS_IN_ELLIPSIS.test(text) && isStatus);
    if (isSure || MAYBE_BUSY_TEXT.test(text))
      return { sign: `"${text}" shows`, certainty: isSure ? 'sure' : 'perhaps' };
  }
  // jQuery UI calls a number field and its arrows a spinner.
  const isLoading = element && LOADER_CLASS.test(classesOf(element)) && !element.closest(NUMBER_FIELD);
  return isLoading ? { sign: 'a spinner shows', certainty: 'perhaps' } : null;
}

/** @param {Piece} piece */
export function showsBusy(piece) {
  return piece.role === 'progressbar' || signOf(piece, null)?.certainty === 'sure';
}

/** @param {Change} change @param {Element | null} target */
export function busySign({ piece, sign }, target) {
  const busy = sign === '+' ? signOf(piece, target) : null;
  const element = busy && nearestElement(piece.node);
  return element && isInView(element) ? busy : null;
}

/** The most certain busy indicator among an action's changes and the animations that it began.
 * @param {Change[]} changes @param {Motion[]} motions @param {Element | null} target
 * @returns {Api.Busy | null} */
export function busyAfter(changes, motions, target) {
  const arrivals = changes.filter(({ sign }) => sign === '+');
  const signs = arrivals.slice(0, CHANGES_READ).flatMap((change) => busySign(change, target) ?? []);
  if (arrivals.length === 1 && ONLY_DOTS.test(arrivals[0].piece.text))
    signs.push({ sign: '"…" shows', certainty: 'sure' });
  if (motions.some(isLoadingAnimation)) signs.push({ sign: 'a spinner turns', certainty: 'sure' });
  // A control that counts down is not waiting for anything.
  const wasDisabled = arrivals.some(({ piece }) => piece.states.includes('disabled') && !/\d/.test(piece.text));
  if (wasDisabled && changes.every(({ piece }) => piece.node === target))
    signs.push({ sign: 'the control is disabled', certainty: 'perhaps' });
  const busy = signs.find(({ certainty }) => certainty === 'sure') ?? signs[0];
  const isBrief = new Set(arrivals.map(({ line }) => line)).size <= LINES_OF_A_PLACEHOLDER;
  return busy?.certainty === 'sure' && !isBrief ? { ...busy, certainty: 'likely' } : (busy ?? null);
}

/** Whether what blocks input is likely to go away by itself, as a loading overlay does. @param {Element} obstacle */
export function isTransient(obstacle) {
  if (closest(obstacle, isLoader) || BUSY_TEXT.test(visibleText(obstacle))) return true;
  return (
    [...document.querySelectorAll('[aria-busy=true]')].some(isRendered) || runningAnimations().some(isLoadingAnimation)
  );
}
