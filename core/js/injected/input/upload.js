// Uploads: the file input that gets the files, or the zone that they are dropped on.
import { listenEverywhere } from '../dom/roots.js';

/** @type {HTMLInputElement | null} The input that is being given files. */
let receiver = null;
/** @type {Event | null} */
let lastDragOver = null;
let wasDropIgnored = false;

/** @param {HTMLInputElement} input */
export function adoptFileInput(input) {
  receiver = input;
}

export function fileInput() {
  return receiver;
}

/** If the page accepts the drag and ignores the drop, the browser would open the file. @param {Event} drop */
function keepFromOpening(drop) {
  const isEditable = drop.target instanceof HTMLElement && drop.target.matches(':read-write');
  wasDropIgnored = !isEditable && !drop.defaultPrevented;
  if (!isEditable) drop.preventDefault();
}

export function followDrops() {
  listenEverywhere('dragover', (event) => (lastDragOver = event));
}

/** An input that is not on the page keeps nothing for a form to send. */
export function filesHeld() {
  return receiver?.isConnected ? [...(receiver.files ?? [])].map(({ name }) => name.toWellFormed()) : [];
}

export function expectDrop() {
  [lastDragOver, wasDropIgnored] = [null, false];
  addEventListener('drop', keepFromOpening, { once: true, signal: AbortSignal.timeout(5000) });
}

export function isDropIgnored() {
  return wasDropIgnored;
}

/** @param {Element} zone */
export function acceptsDrop(zone) {
  return Boolean(lastDragOver?.defaultPrevented) || (zone instanceof HTMLElement && zone.isContentEditable);
}
