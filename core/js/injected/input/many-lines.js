// Puts a text of many lines in the place of a field's selection, in one step.
import { contains, focusedElement } from '../dom/tree.js';
import { nextFrame } from '../dom/visibility.js';
import { countTyped } from './editing.js';

/** @param {HTMLInputElement | HTMLTextAreaElement} field @param {string} text */
function insertPlain(field, text) {
  const room = field.maxLength < 0 ? undefined : field.maxLength - field.value.length;
  const whole = field instanceof HTMLInputElement ? text.replaceAll('\n', ' ') : text;
  if (field.selectionStart === null) field.value += whole.slice(0, room);
  else field.setRangeText(whole.slice(0, room), field.selectionStart, field.selectionStart, 'end');
}

/** @param {HTMLElement} editor @param {string} text */
function insertRich(editor, text) {
  const selection = getSelection();
  if (!selection?.rangeCount) return;
  const lines = new DocumentFragment();
  if (getComputedStyle(editor).whiteSpaceCollapse !== 'collapse') lines.append(text);
  else {
    // As the browser does, so that runs of spaces show.
    const spaced = text.replace(/^ | $| (?= )/gm, '\xa0');
    spaced.split('\n').forEach((line, nth) => lines.append(...(nth ? [document.createElement('br')] : []), line));
  }
  // An empty last line shows only if another break follows it, and an emptied editor has one.
  const last = lines.lastChild;
  selection.getRangeAt(0).insertNode(lines);
  if (text.endsWith('\n') && !last?.nextSibling) last?.after(document.createElement('br'));
  if (last instanceof Text) selection.collapse(last, last.length);
}

/** An editor with a model of its own takes the text as a paste, which reaches no clipboard.
 * @param {Element} editor @param {string} text */
function takesAsPaste(editor, text) {
  const clipboardData = new DataTransfer();
  clipboardData.setData('text/plain', text);
  const paste = new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true, composed: true });
  return !editor.dispatchEvent(paste);
}

/** @param {Element} field @param {string} text @returns {Promise<boolean>} False if the field has lost the focus. */
export async function insertLines(field, text) {
  // An editor learns of the selection by an event that comes later.
  await nextFrame();
  const focused = focusedElement();
  if (!(field instanceof HTMLElement) || !focused || !(contains(field, focused) || contains(focused, field)))
    return false;
  countTyped([...text].length);
  const isPlain = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
  if (!isPlain && takesAsPaste(focused, text)) return true;
  const details = { inputType: 'insertText', data: text, bubbles: true, composed: true };
  if (!field.dispatchEvent(new InputEvent('beforeinput', { ...details, cancelable: true }))) return true;
  const hasSelection = isPlain ? field.selectionStart !== field.selectionEnd : !getSelection()?.isCollapsed;
  if (isPlain && hasSelection) field.setRangeText('');
  else if (hasSelection) document.execCommand('delete');
  if (isPlain) insertPlain(field, text);
  else insertRich(field, text);
  field.dispatchEvent(new InputEvent('input', details));
  return true;
}
