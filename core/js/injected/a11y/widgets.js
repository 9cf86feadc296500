// Tells what kind of control an element is, where that takes more than its tag.
import { seenText } from '../dom/hidden-text.js';
import { classesOf, closest, lineage, queryDeep } from '../dom/tree.js';
import { hasArea } from '../dom/visibility.js';
import { customSelectFor, nativeSelectFor } from './custom-selects.js';
import { segmentBoxOf, segmentsIn } from './date-segments.js';
import { checkedOf, isPickedField, isReadOnly, isTextField, valueOf } from './states.js';

/** These keep their text to themselves, and draw only a part of it. */
const CODE_EDITORS = '.cm-editor, .CodeMirror, .monaco-editor, .ace_editor';
export const EDITOR_CLASS = /(?:^|\s)(?:cm-editor|cm-scroller|CodeMirror|monaco-editor|ace_editor)(?:\s|$)/;
/** These listen for presses only to pass the focus to the editor's field. */
export const EDITOR_FRAME_CLASS = /^(?:CodeMirror(?:-scroll)?|ace_(?:editor|scroller)|cm-(?:editor|scroller))(?:\s|$)/;
/** An editor's line numbers, caret, selection, small map and field for composing. */
export const EDITOR_GUTTER_CLASS =
  /^(?:cm-gutters|cm-layer|CodeMirror-gutter|ace_gutter|margin-view-overlays|minimap |decorationsOverviewRuler|ime-text-area)/;
const CODE_INPUTS =
  '.cm-content, .native-edit-context, .inputarea, .ace_text-input, .CodeMirror textarea, .CodeMirror-code[contenteditable]';
const OPENS_A_LIST =
  '[role=combobox], [role=listbox], [role=radiogroup], [aria-haspopup]:not([aria-haspopup=false]), [data-toggle=dropdown], [data-bs-toggle=dropdown], [popovertarget], summary';

/** @param {Element} element */
export function codeEditorAround(element) {
  const isInPanel = element instanceof HTMLInputElement || element.closest('.cm-panels, .find-widget') !== null;
  return isInPanel ? null : element.closest(CODE_EDITORS);
}

/** The part that takes the keys, of the code editor that the element is in or alone holds. @param {Element} element */
export function codeInputOf(element) {
  const inputs = (codeEditorAround(element) ?? element).querySelectorAll(CODE_INPUTS);
  return inputs.length === 1 ? inputs[0] : null;
}

/** A slider that the page draws itself. @param {Element} element */
export function isSlider(element) {
  if (isTextField(element)) return false;
  const isNamedSo = /slider/i.test(classesOf(element)) && /handle|thumb/i.test(classesOf(element));
  return element.matches('[role=slider], [role=spinbutton]') || (isNamedSo && element.hasAttribute('tabindex'));
}

/** A text field that the page steps through numbers. @param {Element} element */
export function isSpinner(element) {
  return element instanceof HTMLInputElement && element.role === 'spinbutton' && sliderState(element).now !== null;
}

/** @param {Element} element */
function slidersIn(element) {
  return queryDeep(element, '[tabindex], [role=slider]').filter(isSlider);
}

/** Whether a click on it will open choices, and do nothing else. @param {Element} element */
function looksLikeList(element) {
  const isNamedSo = (/** @type {Element} */ one) =>
    /(^|[^a-z])(select|selectize|dropdown|combo(box)?|picker|autocomplete|chosen|choices)([^a-z]|$)/i.test(
      classesOf(one),
    );
  const isInOpenList = closest(element, (one) => one.matches('[role=option], [role^=menuitem]')) !== null;
  const isNamed = [...lineage(element)].slice(0, 2).some(isNamedSo) && !element.matches('a[href]:not([href^="#"])');
  return !isInOpenList && (isTextField(element) || element.matches(OPENS_A_LIST) || isNamed);
}

/** A custom list with nothing chosen shows only its arrow. @param {Element} arrow */
function listAround(arrow) {
  const backsOneList = (/** @type {Element} */ box) => {
    const [select, other] = box.querySelectorAll('select');
    return select && !other && isInCollapsedBox(select) && seenText(box) === seenText(arrow);
  };
  return [...lineage(arrow)].slice(1, 3).find(backsOneList) ?? null;
}

/** Whether a `<select>` is hidden in a box of no size, behind a custom one. @param {HTMLSelectElement} select */
function isInCollapsedBox({ parentElement: box }) {
  return box !== null && !hasArea(box) && getComputedStyle(box).overflow === 'hidden';
}

/** @param {Element} element @returns {Api.ControlKind} */
export function controlKindOf(element) {
  if (element instanceof HTMLSelectElement) return 'list';
  if (element.matches('input[type=file]')) return 'files';
  if (codeEditorAround(element)) return 'code';
  if (isPickedField(element)) return 'picked';
  if (isSlider(element)) return 'slider';
  if (!(element instanceof HTMLInputElement))
    return element.matches('[contenteditable] *, [contenteditable]') || document.designMode === 'on' ? 'rich' : 'plain';
  return element.list ? 'suggesting' : isReadOnly(element) && !unlocksOnFocus(element) ? 'calendar' : 'plain';
}

