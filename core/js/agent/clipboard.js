// Puts text on the clipboard, and has a code editor say what it holds.
import { focusedElement, isSecret } from './dom.js';
import { valueOf } from './fields.js';
import { onEveryRoot } from './roots.js';

/** @type {Record<string, string | null> | null} What the copy that is under way is to carry, by type. */
let cargo = null;

/** @param {ClipboardEvent} copy */
function load(copy) {
  if (!cargo) return;
  for (const [type, data] of Object.entries(cargo)) if (data !== null) copy.clipboardData?.setData(type, data);
  cargo = null;
  copy.preventDefault();
  copy.stopImmediatePropagation();
}

export function serveClipboard() {
  onEveryRoot((root) => root === document && addEventListener('copy', load, true));
}

/** The page hears nothing of this copy. It needs a user's gesture.
 * @param {{ text: string, html: string | null }} content @returns {boolean} Whether the clipboard has it. */
export function copyToClipboard({ text, html }) {
  // Nothing can be copied while the focus is in a password field.
  const focused = focusedElement();
  const secret = focused instanceof HTMLElement && isSecret(focused) ? focused : null;
  secret?.blur();
  if (secret) getSelection()?.removeAllRanges();
  cargo = { 'text/plain': text, 'text/html': html };
  document.execCommand('copy');
  const wasLoaded = cargo === null;
  cargo = null;
  secret?.focus();
  return wasLoaded;
}

/** What an editor would copy. This copy reaches no clipboard. @param {Element} input With all of its text selected. */
export function selectedCode(input) {
  const clipboardData = new DataTransfer();
  input.dispatchEvent(new ClipboardEvent('copy', { clipboardData, bubbles: true, cancelable: true, composed: true }));
  const hasAnswered = clipboardData.types.includes('text/plain');
  const text = hasAnswered ? clipboardData.getData('text/plain') : (valueOf(input) ?? '');
  return text.replaceAll('\r\n', '\n').toWellFormed();
}
