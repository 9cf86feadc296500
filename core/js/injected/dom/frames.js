// Child frames: which element holds each, and where its viewport is.
import { boxes } from './rects.js';
import { queryDeep } from './tree.js';

/** @type {WeakMap<Node, string>} */
export const frameIds = new WeakMap();
/** @type {Map<string, WeakRef<HTMLElement>>} */
const owners = new Map();

/** Only CDP knows which frame an `<iframe>` holds, so the engine says. @param {HTMLElement} owner @param {string} id */
export function adoptFrame(owner, id) {
  frameIds.set(owner, id);
  owners.set(id, new WeakRef(owner));
}

/** @param {string} frame */
export function ownerOf(frame) {
  const owner = owners.get(frame)?.deref();
  return owner?.isConnected ? owner : null;
}

/** The frames that the element is or holds. @param {Element} element */
export function framesIn(element) {
  return [element, ...queryDeep(element, 'iframe, frame')].flatMap((owner) => frameIds.get(owner) ?? []);
}

/** Where the frame's viewport begins in this one, and how it is scaled. @param {HTMLElement} owner */
export function frameTransform(owner) {
  const box = owner.getBoundingClientRect();
  const { paddingLeft, paddingTop } = getComputedStyle(owner);
  const [scaleX, scaleY] = [box.width / owner.offsetWidth, box.height / owner.offsetHeight];
  const [left, top] = [owner.clientLeft + parseFloat(paddingLeft), owner.clientTop + parseFloat(paddingTop)];
  return { x: box.x + left * scaleX, y: box.y + top * scaleY, scaleX, scaleY };
}

/** The same for screenshots, with the part of the frame that is not clipped. @param {string} frame */
export function frameWindow(frame) {
  const owner = ownerOf(frame);
  const [, shown] = (owner && boxes(owner)) ?? [];
  if (!owner || !shown) return null;
  const { x, y, scaleX } = frameTransform(owner);
  return { x, y, scale: scaleX, shown };
}

/** A point of this document as one of the frame that `owner` holds. @param {Element} owner @param {Api.Point} point */
export function pointInFrame(owner, point) {
  if (!(owner instanceof HTMLElement) || !owner.matches('iframe, frame')) return null;
  const { x, y, scaleX, scaleY } = frameTransform(owner);
  return { x: (point.x - x) / scaleX, y: (point.y - y) / scaleY };
}
