// Whether the page shows that it is still at work.
import { isSpinner, runningMotions } from './animations.js';
import { classesOf, closest, parentOf } from './dom.js';
import { isInView, isRendered } from './geometry.js';
import { AT_WORK } from './lexicon.js';
import { visibleText } from './notices.js';

/** @typedef {import('./attribution.js').Change} Change */
/** @typedef {{ sign: string, certainty: 'sure' | 'likely' | 'perhaps' }} Busy Short of sure, work must bear it out. */

const TRAILS_OFF = /^(?:\S+(?: \S+){0,2} ?)?(?:…|\.\.\.)$/u;
const ONLY_DOTS = /^(?:…|\.\.\.)$/;
const PERHAPS_AT_WORK = /^.{0,40}(?:…|\.\.\.|\d ?%)$|\bbusy\b|\[\*\]/iu;
const LOADER_CLASS = /spinner|loading|loader|skeleton/i;
const CHANGES_READ = 500;
/** More new lines than this are a result, even with a spinner among them. */
const LINES_OF_A_PLACEHOLDER = 5;

/** The node if it is an element, or else its parent. @param {Node} node */
export function holderOf(node) {
  return node instanceof Element ? node : parentOf(node);
}

/** @param {string} text */
export function saysAtWork(text) {
  return AT_WORK.test(text) || TRAILS_OFF.test(text);
}

/** By itself alone, as it may have left the page. @param {Node} node */
export function isPlaceholder(node) {
  const text = node.textContent?.slice(0, 100) ?? '';
  return (node instanceof Element && isLoader(node)) || AT_WORK.test(text) || ONLY_DOTS.test(text);
}

/** @param {Element} element */
function isLoader(element) {
  return element.ariaBusy === 'true' || LOADER_CLASS.test(classesOf(element));
}

/** In any language, a status or the control's own label that trails off means "wait".
 * @param {import('./lines.js').Piece} piece @param {Element | null} target @returns {Busy | null} */
function signOf({ node, role, text, detail, notice }, target) {
  if (role === 'busy') return { sign: 'a part of the page is marked as busy', certainty: 'sure' };
  if (role === 'progressbar')
    return /"100%?"/.test(detail) ? null : { sign: 'a progress bar shows', certainty: detail ? 'perhaps' : 'sure' };
  const element = holderOf(node);
  // A tooltip trails off as its command does: "New Folder...".
  if (element?.closest('[role=tooltip]')) return null;
  const isLabel = node === target && target.localName === 'button';
  if (!role || role === 'heading' || role === 'image' || isLabel) {
    const isStatus = notice !== null || role === 'image' || (isLabel && detail.includes('disabled'));
    const isSure = AT_WORK.test(text) || (TRAILS_OFF.test(text) && isStatus);
    if (isSure || PERHAPS_AT_WORK.test(text))
      return { sign: `"${text}" shows`, certainty: isSure ? 'sure' : 'perhaps' };
  }
  return element && LOADER_CLASS.test(classesOf(element)) ? { sign: 'a spinner shows', certainty: 'perhaps' } : null;
}

/** @param {import('./lines.js').Piece} piece */
export function showsWork(piece) {
  return piece.role === 'progressbar' || signOf(piece, null)?.certainty === 'sure';
}

/** @param {Change} change @param {Element | null} target */
export function busySign({ piece, sign }, target) {
  const busy = sign === '+' ? signOf(piece, target) : null;
  const element = busy && holderOf(piece.node);
  return element && isInView(element) ? busy : null;
}

/** The surest sign among an action's changes and the animations that it began.
 * @param {Change[]} changes @param {import('./animations.js').Motion[]} motions @param {Element | null} target
 * @returns {Busy | null} */
export function busyAfter(changes, motions, target) {
  const arrivals = changes.filter(({ sign }) => sign === '+');
  const signs = arrivals.slice(0, CHANGES_READ).flatMap((change) => busySign(change, target) ?? []);
  if (arrivals.length === 1 && ONLY_DOTS.test(arrivals[0].piece.text))
    signs.push({ sign: '"…" shows', certainty: 'sure' });
  if (motions.some(isSpinner)) signs.push({ sign: 'a spinner turns', certainty: 'sure' });
  // A control that counts down is not waiting for anything.
  const wentDead = arrivals.some(({ piece }) => piece.detail.includes('disabled') && !/\d/.test(piece.text));
  if (wentDead && changes.every(({ piece }) => piece.node === target))
    signs.push({ sign: 'the control is disabled', certainty: 'perhaps' });
  const busy = signs.find(({ certainty }) => certainty === 'sure') ?? signs[0];
  const isBrief = new Set(arrivals.map(({ line }) => line)).size <= LINES_OF_A_PLACEHOLDER;
  return busy?.certainty === 'sure' && !isBrief ? { ...busy, certainty: 'likely' } : (busy ?? null);
}

/** Whether what stands in the way of input looks set to go by itself. @param {Element} obstacle */
export function isPassing(obstacle) {
  if (closest(obstacle, isLoader) || AT_WORK.test(visibleText(obstacle))) return true;
  return [...document.querySelectorAll('[aria-busy=true]')].some(isRendered) || runningMotions().some(isSpinner);
}
