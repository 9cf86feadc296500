// What a person can operate, and what it is called when it has no accessible name.
import { seenLines, seenText } from '../dom/hidden-text.js';
import { listenEverywhere } from '../dom/roots.js';
import { isSecret } from '../dom/secret-fields.js';
import { clip, tidy, visibleText } from '../dom/text.js';
import { classesOf } from '../dom/tree.js';
import { makePiece, withState } from '../snapshot/lines.js';
import { appearanceOf, iconName } from './appearance.js';
import { customSelectFor, nativeSelectFor } from './custom-selects.js';
import { labelsOf } from './labels.js';
import { legibleNameOf, nameOf } from './name.js';
import { isNotice } from './notices.js';
import { roleOf } from './role.js';
import { factsOf, valueOf } from './states.js';
import { codeEditorAround } from './widgets.js';

export const FIELD_ROLES = new Set(['combobox', 'listbox', 'searchbox', 'slider', 'spinbutton', 'textbox']);
export const TICK_ROLES = new Set(['checkbox', 'menuitemcheckbox', 'menuitemradio', 'radio', 'switch']);
export const CONTROL_ROLES = new Set([
  ...FIELD_ROLES,
  ...TICK_ROLES,
  ...['button', 'clickable', 'link', 'menuitem', 'option', 'tab', 'treeitem'],
]);
export const CONTROLS =
  'a[href], button, input, select, textarea, summary, [contenteditable], [role=button], [role=treeitem], [role=menuitem], [role=checkbox]';

const LONGEST_NAME = 200;
const LONGEST_LEAD = 60;
const LONGEST_LABEL = 80;
/** Long enough for an icon's label, and too short for hidden text to carry much. */
const LONGEST_UNSEEN_NAME = 40;
const NAMING_ATTRIBUTES = ['data-tooltip', 'data-placeholder', 'name', 'data-testid', 'id', 'href'];
/** @type {WeakSet<EventTarget>} */
const listening = new WeakSet();

/** @param {(element: Element) => void} onNew */
export function onPressListener(onNew) {
  listenEverywhere('surehand:listens', (/** @type {Event} */ event) => {
    if (!(event.target instanceof Element)) return;
    event.preventDefault();
    listening.add(event.target);
    onNew(event.target);
  });
}

/** @param {Element} element @param {boolean} [isBare] Whether it is known to have no handler in an attribute. */
export function listensForPress(element, isBare) {
  return (
    listening.has(element) || (!isBare && (element.hasAttribute('onclick') || element.hasAttribute('onmousedown')))
  );
}

/** Whether the page gave a plain element a `tabindex`. A code block has one only so that it can be scrolled.
 * @param {Element} element @param {string} role */
export function takesFocus(element, role) {
  const isPlain = role === 'generic' || role === 'listitem';
  return isPlain && /^\d/.test(element.getAttribute('tabindex') ?? '') && !element.matches('pre, code');
}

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
function textBeside(element, after) {
  for (let at = element, level = 0; level < 3 && at.parentElement; at = at.parentElement, level++) {
    const step = after ? 'nextSibling' : 'previousSibling';
    for (let beside = at[step], looked = 0; beside && looked < 4; beside = beside[step], looked++) {
      if (beside instanceof Element && holdsControl(beside)) return '';
      // An error comes and goes, and the field's name must not.
      const text = beside instanceof Element && isNotice(beside) ? '' : shownText(beside);
      if (text) return text.length <= LONGEST_LABEL ? text : '';
    }
  }
  return '';
}

/** A floating label follows its field, in a box that the two have to themselves. @param {Element} field */
function captionUnder(field) {
  const caption = field.parentElement?.childElementCount === 2 ? field.nextElementSibling : null;
  const text = caption && !isNotice(caption) ? shownText(caption) : '';
  // One with a number in it may be a count of the characters, and the field's name must not change.
  return text && !/\d/.test(text) ? textBeside(field, true) : '';
}

