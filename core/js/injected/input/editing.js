// Readies fields for the keys that the engine sends, and reads back what they hold.
import { checkedOf, isDisabled, valueOf } from '../a11y/states.js';
import { codeEditorAround } from '../a11y/widgets.js';
import { listenEverywhere, queryAll, queryAllCached } from '../dom/roots.js';
import { isSecret } from '../dom/secret-fields.js';
import { tidy } from '../dom/text.js';
import { contains, focusedElement, lineage } from '../dom/tree.js';
import { isRendered, nextFrame } from '../dom/visibility.js';
import { rememberValue } from '../identity/surroundings.js';
import { sendNote, sendSecret } from '../notes.js';
import { mention } from '../snapshot/render.js';
import { fieldsFollowing, keepFocus, startFollowing, stopFollowing } from './successors.js';

/** @type {{ field: Element, hadFocus: boolean, replaces: boolean, reached: Set<Element>, typed: number,
 *   beforePaste?: (string | null)[] } | null} */
let edit = null;
/** @type {WeakMap<Element, string>} */
const reportedSecrets = new WeakMap();

/** The boxes over which one value is split, from this one on. @param {Element} field @returns {Element[]} */
export function boxesWith(field) {
  if (!(field instanceof HTMLInputElement)) return [field];
  const isBox = (/** @type {HTMLInputElement} */ one) =>
    one.type === field.type && one.maxLength <= 6 && (one.maxLength > 0 || one.offsetWidth < 70);
  for (const wrapper of isBox(field) ? [...lineage(field)].slice(1, 4) : []) {
    const boxes = [...wrapper.querySelectorAll('input')].filter(isRendered);
    const from = boxes.slice(boxes.indexOf(field));
    const end = from.findIndex((box) => !isBox(box));
    if (boxes.length > 1) return end < 0 ? from : from.slice(0, end);
  }
  return [field];
}

/** @param {Element} element @returns {boolean} Whether it has the focus now. */
export function focus(element) {
  const hasFocus = () => {
    const focused = focusedElement();
    return (
      focused !== null &&
      document.hasFocus() &&
      (contains(element, focused) ||
        (focused instanceof HTMLElement && focused.isContentEditable && contains(focused, element)))
    );
  };
  if (!hasFocus() && (element instanceof HTMLElement || element instanceof SVGElement))
    element.focus({ preventScroll: true });
  return hasFocus();
}

/** @param {Element} field @param {'all' | 'end'} selection */
export function startEdit(field, selection) {
  rememberValue(field);
  const wasFocused = focusedElement() === field && document.hasFocus();
  if (!focus(field)) return false;
  // The focus that an earlier edit left there is not the page's choice.
  edit = {
    field,
    hadFocus: edit && isEdited(field) ? edit.hadFocus : wasFocused,
    replaces: selection === 'all',
    reached: new Set([field]),
    typed: 0,
  };
  startFollowing(field);
  if (codeEditorAround(field)) return true;
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) {
    if (selection === 'all' || !wasFocused) field.select();
  } else if (selection === 'all' || !wasFocused) getSelection()?.selectAllChildren(field);
  if (selection === 'end' && !wasFocused) caretToEnd();
  return true;
}

/** Whether the latest edit was in this field, or in one that it has replaced. @param {Element} field */
function isEdited(field) {
  return edit !== null && (edit.field === field || fieldsFollowing(edit.field).includes(field));
}

/** Adds to the count of characters that the edit has delivered. @param {number} more @returns {number} The sum. */
export function countTyped(more = 0) {
  return edit ? (edit.typed += more) : 0;
}

/** Notes that the value which is being entered goes on into this box. @param {Element} box */
export function spreadOver(box) {
  edit?.reached.add(box);
}

/** How many headings, list items, quotations and listings the page's editors have. */
export function formattedBlocks() {
  const isEditable = (/** @type {Element} */ block) =>
    block.closest('[contenteditable]') || block.querySelector('[contenteditable]') || document.designMode === 'on';
  return queryAll('h1, h2, h3, h4, h5, h6, [role=heading], li, blockquote, pre, hr').filter(isEditable).length;
}

