// What a person would take for the label of a field that has none in its markup.
import { seenLines, seenText } from '../dom/hidden-text.js';
import { tidy } from '../dom/text.js';
import { isNotice } from './notices.js';
import { CONTROLS } from './role.js';

const LONGEST_LABEL = 80;
const LEVELS_BESIDE = 3;
const LEVELS_OF_A_WIDGET = 8;
const SIBLINGS_READ = 4;
const ROW_OF_CELLS = 'tr:has(> * + *)';
const FIELDS = 'input:not([type=hidden]), select, textarea, [contenteditable], [role=combobox], [role=slider]';

/** @param {Node} node */
function shownText(node) {
  if (node instanceof Element) return node.checkVisibility() ? seenText(node) : '';
  return node instanceof Text ? tidy(node.data) : '';
}

/** Whether it is or holds a visible control. A widget's hidden field does not count. @param {Element} element */
function holdsControl(element) {
  return (element.matches(CONTROLS) || element.querySelector(CONTROLS) !== null) && element.checkVisibility();
}

/** The text that stands as its label: before a field, after a box. @param {Element} element @param {boolean} after */
export function textBeside(element, after) {
  for (let at = element, level = 0; level < LEVELS_BESIDE && at.parentElement; at = at.parentElement, level++) {
    const step = after ? 'nextSibling' : 'previousSibling';
    for (let beside = at[step], looked = 0; beside && looked < SIBLINGS_READ; beside = beside[step], looked++) {
      if (beside instanceof Element && (holdsControl(beside) || beside.matches(ROW_OF_CELLS))) return '';
      // An error comes and goes, and the field's name must not.
      const text = beside instanceof Element && isNotice(beside) ? '' : shownText(beside);
      if (text) return text.length <= LONGEST_LABEL ? text : '';
    }
  }
  return '';
}

/** A floating label follows its field, in a box that the two have to themselves. @param {Element} field */
export function captionUnder(field) {
  const caption = field.parentElement?.childElementCount === 2 ? field.nextElementSibling : null;
  const text = caption && !isNotice(caption) ? shownText(caption) : '';
  // One with a number in it may be a count of the characters, and the field's name must not change.
  return text && !/\d/.test(text) ? textBeside(field, true) : '';
}

/** The boxes around a field that hold no other, from the inside out. @param {Element} field */
function boxesOfItsOwn(field) {
  const isRival = (/** @type {Element} */ other) =>
    !other.contains(field) && !field.contains(other) && other.checkVisibility() && other.ariaHidden !== 'true';
  const boxes = [];
  for (let box = field.parentElement; box && boxes.length < LEVELS_OF_A_WIDGET; box = box.parentElement) {
    if (box.matches('body, main, tbody') || box.querySelectorAll(FIELDS).values().some(isRival)) break;
    boxes.push(box);
  }
  return boxes;
}

/** A `<label>` that is tied to nothing that shows, in a box that the field has to itself. @param {Element} field */
export function looseLabel(field) {
  for (const box of boxesOfItsOwn(field)) {
    const label = [...box.querySelectorAll('label')].find((one) => !one.contains(field) && shownText(one));
    if (label) return label.control?.checkVisibility() ? '' : fitting(seenLines(label)[0]);
  }
  return '';
}

/** The first words of the box that a widget has to itself, if they come before it. @param {Element} field */
export function textAbove(field) {
  let inner = field;
  for (const box of boxesOfItsOwn(field)) {
    const before = inner.previousElementSibling;
    const isLabel = before && !isNotice(before) && !before.matches(CONTROLS) && !before.querySelector('a[href]');
    const lines = isLabel && before.checkVisibility() ? seenLines(before) : [];
    if (lines.length) return lines.length <= 2 && !holdsWordedButton(before) ? fitting(lines[0]) : '';
    inner = box;
  }
  return '';
}

/** A toolbar is no label, but a label may have an icon for help. @param {Element | null} box */
function holdsWordedButton(box) {
  return [...(box?.querySelectorAll('button, [role=button]') ?? [])].some((button) => /\p{L}/u.test(seenText(button)));
}

/** The header of the column that it is in. @param {Element} field */
export function columnHeader(field) {
  const cell = field.closest('td');
  const headers = cell?.closest('table')?.rows[0]?.cells;
  const header = cell && headers?.length === cell.parentElement?.childElementCount && headers?.[cell.cellIndex];
  return header && header.localName === 'th' && !header.parentElement?.contains(field) ? fitting(seenText(header)) : '';
}

/** @param {string} text */
function fitting(text) {
  return text.length <= LONGEST_LABEL && /\p{L}/u.test(text) ? text : '';
}
