// What a person can operate, and what it is called when it has no accessible name.
import { seenLines, seenText } from '../dom/hidden-text.js';
import { listenEverywhere } from '../dom/roots.js';
import { isSecret } from '../dom/secret-fields.js';
import { classWords, clip, tidy, visibleText } from '../dom/text.js';
import { classesOf } from '../dom/tree.js';
import { makePiece, withState } from '../snapshot/lines.js';
import { appearanceOf, iconName, isWidgetName } from './appearance.js';
import { customSelectFor, nativeSelectFor } from './custom-selects.js';
import { captionUnder, columnHeader, looseLabel, textAbove, textBeside } from './field-labels.js';
import { labelsOf } from './labels.js';
import { legibleNameOf, nameOf } from './name.js';
import { CONTROLS, roleOf } from './role.js';
import { factsOf, valueOf } from './states.js';
import { codeEditorAround } from './widgets.js';

export const FIELD_ROLES = new Set(['combobox', 'listbox', 'searchbox', 'slider', 'spinbutton', 'textbox']);
export const TICK_ROLES = new Set(['checkbox', 'menuitemcheckbox', 'menuitemradio', 'radio', 'switch']);
export const CONTROL_ROLES = new Set([
  ...FIELD_ROLES,
  ...TICK_ROLES,
  ...['button', 'clickable', 'link', 'menuitem', 'option', 'tab', 'treeitem'],
]);
export { CONTROLS };

const LONGEST_NAME = 200;
const LONGEST_LEAD = 60;
/** Long enough for an icon's label, and too short for hidden text to carry much. */
const LONGEST_UNSEEN_NAME = 40;
const NAMING_ATTRIBUTES = ['data-tooltip', 'data-placeholder', 'name', 'data-testid', 'id', 'href'];
/** A handler in the markup: the browser's own, or one that a framework serves from the document. */
const HANDLER_ATTRIBUTE = /^(onclick|onmousedown)$|[-:]click(\.|$)/;
/** A `data-action` that a listener further out serves: a plain name, or one that says `click`. */
const DELEGATED_ACTION = /^[a-z][\w-]*$|\bclick\b/i;
/** These are for translators, frameworks and style sheets, and say nothing of the element. */
const NAMELESS_CLASS = /^(notranslate$|ng-|css-|sc-|svelte-|jsx-)/;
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
  if (listening.has(element)) return true;
  if (isBare) return false;
  const isDelegated = DELEGATED_ACTION.test(element.getAttribute('data-action') ?? '');
  return isDelegated || element.getAttributeNames().some((name) => HANDLER_ATTRIBUTE.test(name));
}

/** Whether the page gave a plain element a `tabindex`. A code block has one only so that it can be scrolled.
 * @param {Element} element @param {string} role */
export function takesFocus(element, role) {
  const isPlain = role === 'generic' || role === 'listitem';
  return isPlain && /^\d/.test(element.getAttribute('tabindex') ?? '') && !element.matches('pre, code');
}

/** What a page's author calls it. A word is better than a letter. @param {Element} element */
function nameInAttributes(element) {
  const names = NAMING_ATTRIBUTES.map((name) => meaningful(element.getAttribute(name) ?? '')).filter(Boolean);
  return names.find((name) => name.length > 2) ?? names[0];
}

/** Whether the page's author calls this unlabelled field so, whatever text stands beside it.
 * @param {Piece} piece @param {string} words */
export function isCalledInMarkup({ node, role }, words) {
  const field = /** @type {Element} */ (node);
  if (!FIELD_ROLES.has(role) && !TICK_ROLES.has(role)) return false;
  const isNamedSo = NAMING_ATTRIBUTES.some((name) => field.getAttribute(name) === words) && !legibleNameOf(field);
  return isNamedSo || isButtonInLabel(field, words);
}

/** @param {Element} element */
function nameInClasses(element) {
  const names = classesOf(element)
    .split(/\s+/)
    .filter((name) => name && !NAMELESS_CLASS.test(name));
  return names.find((name) => !isWidgetName(name)) ?? names[0] ?? '';
}

