// Alerts, toasts and field errors: what marks an element as one, and the cues from which the engine takes its tone.
import { flutterErrorsOf } from '../dom/canvas-apps.js';
import { channelsOf } from '../dom/colours.js';
import { classWords, clip, memoize, tidy } from '../dom/text.js';
import { classesOf, lineage, parentOf } from '../dom/tree.js';
import { isRendered } from '../dom/visibility.js';
import { LABEL_CLASSES, MESSAGE_CLASSES, TONE_CLASSES } from '../lexicon.js';
import { referencedBy } from './labels.js';

/** @typedef {Api.Notice & { text: string }} Notice */

const LONGEST_MESSAGE = 600;
const FIELDS = 'input:not([type=hidden]), select, textarea, [contenteditable=true]';
const OUTSIDE_BUTTONS = '*:not(button, a, [role=button], :is(button, a, [role=button]) > *)';
const TONE_ATTRIBUTES = ['data-type', 'data-variant', 'data-status', 'data-icon'];
const CLASSES_CACHED = 5000;

const namesMessage = memoize(CLASSES_CACHED, (names) => {
  const words = classWords(names);
  return words.some((word) => MESSAGE_CLASSES.has(word)) && !words.some((word) => LABEL_CLASSES.has(word));
});

/** @param {Element} element */
function isStyledAsMessage(element) {
  const names = `${classesOf(element)} ${element.getAttribute('id') ?? ''}`;
  // In a table or a listing such a class colours data.
  return namesMessage(names) && !element.closest(/error/i.test(names) ? 'pre, code' : 'pre, code, tr, [role=row]');
}

/** @param {Element} element */
function isLive(element) {
  return element.ariaLive ? /^(polite|assertive)$/.test(element.ariaLive) : /^(alert|status)$/.test(element.role ?? '');
}

/** @param {Element} element */
function interrupts(element) {
  return element.role === 'alert' || element.ariaLive === 'assertive';
}

/** @param {Element} element @param {StyleInfo} [info] With it, most elements are ruled out by their classes alone. */
export function isNotice(element, info) {
  if (info?.isBare && info.tag !== 'output' && !namesMessage(info.classes)) return false;
  if (element.localName !== 'output' && !isLive(element) && !isStyledAsMessage(element)) return false;
  return !element.querySelector(FIELDS) && tidy(element.textContent ?? '').length <= LONGEST_MESSAGE;
}

/** How a message's lines begin in a snapshot. @param {Element} notice */
export function prefixOf(notice) {
  if (notice.getAttribute('role') === 'alert' || /error|invalid|alert/i.test(classesOf(notice))) return 'alert: ';
  return isLive(notice) ? 'status: ' : '';
}

/** @param {string} colour @returns {Api.Colour | null} */
function hueOf(colour) {
  const [red, green, blue, alpha] = channelsOf(colour);
  const chroma = Math.max(red, green, blue) - Math.min(red, green, blue);
  if (alpha < 0.04 || chroma < 12) return null;
  if (red > green && red > blue && (green - blue) / chroma < 0.3 && (blue - green) / chroma < 0.45) return 'red';
  if (red >= green && green > blue) return 'amber';
  return green > red && green > blue && (blue - red) / chroma < 0.75 ? 'green' : null;
}

/** @param {Element} notice @param {Element} inner The element that holds its text. */
function colourOf(notice, inner) {
  const [box, text] = [getComputedStyle(notice), getComputedStyle(inner)];
  const outer = parentOf(notice);
  const colours = [text.backgroundColor, box.backgroundColor];
  if (!outer || text.color !== getComputedStyle(document.body ?? outer).color) colours.push(text.color);
  if (box.borderLeftWidth !== '0px') colours.push(box.borderLeftColor);
  return colours.map(hueOf).find(Boolean) ?? null;
}

/** @param {Element} element */
export function isRed(element) {
  return colourOf(element, element) === 'red';
}

/** A message may hold the icons of all its tones, and show one. @param {Element} part */
function shows(part) {
  return part.checkVisibility() && getComputedStyle(part).opacity !== '0';
}

/** @param {Element} element @param {Node} textNode @param {string} text @param {Api.NoticeAge} age @returns {Notice} */
export function describeNotice(element, textNode, text, age) {
  const around = [...lineage(element)].slice(0, 4).filter((one, index) => !index || isNotice(one));
  const parts = [...element.querySelectorAll(OUTSIDE_BUTTONS)].slice(0, 12).filter(shows);
  const marks = [...around, ...parts].flatMap((one) => {
    const variants = TONE_ATTRIBUTES.map((name) => one.getAttribute(name) ?? '');
    return classWords(`${classesOf(one)} ${variants.join(' ')}`);
  });
  const isAlert = around.some(interrupts) || element.closest('[role=alertdialog]') !== null;
  const kind = isAlert ? 'alert' : around.some(isLive) ? 'status' : isNotice(element) ? 'styled' : 'plain';
  const colour = colourOf(element, textNode.parentElement ?? element);
  return {
    text: clip(text, LONGEST_MESSAGE),
    kind,
    marks: [...TONE_CLASSES.intersection(new Set(marks))],
    colour,
    age,
  };
}

/** Unlike a spread, this has `tsc` check the added fields. @param {Notice} notice @param {Api.Notice} more */
export function amend(notice, more) {
  return { ...notice, ...more };
}

/** @param {Element} field */
export function isMarkedInvalid(field) {
  const stated = field.getAttribute('aria-invalid');
  return Boolean(stated) && (stated !== 'false' || flutterErrorsOf(field).length > 0);
}

/** The elements that say what is wrong with a field, as against those that give help. @param {Element} field */
export function errorElementsOf(field) {
  const linked = (/** @type {string} */ name) => referencedBy(field, name).filter(isRendered);
  const [stated, described] = [linked('aria-errormessage'), linked('aria-describedby')];
  const errors = stated.length ? stated : described.filter((one) => isNotice(one));
  return errors.length ? errors : [...described, ...flutterErrorsOf(field)];
}