export function caretToEnd() {
  getSelection()?.modify('move', 'forward', 'documentboundary');
}

/** What the field holds, joined with the boxes or blocks that the typing went on into. @param {Element} field */
function joinedValue(field) {
  const blocks = fieldsFollowing(field);
  if (blocks.length > 1) return blocks.map(valueOf).join('\n');
  const boxes = boxesWith(field);
  if (edit?.field !== field || boxes.length < 2) return valueOf(field);
  const isSplit = edit.reached.has(boxes[1]) || (edit.beforePaste && edit.beforePaste[1] !== valueOf(boxes[1]));
  return isSplit ? boxes.map(valueOf).join('') : valueOf(field);
}

/** @param {Element} field */
function selectedIn(field) {
  const isPlain = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
  if (!isPlain || focusedElement() !== field) return '';
  return field.value.slice(field.selectionStart ?? 0, field.selectionEnd ?? 0).toWellFormed();
}

/** @param {Element} field */
export function readBack(field) {
  return {
    value: joinedValue(field),
    selected: selectedIn(field),
    checked: checkedOf(field),
    disabled: isDisabled(field),
    secret: isSecret(field),
    isList: field instanceof HTMLSelectElement,
    boxes: boxesWith(field).length,
  };
}

/** Blurs the field, so that the page runs its `change` and `blur` handlers. A field that had the focus before is not
 * blurred: an inline editor would close. @param {Element} field @returns {boolean} Whether it was left. */
export function leave(field) {
  const suggests = field.matches(
    '[role=combobox], [aria-autocomplete], [aria-expanded=true], [list], [type=search], [role=searchbox]',
  );
  const gotFocusFromEdit = isEdited(field) && !edit?.hadFocus && focusedElement() === field;
  if (!gotFocusFromEdit || suggests || !(field instanceof HTMLElement)) return false;
  field.blur();
  return true;
}

/** Keys with no target go to the field that was filled last, if nothing has the focus. */
export function returnToField() {
  const field = fieldsFollowing(edit?.field).at(-1);
  if (field && !focusedElement()) focus(field);
}

/** Whether a date, colour or range input takes the value. @param {HTMLInputElement} field @param {string} value */
export function acceptsPicked(field, value) {
  if (field.type === 'range') return value.trim() !== '' && Number.isFinite(Number(value));
  if (field.type === 'color') return /^#[\da-f]{6}$/i.test(value);
  const trial = Object.assign(document.createElement('input'), { type: field.type });
  trial.value = value;
  return trial.value !== '' || value === '';
}

/** @param {HTMLInputElement | HTMLSelectElement} field @param {() => void} set */
function setByScript(field, set) {
  focus(field);
  set();
  field.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  field.dispatchEvent(new Event('change', { bubbles: true }));
}

/** @param {HTMLSelectElement} select @param {number} index */
export function setOption(select, index) {
  setByScript(select, () => (select.selectedIndex = index));
}

/** The value one step from this one, and the key that leads back. @param {HTMLInputElement} range @param {string} value */
function stepAway(range, value) {
  const trial = Object.assign(/** @type {HTMLInputElement} */ (range.cloneNode()), { value });
  const wanted = trial.value;
  trial.stepDown();
  if (trial.value !== wanted) return { near: trial.value, key: 'ArrowUp' };
  trial.stepUp();
  return { near: trial.value, key: 'ArrowDown' };
}

/** Sets a picker by script. A range stops one step short for a real key to finish: some apps ignore scripted events.
 * @param {HTMLInputElement} field @param {string} value @returns {string} The key to press next. */
export function setPicked(field, value) {
  if (field.type !== 'range' || field.step === 'any') {
    setByScript(field, () => (field.value = value));
    return 'Shift';
  }
  const { near, key } = stepAway(field, value);
  if (field.value !== near) {
    field.value = near;
    field.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
    // The page may have drawn it anew, and an arrow key works only on what has the focus as it goes down.
    keepFocus(true);
  }
  return key;
}

