// Follows the field that is being typed into, when the page draws it anew or swaps it for another.
import { forgetLabels, labelsOf } from '../a11y/labels.js';
import { isTextField, valueOf } from '../a11y/states.js';
import { listenEverywhere, queryAll } from '../dom/roots.js';
import { isSecret, rememberSecret } from '../dom/secret-fields.js';
import { contains, focusedElement, lineage } from '../dom/tree.js';

/**
 * @typedef {object} Trail
 * @property {Element[]} fields The one that the edit began in, and each that has followed it.
 * @property {WeakSet<Element>} known The fields that were there before the last of those. None is a successor.
 * @property {string} signature Of the last one.
 * @property {Element[]} twins All that have its signature.
 * @property {string} value What it held after the latest input.
 * @property {Place | null} place Where it stood then, if it is a block of rich text.
 * @property {boolean} hasBrokenLine Whether that input was a line break.
 * @property {boolean} hasInput
 * @property {boolean} isOver
 */
/** @typedef {{ parent: Element, before: Element | null, after: Element | null }} Place */

const FIELDS = 'input, textarea, [contenteditable]:not([contenteditable=false])';
const DEEPEST_BLOCK = 5;
/** @type {Trail | null} */
let trail = null;

function allFields() {
  forgetLabels();
  return queryAll(FIELDS).filter(isTextField);
}

/** @param {Element} field */
function isRich(field) {
  return field instanceof HTMLElement && field.isContentEditable;
}

/** Leaves out ids and numbers, which may change with each drawing. @param {Element} field */
function signatureOf(field) {
  const label = labelsOf(field).at(0);
  const words = [...(label?.childNodes ?? [])].filter((node) => node !== field).map((node) => node.textContent);
  const attributes = ['type', 'name', 'placeholder', 'aria-label'].map((name) => field.getAttribute(name));
  return [field.localName, ...attributes, ...words].join().replace(/\d+/g, '');
}

/** The place of the widest box that holds nothing but the field. @param {Element} field @returns {Place | null} */
function placeOf(field) {
  const { length } = field.textContent;
  const boxes = [...lineage(field)].slice(0, DEEPEST_BLOCK);
  const isBlock = (/** @type {Element} */ box) =>
    box.textContent.length === length && box.querySelectorAll(FIELDS).length === 1;
  const parent = boxes.slice(1).find((box) => !isBlock(box) || box === document.body) ?? boxes.at(-1);
  const block = parent && boxes[boxes.indexOf(parent) - 1];
  return block ? { parent, before: block.previousElementSibling, after: block.nextElementSibling } : null;
}

/** @param {Element} field @param {Place} place */
function standsAt(field, { parent, before, after }) {
  const follows = (/** @type {Element} */ one, /** @type {Element} */ other) =>
    !one.isConnected || !other.isConnected || one.compareDocumentPosition(other) === Node.DOCUMENT_POSITION_FOLLOWING;
  const isBetween = (!before || follows(before, field)) && (!after || follows(field, after));
  return parent.isConnected && contains(parent, field) && isBetween;
}

/** @param {Element} field */
function recordOf(field) {
  const [fields, signature] = [allFields(), signatureOf(field)];
  const twins = fields.filter((one) => one.localName === field.localName && signatureOf(one) === signature);
  const place = isRich(field) ? placeOf(field) : null;
  return { known: new WeakSet(fields), signature, twins, place, value: '', hasBrokenLine: false };
}

/** The same field in a new node: it has the name, the rank among its twins, and the value so far.
 * @param {Element} field @param {Trail} trail */
function redrawingOf(field, { signature, twins, value }) {
  const now = allFields().filter((one) => one.localName === field.localName && signatureOf(one) === signature);
  const drawn = now.length === twins.length ? now[twins.indexOf(field)] : undefined;
  const [held, typed] = [drawn ? (valueOf(drawn) ?? '') : '', value].map((text) =>
    text.toLowerCase().replace(/^[0\W]+|[^\p{L}\p{N}]/gu, ''),
  );
  return (twins.length > 1 ? held === typed : held.includes(typed)) ? drawn : undefined;
}

/** The block that an editor has put in the field's place or begun after it, or the two that it has split it into.
 * @param {Trail} trail */
function nextBlocks({ place, known, hasBrokenLine }) {
  const blocks = allFields().filter((one) => isRich(one) && !known.has(one) && place && standsAt(one, place));
  if (blocks.length <= (hasBrokenLine ? 2 : 1)) return blocks;
  return blocks.filter((block) => block === focusedElement());
}

/** Takes the trail on to the field's successor, if it has one. @returns {boolean} Whether it did. */
function advance() {
  const field = currentField();
  if (!trail?.hasInput || !field || (field.isConnected && (focusedElement() === field || !trail.hasBrokenLine)))
    return false;
  const blocks = isRich(field) ? nextBlocks(trail) : [];
  const next = blocks.pop() ?? (!field.isConnected && redrawingOf(field, trail));
  if (!next || trail.known.has(next)) return false;
  if (isSecret(field)) rememberSecret(next);
  trail = { ...trail, ...recordOf(next), value: valueOf(next) ?? '', fields: [...trail.fields, ...blocks, next] };
  return true;
}

/** @param {Element} field */
function focusAtEnd(field) {
  if (!(field instanceof HTMLElement)) return;
  field.focus({ preventScroll: true });
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) field.select();
  else getSelection()?.selectAllChildren(field);
  getSelection()?.modify('move', 'forward', 'documentboundary');
}

/** @param {Element} field */
export function startFollowing(field) {
  trail = { ...recordOf(field), fields: [field], hasInput: false, isOver: false };
}

export function stopFollowing() {
  if (trail) trail.isOver = true;
}

/** Where the running edit has got to. */
export function currentField() {
  return trail && !trail.isOver ? trail.fields.at(-1) : undefined;
}

/** Gives the focus back to the field, or to its successor, unless the page has given it to something else.
 * @param {boolean} isKeyComing */
export function keepFocus(isKeyComing) {
  const hasAdvanced = advance();
  const [field, focused] = [currentField(), focusedElement()];
  if (!field?.isConnected || !trail?.hasInput) return;
  // An editor puts its own caret where it belongs.
  const needsCaret = hasAdvanced && focused === field && !isRich(field);
  if (needsCaret || (!focused && (hasAdvanced || isKeyComing))) focusAtEnd(field);
}

/** The fields that are on the page, of the trail that this one is part of. @param {Element | undefined} field */
export function fieldsFollowing(field) {
  if (!field || !trail?.fields.includes(field)) return [];
  advance();
  return trail.fields.filter((one) => one.isConnected);
}

export function wasFieldRedrawn() {
  return trail !== null && trail.fields.length > 1;
}

/** @param {InputEvent | KeyboardEvent} event */
function noteInput(event) {
  const field = currentField();
  if (!trail || !field?.isConnected) return;
  trail.hasInput = true;
  if (isRich(field)) trail.place = placeOf(field);
  if (event.type === 'input') trail.value = valueOf(field) ?? '';
  else if (event instanceof KeyboardEvent) trail.hasBrokenLine = event.key === 'Enter';
  else trail.hasBrokenLine = event.data === '\n' || /^insert(Paragraph|LineBreak)$/.test(event.inputType);
}

export function followSuccessors() {
  for (const type of ['keydown', 'beforeinput', 'input']) listenEverywhere(type, noteInput);
}