/** The handler that a delegating page names, as `saveJob` or Stimulus's `click->jobs#save`. @param {Element} element */
function actionName(element) {
  const handler = /(?:^|#)([a-z][\w-]{2,40})$/i.exec(element.getAttribute('data-action')?.slice(-200) ?? '');
  return classWords(handler?.[1] ?? '').join(' ');
}

/** Empty for what a script writes when it has no name to give. @param {string} name */
function meaningful(name) {
  return /^(null|undefined|\[object \w+\])$/.test(name) ? '' : name;
}

/** @param {Element} field @param {string} role */
function fieldName(field, role) {
  const isTick = TICK_ROLES.has(role);
  const near = isTick
    ? textBeside(field, true) || textBeside(field, false)
    : looseLabel(field) || textBeside(field, false);
  if (/[\p{L}\p{N}]/u.test(near)) return near;
  const label = isTick ? columnHeader(field) : columnHeader(field) || textAbove(field);
  const caption = role === 'combobox' && !(field instanceof HTMLSelectElement) && leadingText(field);
  return label || caption || captionUnder(field) || nameInAttributes(field) || near || nameInClasses(field);
}

/** @param {Element} element @param {string} role */
function fallbackName(element, role) {
  if (FIELD_ROLES.has(role) || TICK_ROLES.has(role) || element.matches('input[type=file]'))
    return fieldName(element, role);
  const words = seenText(element) || unseenName(visibleText(element)) || iconName(element);
  if (words) return words;
  const { figure, picture } = appearanceOf(element);
  if (figure) return `${figure} ${nameInAttributes(element) ?? ''}`;
  const [stated, firstClass] = [nameInAttributes(element) || actionName(element), nameInClasses(element)];
  // A class with a number or a condition in it sets a size or a colour.
  return stated || (/[\d:]/.test(firstClass) && picture) || firstClass || picture;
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

/** One letter under a title stands for an icon. @param {Element} element */
function isLetterIcon(element) {
  return element.matches('[title], [aria-label]') && /^[A-Za-z]$/.test(seenText(element));
}

/** A field may have the same words from two labels, and a button from its picture and its text. One word that is said
 * twice may be meant so. @param {string} name @param {string} role */
function saidOnce(name, role) {
  const half = name.slice(0, name.length >> 1);
  const mayRepeat = FIELD_ROLES.has(role) || TICK_ROLES.has(role) || (role === 'button' && /\S+ \S+ \S/.test(half));
  return mayRepeat && name === `${half} ${half}` ? half : name;
}

/** A label may show nothing but a small button beside its field. @param {Element} field @param {string} name */
function isButtonInLabel(field, name) {
  return (
    name.length <= 2 && labelsOf(field).some((label) => label.querySelector('button')?.textContent.trim() === name)
  );
}

/** The name that a snapshot gives it. @param {Element} element @param {string} role */
export function shownName(element, role) {
  if (element === document.body && document.designMode === 'on') return nameOf(frameElement ?? element);
  if (role === 'textbox' && codeEditorAround(element)) return editorName(element);
  const native = role === 'combobox' || role === 'listbox' ? nativeSelectFor(element) : null;
  const name =
    (native && customSelectFor(native) === element && listName(native)) ||
    (role === 'clickable' && !isLetterIcon(element) && seenText(element)) ||
    meaningful(saidOnce(legibleNameOf(element), role));
  if (name && FIELD_ROLES.has(role) && isButtonInLabel(element, name))
    return element.getAttribute('placeholder') || name;
  if (name || !(CONTROL_ROLES.has(role) || role === 'shape')) return clip(name, LONGEST_NAME);
  return unseenName(meaningful(nameOf(element))) || clip(tidy(fallbackName(element, role)), LONGEST_NAME);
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
  const isTitled = role === 'clickable' && isLetterIcon(element);
  if (isTitled) return name === seenText(element) ? null : seenText(element);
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
