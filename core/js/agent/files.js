// The agent's methods for giving files to a page.
import { queryDeep } from './dom.js';
import { onElement } from './methods.js';
import { listenEverywhere } from './roots.js';

/** @type {HTMLInputElement | null} The input that is being given files. */
let receiver = null;
/** @type {Event | null} */
let lastDragOver = null;
let isDropIgnored = false;

/** The file input that the element is, labels, or alone holds. @param {Element} element */
export function fileInputOf(element) {
  const control = element instanceof HTMLLabelElement ? (element.control ?? element) : element;
  const inputs = control.matches('input[type=file]') ? [control] : queryDeep(control, 'input[type=file]');
  return inputs.length === 1 ? inputs[0] : null;
}

/** @param {HTMLInputElement} input */
export function adoptFileInput(input) {
  receiver = input;
}

export function fileInput() {
  return receiver;
}

/** A page that takes the drag but not the drop would have the browser open the file. @param {Event} drop */
function keepFromOpening(drop) {
  const isEditable = drop.target instanceof HTMLElement && drop.target.matches(':read-write');
  isDropIgnored = !isEditable && !drop.defaultPrevented;
  if (!isEditable) drop.preventDefault();
}

export function followDrops() {
  listenEverywhere('dragover', (event) => (lastDragOver = event));
}

/** @type {import('./methods.js').Methods} */
export const fileMethods = {
  useFileInput: onElement((input) => Boolean((receiver = input))),
  takesManyFiles: () => receiver?.multiple ?? false,
  // An input that is not on the page keeps nothing for a form to send.
  filesHeld: () => (receiver?.isConnected ? [...(receiver.files ?? [])].map(({ name }) => name.toWellFormed()) : []),
  expectDrop() {
    [lastDragOver, isDropIgnored] = [null, false];
    addEventListener('drop', keepFromOpening, { once: true, signal: AbortSignal.timeout(5000) });
  },
  isDropIgnored: () => isDropIgnored,
  acceptsDrop: onElement((zone) => Boolean(lastDragOver?.defaultPrevented) || zone.isContentEditable === true),
};
