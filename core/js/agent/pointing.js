// The agent's methods for points, drags and clicks by script.
import { elementAt, holds, lineage, parentOf } from './dom.js';
import { nextFrame } from './geometry.js';
import { onElement } from './methods.js';
import { listenEverywhere } from './roots.js';
import { introduce } from './targets.js';

/** @typedef {import('./aim.js').Point} Point */

/** A list makes room only once the pointer is well past the middle of an item. */
const OVERSHOOT = 0.25;
/** @type {Event | null} */
let dragStart = null;
/** @type {{ source: Element, parent: Element | null, place: Point } | null} */
let lifted = null;

/** Where it is, whatever has been scrolled. @param {Element} element @returns {Point} */
function placeOf(element) {
  let { x, y } = element.getBoundingClientRect();
  for (const { scrollLeft, scrollTop } of [...lineage(element)].slice(1)) [x, y] = [x + scrollLeft, y + scrollTop];
  return { x, y };
}

/** Where to let go, in this frame's viewport or outside it.
 * @param {Element} destination @param {{ offset: Point | null }} options @returns {[Point, boolean]} And whether it is in view. */
function dropSpot(destination, { offset }) {
  const box = destination.getBoundingClientRect();
  const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
  const [right, bottom] = [Math.min(box.right, innerWidth), Math.min(box.bottom, innerHeight)];
  const spot = offset ? { x: box.x + offset.x, y: box.y + offset.y } : { x: (left + right) / 2, y: (top + bottom) / 2 };
  const from = lifted?.source.getBoundingClientRect();
  if (!offset && from && lifted && !holds(destination, lifted.source) && isNeighbour(lifted.source, destination)) {
    const [across, down] = [box.x - from.x, box.y - from.y];
    if (Math.abs(down) >= Math.abs(across)) spot.y += Math.sign(down) * (bottom - top) * OVERSHOOT;
    else spot.x += Math.sign(across) * (right - left) * OVERSHOOT;
  }
  const hit = elementAt(spot.x, spot.y);
  return [spot, hit !== null && (offset !== null || holds(destination, hit))];
}

/** Whether they are, or are in, two items of one list. @param {Element} one @param {Element} other */
function isNeighbour(one, other) {
  const [ones, others] = [one, other].map((element) => [...lineage(element)].slice(0, 3));
  return ones.some((a) => others.some((b) => a !== b && a.parentNode === b.parentNode && a.localName === b.localName));
}

/** How the dragged element has fared. @param {Point | null} dropped Null if that was in another frame. */
function landing(dropped) {
  if (!lifted?.source.isConnected) return 'gone';
  const { source, parent, place } = lifted;
  const { x, y } = placeOf(source);
  if (Math.hypot(x - place.x, y - place.y) < 2) return 'stayed';
  const box = source.getBoundingClientRect();
  const isUnder =
    dropped && box.left <= dropped.x && dropped.x <= box.right && box.top <= dropped.y && dropped.y <= box.bottom;
  const hit = dropped && elementAt(dropped.x, dropped.y);
  const newHome = parentOf(source) === parent ? null : parentOf(source);
  return isUnder || (hit && newHome && (holds(newHome, hit) || holds(hit, newHome))) ? 'arrived' : 'moved';
}

/** A point of this document as one of the frame that `owner` holds. @param {Element} owner @param {{ point: Point }} at
 * @returns {Point[]} None if it holds no frame. */
function intoFrame(owner, { point }) {
  if (!(owner instanceof HTMLElement) || !owner.matches('iframe, frame')) return [];
  const box = owner.getBoundingClientRect();
  const { paddingLeft, paddingTop } = getComputedStyle(owner);
  const x = ((point.x - box.x) * owner.offsetWidth) / box.width - owner.clientLeft - parseFloat(paddingLeft);
  const y = ((point.y - box.y) * owner.offsetHeight) / box.height - owner.clientTop - parseFloat(paddingTop);
  return [{ x, y }];
}

/** @param {Element} element */
function clickByScript(element) {
  if (element instanceof HTMLElement) element.click();
  else element.dispatchEvent(new MouseEvent('click', { bubbles: true, cancelable: true, composed: true }));
  return true;
}

export function followDrags() {
  listenEverywhere('dragstart', (event) => (dragStart = event));
}

/** @type {import('./methods.js').Methods} */
export const pointingMethods = {
  viewportCorner: () => ({ x: innerWidth, y: innerHeight }),
  intoFrame: onElement(intoFrame),
  elementAt({ x, y }) {
    const element = elementAt(x, y);
    return element && [introduce(element), null];
  },
  clickByScript: onElement(clickByScript),
  lift: onElement((source) => {
    dragStart = null;
    lifted = { source, parent: parentOf(source), place: placeOf(source) };
    return true;
  }),
  async isDragNative() {
    await nextFrame();
    return dragStart !== null && !dragStart.defaultPrevented;
  },
  dropSpot: onElement(dropSpot),
  landing,
};
