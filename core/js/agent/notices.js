// Messages: what marks an element as one, and the cues from which the engine takes its tone.
import { channelsOf } from './colours.js';
import { classesOf, clip, lineage, parentOf, tidy } from './dom.js';
import { isRendered } from './geometry.js';
import { LABEL_CLASSES, MESSAGE_CLASSES, TONE_CLASSES } from './lexicon.js';

/**
 * @typedef {object} Notice
 * @property {string} text
 * @property {'alert' | 'status' | 'styled' | 'plain' | 'field'} kind By its live region, its class, or its field.
 * @property {string[]} marks The words of its classes, and of its icon's, that have a tone.
 * @property {'red' | 'amber' | 'green' | null} colour
 * @property {'new' | 'uncaused' | 'redrawn' | 'standing'} age
 * @property {string} [field] The name of the field that it is about.
 * @property {boolean} [amid_changes] Whether all that the action added is in its part of the page.
 * @property {boolean} [emptied] Whether the action has emptied that field.
 * @property {boolean} [on_target] Whether that field is the action's target.
 */

const LONGEST_MESSAGE = 600;
const FIELDS = 'input:not([type=hidden]), select, textarea, [contenteditable=true]';
/** @type {Map<string, boolean>} */
const messageClasses = new Map();

/** Utility classes with a condition, as in `invalid:border-red`, say nothing of the present. @param {string} classes */
export function wordsOf(classes) {
  const present = classes.replace(/\S*[:[]\S*/g, '');
  return present
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z]+/)
    .filter(Boolean);
}

/** @param {Element} element */
function styleNames(element) {
  return `${classesOf(element)} ${element.getAttribute('id') ?? ''}`;
}

/** @param {Element} element */
function isStyledAsMessage(element) {
  const names = styleNames(element);
  let known = messageClasses.get(names);
  if (known === undefined) {
    const words = wordsOf(names);
    known = words.some((word) => MESSAGE_CLASSES.has(word)) && !words.some((word) => LABEL_CLASSES.has(word));
    if (messageClasses.size > 5000) messageClasses.clear();
    messageClasses.set(names, known);
  }
  // In a table or a listing such a class colours data.
  return known && !element.closest(/error/i.test(names) ? 'pre, code' : 'pre, code, tr, [role=row]');
}

/** @param {Element} element */
function isLive(element) {
  return element.ariaLive ? /^(polite|assertive)$/.test(element.ariaLive) : /^(alert|status)$/.test(element.role ?? '');
}

/** @param {Element} element */
function interrupts(element) {
  return element.role === 'alert' || element.ariaLive === 'assertive';
}

/** @param {Element} element */
export function isNotice(element) {
  if (element.localName !== 'output' && !isLive(element) && !isStyledAsMessage(element)) return false;
  return !element.querySelector(FIELDS) && tidy(element.textContent ?? '').length <= LONGEST_MESSAGE;
}

/** How a message's lines begin in a snapshot. @param {Element} notice */
export function prefixOf(notice) {
  if (notice.getAttribute('role') === 'alert' || /error|invalid|alert/i.test(classesOf(notice))) return 'alert: ';
  return isLive(notice) ? 'status: ' : '';
}

/** @param {string} colour @returns {Notice['colour']} */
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

/** @param {Element} element @param {Node} textNode @param {string} text @param {Notice['age']} age @returns {Notice} */
export function describeNotice(element, textNode, text, age) {
  const around = [...lineage(element)].slice(0, 4).filter((one, index) => !index || isNotice(one));
  const marked = [
    ...around,
    ...[...element.querySelectorAll('*:not(button, a, [role=button], :is(button, a, [role=button]) > *)')]
      .slice(0, 12)
      .filter(shows),
  ];
  const marks = marked.flatMap((one) => {
    const variants = ['data-type', 'data-variant', 'data-status', 'data-icon'].map(
      (name) => one.getAttribute(name) ?? '',
    );
    return wordsOf(`${classesOf(one)} ${variants.join(' ')}`);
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

/** @param {Element} field */
export function isMarkedInvalid(field) {
  return (field.getAttribute('aria-invalid') ?? 'false').replace(/^$/, 'false') !== 'false';
}

/** The elements that say what is wrong with a field, as against those that give help. @param {Element} field */
export function errorElementsOf(field) {
  const root = /** @type {Document | ShadowRoot} */ (field.getRootNode());
  const linked = (/** @type {string} */ name) =>
    (field.getAttribute(name) ?? '')
      .split(/\s+/)
      .flatMap((id) => root.getElementById?.(id) ?? [])
      .filter(isRendered);
  const [stated, described] = [linked('aria-errormessage'), linked('aria-describedby')];
  const errors = stated.length ? stated : described.filter(isNotice);
  return errors.length ? errors : described;
}

/** @param {Element} element */
export function visibleText(element) {
  return tidy((element instanceof HTMLElement ? element.innerText : element.textContent) ?? '');
}