/** Sites prevent autofill with a field that is read-only until it has the focus. @param {Element} field */
export function unlocksOnFocus(field) {
  return /readonly/i.test(field.getAttribute('onfocus') ?? '');
}

/** A slider's or a spinner's value: as it states it, or else the one number that is shown beside it.
 * @param {Element} handle */
export function sliderState(handle) {
  const numberOf = (/** @type {string | null} */ text) => (text === null || text === '' ? null : Number(text));
  const now =
    handle instanceof HTMLInputElement
      ? numberOf(handle.value)
      : (numberOf(handle.ariaValueNow) ?? numberBeside(handle));
  return { now, least: numberOf(handle.ariaValueMin), most: numberOf(handle.ariaValueMax) };
}

/** @param {Element} handle */
function numberBeside(handle) {
  for (const wrapper of [...lineage(handle)].slice(0, 4)) {
    const isShared = slidersIn(wrapper).length > 1;
    const numbers = isShared ? numbersInTurn(wrapper, handle) : numbersIn(wrapper);
    if (numbers.length || isShared) return numbers.length === 1 ? numbers[0] : null;
  }
  return null;
}

/** Where sliders and their numbers take turns, each number is after its slider, or each is before it.
 * @param {Element} wrapper @param {Element} handle */
function numbersInTurn(wrapper, handle) {
  /** @type {number[][]} */
  const gaps = [[]];
  let gapBefore = 0;
  for (const child of wrapper.childNodes) {
    const sliders = child instanceof Element ? (isSlider(child) ? [child] : slidersIn(child)) : [];
    if (sliders.length > 1) return [];
    if (sliders[0] === handle) gapBefore = gaps.length - 1;
    if (sliders.length) gaps.push([]);
    else gaps[gaps.length - 1].push(...numbersIn(child));
  }
  const own = gaps[0].length ? gaps.slice(0, -1) : gaps.slice(1);
  return gaps.flat().length === own.length && own.every((gap) => gap.length === 1) ? own[gapBefore] : [];
}

/** @param {Node} node */
function numbersIn(node) {
  const texts =
    node instanceof HTMLElement && node.checkVisibility()
      ? [node.innerText, ...[node, ...node.querySelectorAll('input')].filter(isTextField).map(valueOf)]
      : [node instanceof Text ? node.data : ''];
  return (texts.join(' ').match(/-?\d+(\.\d+)?/g) ?? []).map(Number);
}

/** The file input that the element is, labels, or alone holds. @param {Element} element */
function fileInputOf(element) {
  const control = element instanceof HTMLLabelElement ? (element.control ?? element) : element;
  const inputs = control.matches('input[type=file]') ? [control] : queryDeep(control, 'input[type=file]');
  return inputs.length === 1 ? inputs[0] : null;
}

/** The control that is meant, where the target is its label or its wrapper. @param {Element} element @param {Api.Use} use */
export function controlFor(element, use) {
  if (use === 'upload') return fileInputOf(element) ?? element;
  const isTyped = use === 'type' || use === 'date';
  const editor = isTyped && codeInputOf(element);
  if (editor) return editor;
  const box = use === 'date' && segmentBoxOf(element);
  const segments = box ? [...(segmentsIn(box)?.values() ?? [])] : [];
  if (segments.length) return segments.includes(element) ? element : segments[0];
  const takesText = (/** @type {Element} */ one) => isTextField(one) || isSlider(one);
  const fits = {
    type: takesText,
    date: takesText,
    tick: (/** @type {Element} */ one) => checkedOf(one) !== null,
    choose: (/** @type {Element} */ one) => one instanceof HTMLSelectElement,
  }[/** @type {string} */ (use)];
  const labelled = element instanceof HTMLLabelElement ? element.control : null;
  const custom = use === 'choose' && customSelectFor(labelled ?? nativeSelectFor(element) ?? element);
  if (custom) return custom;
  if (!fits || fits(element)) return element;
  const inside = labelled ? [labelled] : queryDeep(element, 'input, select, textarea, [contenteditable]');
  if (use === 'choose') return listAmong(element, inside) ?? listAround(element);
  const sliders = isTyped ? slidersIn(element) : [];
  const candidates = sliders.length ? sliders : inside;
  return candidates.length === 1 && fits(candidates[0]) ? candidates[0] : null;
}

/** The list to choose from. A hidden `<select>` only backs a custom one.
 * @param {Element} element @param {Element[]} inside */
function listAmong(element, inside) {
  const drawn = inside.filter(hasArea);
  if (drawn.length === 1 && drawn[0] instanceof HTMLSelectElement)
    return isInCollapsedBox(drawn[0]) ? element : drawn[0];
  if (looksLikeList(element)) return element;
  return inside.length === 1 && (inside[0] instanceof HTMLSelectElement || looksLikeList(inside[0])) ? inside[0] : null;
}