/** @param {Element} element */
function nameInAttributes(element) {
  return NAMING_ATTRIBUTES.map((name) => element.getAttribute(name)).find(Boolean);
}

/** @param {Element} element @param {string} role */
function fallbackName(element, role) {
  const [firstClass] = classesOf(element).trim().split(/\s/, 1);
  if (FIELD_ROLES.has(role) || TICK_ROLES.has(role)) {
    const near = textBeside(element, TICK_ROLES.has(role)) || (TICK_ROLES.has(role) && textBeside(element, false));
    const caption = role === 'combobox' && !(element instanceof HTMLSelectElement) && leadingText(element);
    return near || caption || nameInAttributes(element) || captionUnder(element) || firstClass;
  }
  const words = seenText(element) || unseenName(visibleText(element)) || iconName(element);
  if (words) return words;
  const { figure, picture } = appearanceOf(element);
  if (figure) return `${figure} ${nameInAttributes(element) ?? ''}`;
  // A class with a number or a condition in it sets a size or a colour.
  return nameInAttributes(element) || (/[\d:]/.test(firstClass) && picture) || firstClass || picture;
}

/** A list that is hidden has no accessible name. @param {HTMLSelectElement} select */
function listName(select) {
  return select.ariaLabel ?? labelsOf(select).map(seenText).join(' ');
}

/** The Ace editor puts the caret's position in its label. @param {Element} input */
function editorName(input) {
  const label = nameOf(input).replace(/,? ?Cursor at row \d+$/, '');
  const near = textBeside(codeEditorAround(input) ?? input, false);
  return clip(label || (/\p{L}/u.test(near) ? near : 'code'), LONGEST_NAME);
}

/** @param {string} words */
function unseenName(words) {
  return clip(words, LONGEST_UNSEEN_NAME);
}

/** The name that a snapshot gives it. @param {Element} element @param {string} role */
export function shownName(element, role) {
  if (element === document.body && document.designMode === 'on') return nameOf(frameElement ?? element);
  if (role === 'textbox' && codeEditorAround(element)) return editorName(element);
  const native = role === 'combobox' || role === 'listbox' ? nativeSelectFor(element) : null;
  const name =
    (native && customSelectFor(native) === element && listName(native)) ||
    (role === 'clickable' && seenText(element)) ||
    legibleNameOf(element);
  if (name || !(CONTROL_ROLES.has(role) || role === 'shape')) return clip(name, LONGEST_NAME);
  return unseenName(nameOf(element)) || clip(tidy(fallbackName(element, role)), LONGEST_NAME);
}

/** The same, under its own role. @param {Element} element */
export function controlName(element) {
  return shownName(element, roleOf(element));
}

/** The first line or cell of its text. @param {Element} element */
export function leadingText(element) {
  return clip(seenLines(element)[0] ?? '', LONGEST_LEAD);
}

/** What a control displays, where its name is something else. @param {Element} element @param {string} role
 * @param {string} name */
function displayedText(element, role, name) {
  const isRenamed = element.hasAttribute('aria-label') || element.hasAttribute('aria-labelledby');
  if (!element.firstChild || (!isRenamed && !FIELD_ROLES.has(role))) return null;
  const text = seenText(element);
  return /[\p{L}\p{N}]/u.test(text) && !name.toLowerCase().includes(text.toLowerCase()) ? text : null;
}

/** @param {Element} element @param {string} role */
export function controlPiece(element, role) {
  const name = shownName(element, role);
  const value = valueOf(element) ?? displayedText(element, role, name);
  // "Show password" changes nothing else.
  const unwritten = `${value ?? ''}${isSecret(element) ? element.getAttribute('type') : ''}`;
  const facts = factsOf(element, value);
  if (role !== 'clickable') return makePiece(element, role, name, 'ref', facts, unwritten);

  const { picture, measures } = appearanceOf(element);
  if (picture && !name.includes(picture)) facts.states.push(`image=${JSON.stringify(picture)}`);
  return withState(makePiece(element, role, name, 'ref', facts, unwritten), measures);
}
