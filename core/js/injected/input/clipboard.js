// Puts text on the clipboard, and reads a code editor's text through a `copy` event.
import { valueOf } from '../a11y/states.js';
import { onEveryRoot } from '../dom/roots.js';
import { isSecret } from '../dom/secret-fields.js';
import { focusedElement } from '../dom/tree.js';

/** @type {Record<string, string | null> | null} The data for the `copy` event that is under way, by MIME type. */
let pendingCopy = null;

/** @param {ClipboardEvent} copy */
function fillClipboard(copy) {
  if (!pendingCopy) return;
  for (const [type, data] of Object.entries(pendingCopy)) if (data !== null) copy.clipboardData?.setData(type, data);
  pendingCopy = null;
  copy.preventDefault();
  copy.stopImmediatePropagation();
}

export function serveClipboard() {
  onEveryRoot((root) => root === document && addEventListener('copy', fillClipboard, true));
}

/** The page gets no `copy` event. This needs a user gesture.
 * @param {string} text @param {string | null} html @returns {boolean} Whether the clipboard has it. */
export function copyToClipboard(text, html) {
  // Nothing can be copied while the focus is in a password field.
  const focused = focusedElement();
  const secret = focused instanceof HTMLElement && isSecret(focused) ? focused : null;
  secret?.blur();
  if (secret) getSelection()?.removeAllRanges();
  pendingCopy = { 'text/plain': text, 'text/html': html };
  document.execCommand('copy');
  const wasLoaded = pendingCopy === null;
  pendingCopy = null;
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
