// What the engine's own pointer and edits explain of a change in an element's name or surroundings.
import { CONTROLS, FIELD_ROLES, TICK_ROLES } from '../a11y/controls.js';
import { legibleNameOf } from '../a11y/name.js';
import { seenText } from '../dom/hidden-text.js';
import { listenEverywhere } from '../dom/roots.js';
import { tidy } from '../dom/text.js';
import { contains, parentOf } from '../dom/tree.js';
import { HEADINGS, Surroundings, ancestorOf } from './surroundings.js';
import { areFormsOfOneVerb } from './text-changes.js';

/**
 * @typedef {object} Edit
 * @property {Element} box The field, or its wrapper if that holds nothing else but a placeholder or a count.
 * @property {Set<string>} earlier The texts that the box had before.
 * @property {string | null} left What the field held as the edit was last seen. If it holds another text, the page has
 *   put another record there.
 * @property {boolean} isOpen Whether its action is still running.
 */

const EDITS_KEPT = 50;
/** @type {Map<Element, Edit>} By field, the latest last. */
const edits = new Map();

/** @param {Element} field */
function contentOf(field) {
  return field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement ? field.value : field.textContent;
}

/** @param {Element} field */
function beginEdit(field) {
  const last = edits.get(field);
  if (last?.isOpen) return;
  const wrapper = field.parentElement;
  const box = wrapper?.querySelectorAll(CONTROLS).length === 1 && wrapper.childElementCount <= 3 ? wrapper : field;
  const inherited = last?.left === contentOf(field) ? last.earlier : [];
  const surroundings = new Surroundings();
  const texts = [...surroundings.partsIn(box).map(({ text }) => text), surroundings.wordsIn(field)];
  edits.delete(field);
  edits.set(field, { box, earlier: new Set([...inherited, ...texts]), left: null, isOpen: true });
  for (const [old] of edits) if (edits.size > EDITS_KEPT || !old.isConnected) edits.delete(old);
}

/** Notes what the running action has left in the fields that it edited. */
export function noteEditedTexts() {
  for (const [field, edit] of edits) if (edit.isOpen) edit.left = contentOf(field);
}

export function closeEdits() {
  for (const edit of edits.values()) edit.isOpen = false;
}

export function followOwnEdits() {
  listenEverywhere('beforeinput', (/** @type {Event} */ { isTrusted, target }) => {
    if (isTrusted && target instanceof Element) beginEdit(target);
  });
}

/** The identity that the element should have now, given what our input has done. It is only for that same node.
 * @param {Element} element @param {Identity} identity @param {string} name What it is called now.
 * @param {Surroundings} surroundings @returns {Identity} */
export function afterOwnInput(element, identity, name, surroundings) {
  const standing = [...edits].filter(([field, { left }]) => field.isConnected && left === contentOf(field));
  const setting = ancestorOf(element, Math.max(identity.setting.reach, 1));
  const heading = surroundings.headingOver(element);
  const isRetitled = standing.some(([field, { earlier }]) => {
    const title = field.closest(HEADINGS);
    return title && earlier.has(identity.heading) && surroundings.wordsIn(title) === heading;
  });
  const isEditedAway = (/** @type {string} */ mark) =>
    standing.some(
      ([, { box, earlier }]) =>
        setting &&
        contains(setting, box) &&
        earlier.has(mark) &&
        !surroundings.partsIn(box).some(({ text }) => text === mark),
    );
  const isHovered =
    name !== identity.name && (identity.setting.kind === 'record' ? setting : parentOf(element))?.matches(':hover');
  return {
    ...identity,
    name: isHovered && isRenamedByHover(element, identity, name) ? name : identity.name,
    heading: isRetitled ? heading : identity.heading,
    marks: identity.marks.filter((mark) => !isEditedAway(mark)),
  };
}

/** A hover may recolour an icon, add a tooltip to a label, swap two labels, or turn "Following" into "Unfollow".
 * @param {Element} element @param {Identity} identity @param {string} name */
function isRenamedByHover(element, { role, name: resting }, name) {
  const isNamedByItsLooks = !FIELD_ROLES.has(role) && !TICK_ROLES.has(role) && !hasOwnName(element);
  // Such a name is an icon's, or a colour and then a shape.
  const shapeOf = (/** @type {string} */ looks) =>
    looks.replace(/^\S+ (?=box|circle|ellipse|line|polygon|rect|square|triangle)/, '');
  if (isNamedByItsLooks)
    return shapeOf(name) === shapeOf(resting) || name.startsWith(resting) || resting.startsWith(name);
  if (!element.matches(':hover') || element.hasAttribute('aria-label')) return false;
  const isHiddenLabel = (/** @type {Element} */ part) => !part.checkVisibility() && tidy(part.textContent) === resting;
  const hasSwapped = [...element.querySelectorAll('*')].some(isHiddenLabel);
  return hasSwapped || tidy(textInFlow(element)) === resting || areFormsOfOneVerb(resting, name);
}

/** Whether the page has named it, so that its name is no guess. @param {Element} element */
export function hasOwnName(element) {
  return Boolean(legibleNameOf(element) || seenText(element));
}

/** Its text without what floats over the page, as a tooltip does. @param {Node} node @returns {string} */
function textInFlow(node) {
  if (!(node instanceof Element)) return node instanceof Text ? node.data : '';
  const floats = (/** @type {Node} */ child) =>
    child instanceof Element && /absolute|fixed/.test(getComputedStyle(child).position);
  return Array.from(node.childNodes, (child) => (floats(child) ? '' : textInFlow(child))).join('');
}
