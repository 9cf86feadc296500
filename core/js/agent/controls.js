// What a person can operate, and what it is called when it has no accessible name.
import { classesOf, clip, isSecret, tidy } from './dom.js';
import { detailOf, valueOf } from './fields.js';
import { makePiece } from './lines.js';
import { nameOf } from './name.js';
import { isNotice, visibleText } from './notices.js';
import { listenEverywhere } from './roots.js';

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
const NAMING_ATTRIBUTES = ['data-tooltip', 'data-placeholder', 'name', 'data-testid', 'id', 'href'];
const ICON_CLASS =
  /(?:^|\s)(?:fa|bi|mdi|octicon|lucide|glyphicon|ti|ri|icon)[-_](?!(?:solid|regular|fw|lg|sm|xs|\dx)\b)([\w-]+)|([\w-]+)[-_]icon\b/;
/** @type {WeakSet<EventTarget>} */
const listening = new WeakSet();

/** @param {(element: Element) => void} onNew */
export function hearOfListeners(onNew) {
  listenEverywhere('surehand:listens', (/** @type {Event} */ event) => {
    if (!(event.target instanceof Element)) return;
    event.preventDefault();
    listening.add(event.target);
    onNew(event.target);
  });
}

/** @param {Element} element */
export function listensForPress(element) {
  return listening.has(element) || element.hasAttribute('onclick') || element.hasAttribute('onmousedown');
}

/** Whether the page made a plain element a stop for Tab. A listing is one only so that it can be scrolled.
 * @param {Element} element @param {string} role */
export function takesFocus(element, role) {
  const isPlain = role === 'generic' || role === 'listitem';
  return isPlain && /^\d/.test(element.getAttribute('tabindex') ?? '') && !element.matches('pre, code');
}

/** @param {Element} element */
function iconName(element) {
  for (const part of [element, ...element.querySelectorAll('svg, use, img, i, span')].slice(0, 6)) {
    const source =
      part.getAttribute('src') ??
      (part.localName === 'use' ? (part.getAttribute('href') ?? part.getAttribute('xlink:href')) : null);
    const [, prefixed, suffixed] = ICON_CLASS.exec(classesOf(part)) ?? [];
    const file = source?.startsWith('data:')
      ? undefined
      : /([\w-]+)(?:\.\w+)?(?:\?.*)?$/.exec(source?.slice(-200) ?? '')?.[1];
    const name = part.getAttribute('title') ?? part.getAttribute('data-icon') ?? prefixed ?? suffixed ?? file;
    if (name) return name.replace(/[-_]/g, ' ');
  }
  return '';
}

/** @param {Node} node */
function shownText(node) {
  if (node instanceof Element) return node.checkVisibility() ? visibleText(node) : '';
  return node instanceof Text ? tidy(node.data) : '';
}

/** The text that stands as its label: before a field, after a box. @param {Element} element @param {boolean} after */
function textBeside(element, after) {
  for (let at = element, level = 0; level < 3 && at.parentElement; at = at.parentElement, level++) {
    const step = after ? 'nextSibling' : 'previousSibling';
    for (let beside = at[step], looked = 0; beside && looked < 4; beside = beside[step], looked++) {
      if (beside instanceof Element && (beside.matches(CONTROLS) || beside.querySelector(CONTROLS))) return '';
      // An error comes and goes, and the field's name must not.
      const text = beside instanceof Element && isNotice(beside) ? '' : shownText(beside);
      if (text) return text.length <= LONGEST_LABEL ? text : '';
    }
  }
  return '';
}

/** @param {Element} element @param {string} role */
function makeshiftName(element, role) {
  const isField = FIELD_ROLES.has(role) || TICK_ROLES.has(role);
  const near = isField
    ? textBeside(element, TICK_ROLES.has(role)) || (TICK_ROLES.has(role) && textBeside(element, false))
    : visibleText(element) || iconName(element);
  return tidy(
    near ||
      NAMING_ATTRIBUTES.map((name) => element.getAttribute(name)).find(Boolean) ||
      classesOf(element).split(' ')[0],
  );
}

/** The name that a snapshot gives it. @param {Element} element @param {string} role */
export function shownName(element, role) {
  const name = role === 'clickable' ? visibleText(element) || nameOf(element) : nameOf(element);
  return clip(name || (CONTROL_ROLES.has(role) ? makeshiftName(element, role) : ''), LONGEST_NAME);
}

/** The first line or cell of its text. @param {Element} element */
export function leadingText(element) {
  const text = (element instanceof HTMLElement ? element.innerText : element.textContent) ?? '';
  return clip(tidy(text.trimStart().split(/[\n\t]/, 1)[0]), LONGEST_LEAD);
}

/** What a control displays, where its name is something else. @param {Element} element @param {string} role
 * @param {string} name */
function displayedText(element, role, name) {
  const isRenamed = element.hasAttribute('aria-label') || element.hasAttribute('aria-labelledby');
  if (!element.firstChild || (!isRenamed && !FIELD_ROLES.has(role))) return null;
  const text = visibleText(element);
  return /[\p{L}\p{N}]/u.test(text) && !name.toLowerCase().includes(text.toLowerCase()) ? text : null;
}

/** @param {Element} element @param {string} role */
export function controlPiece(element, role) {
  const name = shownName(element, role);
  const value = valueOf(element) ?? displayedText(element, role, name);
  // "Show password" changes nothing else.
  const unwritten = `${value ?? ''}${isSecret(element) ? element.getAttribute('type') : ''}`;
  return makePiece(element, role, name, 'ref', detailOf(element, value), unwritten);
}