/** @param {HTMLSelectElement | HTMLInputElement} field A list, or a field with suggestions of the browser's own. */
export function choicesOf(field) {
  const select = field instanceof HTMLSelectElement ? field : null;
  const list = field instanceof HTMLSelectElement ? field : field.list;
  const options = [...(list?.options ?? [])].map((option) => ({
    label: tidy(option.label || option.value),
    value: option.value.toWellFormed(),
    selected: option.selected,
    enabled: !option.matches(':disabled') && (!select || getComputedStyle(option).display !== 'none'),
  }));
  const actsAtOnce = field.hasAttribute('onchange') || !field.closest('form')?.querySelector('button, [type=submit]');
  const multiple = select?.multiple ?? false;
  return { options, multiple, dropdown: !multiple && (select?.size ?? 0) <= 1, actsAtOnce };
}

/** Selects one of the places where rich text has these words, so that what is around them keeps its formatting.
 * @param {Element} field @param {string} words @param {number} index @returns {Promise<boolean>} Whether found. */
export async function selectWords(field, words, index) {
  const walker = document.createTreeWalker(field, NodeFilter.SHOW_TEXT);
  /** @type {{ node: Node, start: number }[]} */
  const runs = [];
  let text = '';
  while (walker.nextNode()) {
    runs.push({ node: walker.currentNode, start: text.length });
    text += walker.currentNode.textContent?.replaceAll('\xa0', ' ');
  }
  const before = text.split(words).slice(0, -1);
  if (index >= before.length) return false;
  const start = before.slice(0, index + 1).join(words).length;
  const end = start + words.length;
  const [first, last] = [runs.findLast((run) => run.start <= start), runs.findLast((run) => run.start < end)];
  if (first && last) getSelection()?.setBaseAndExtent(first.node, start - first.start, last.node, end - last.start);
  // An editor learns of a selection by an event that comes later.
  await nextFrame();
  return true;
}

/** What was typed was only a search, so the page may put something else in its place. */
export function forgetEdit() {
  edit = null;
}

/** From now on, typing no longer replaces the text of the next box of a split field. */
export function endEdit() {
  if (edit) edit.replaces = false;
  stopFollowing();
}

/** @param {Element} field */
function reportSecret(field) {
  const value = isSecret(field) && valueOf(field);
  if (!value || reportedSecrets.get(field) === value) return;
  reportedSecrets.set(field, value);
  sendSecret(value);
}

/** A script may send a password that came with the page, with no form or event to give warning. */
export function reportPasswordFields() {
  queryAllCached('input[type=password]').forEach(reportSecret);
}

export function followEdits() {
  // A password that the engine did not type may be about to be sent in a URL.
  listenEverywhere('change', ({ target }) => reportSecret(target));
  listenEverywhere('formdata', ({ target }) => target.querySelectorAll('input').forEach(reportSecret));
  listenEverywhere('submit', ({ target }) => target.querySelectorAll('input').forEach(reportSecret));
  listenEverywhere('keydown', () => {
    const focused = focusedElement();
    if (!focused || !edit || edit.reached.has(focused)) return;
    edit.reached.add(focused);
    if (edit.replaces && focused instanceof HTMLInputElement && boxesWith(edit.field).includes(focused))
      focused.select();
  });
  listenEverywhere('paste', () => {
    if (edit) edit.beforePaste = boxesWith(edit.field).map(valueOf);
  });
  // A field that kept the focus may still be rewritten when some later action takes it away.
  listenEverywhere('focusout', (/** @type {FocusEvent} */ { target, isTrusted }) => {
    const field = edit?.field;
    // A list's library may fake the event, to move a focus of its own while the typing goes on.
    if (!isTrusted || !field || target !== field || isSecret(field)) return;
    const [before, left] = [valueOf(field), edit];
    const compare = () => {
      const after = valueOf(field);
      if (edit === left && field.isConnected && before !== null && after && after !== before)
        sendNote({ note: 'rewritten', field: mention(field), before, after });
    };
    addEventListener('pointerup', compare, { once: true, capture: true, signal: AbortSignal.timeout(500) });
  });
}
