// Uploads: the file input that gets the files, or the zone that they are dropped on.
import { partInView } from '../dom/rects.js';
import { listenEverywhere } from '../dom/roots.js';
import { contains, elementAt, lineage, parentOf } from '../dom/tree.js';

const FOLDER_LIMIT_MS = 5000;
const BOXES_ENTERED = 4;

/** @type {HTMLInputElement | null} The input that is being given files. */
let receiver = null;
/** @type {Event | null} */
let lastDragOver = null;
let wasDropIgnored = false;
/** @type {Promise<unknown>} */
let change = Promise.resolve();

/** @param {HTMLInputElement} input */
export function adoptFileInput(input) {
  receiver = input;
  change = new Promise((resolve) => {
    // Choosing the same files again counts as cancelling.
    for (const type of ['change', 'cancel']) input.addEventListener(type, resolve, { once: true });
  });
}

export function filesTaken() {
  return receiver?.webkitdirectory ? 'folder' : receiver?.multiple ? 'many' : 'one';
}

/** The browser lists a folder after it has acknowledged the command. */
export async function untilFolderIsRead() {
  await Promise.race([change, new Promise((resolve) => setTimeout(resolve, FOLDER_LIMIT_MS))]);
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

/** A point just outside a box, in what surrounds it. @param {Element} box @returns {Api.Point | undefined} */
function pointBeside(box) {
  const { x, y, width, height } = partInView(box.getBoundingClientRect());
  const [across, down] = [x + width / 2, y + height / 2];
  const sides = [
    [x - 2, down],
    [x + width + 2, down],
    [across, y - 2],
    [across, y + height + 2],
  ];
  const outside = sides.flatMap(([left, top]) => {
    const hit = elementAt(left, top);
    return hit && !contains(box, hit) ? [{ point: { x: left, y: top }, isOnParent: hit === parentOf(box) }] : [];
  });
  return (outside.find(({ isOnParent }) => isOnParent) ?? outside[0])?.point;
}

/** Paths that end on the zone: through each box around it in turn, and from outside onto its own ground.
 * @param {Element} zone @returns {Api.Point[][]} */
export function waysIn(zone) {
  const { x, y, width, height } = partInView(zone.getBoundingClientRect());
  const spots = [0.5, 0.02, 0.98, 0.25, 0.75].map((part) => ({ x: x + width * part, y: y + height / 2 }));
  const middle = elementAt(spots[0].x, spots[0].y);
  if (!middle || !contains(zone, middle)) return [];
  const boxes = [...lineage(middle)];
  const around = boxes.slice(0, boxes.indexOf(zone) + BOXES_ENTERED).filter((box) => !box.matches('html, body'));
  const inward = around.reverse().flatMap((box) => pointBeside(box) ?? []);
  const [outside, ground] = [pointBeside(zone), spots.find((spot) => elementAt(spot.x, spot.y) === zone)];
  return [[...inward, spots[0]], ...(outside && ground && middle !== zone ? [[outside, ground]] : [])];
}
