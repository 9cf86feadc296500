// The page's side of drags, hovers and scripted clicks.
import { partInView } from '../dom/rects.js';
import { listenEverywhere, queryAll } from '../dom/roots.js';
import { contains, elementAt, lineage, parentOf, rootOf } from '../dom/tree.js';
import { hasArea, isWithinOutline, nextFrame } from '../dom/visibility.js';
import { askProbe } from '../probe-bridge.js';
import { digestOf } from '../snapshot/lines.js';
import { walk } from '../snapshot/walk.js';
import { noteView } from './panning.js';

/** A list makes room only once the pointer is well past the middle of an item. */
const OVERSHOOT = 0.25;
const LIKE_WIDTH = 0.1;
const SHORTEST_HOLD_MS = 100;
const LONGEST_HOLD_MS = 1100;
/** How the engine marks the release of a press that it takes back. */
const TAKEN_BACK_TWIST = 359;
const STEADY_FRAMES = 3;
const MOST_FRAMES_TO_LOAD = 60;
/** @type {Event | null} */
let dragStart = null;
/** @type {number | null} */
let takenBackAt = null;
/** @type {{ source: Element, parent: Element | null, neighbour: Element | null, place: Api.Point, digest: number,
 *   isUnique: boolean } | null} */
let lifted = null;

/** Where it is, whatever has been scrolled. @param {Element} element @returns {Api.Point} */
function pagePositionOf(element) {
  let { x, y } = element.getBoundingClientRect();
  for (const { scrollLeft, scrollTop } of [...lineage(element)].slice(1)) [x, y] = [x + scrollLeft, y + scrollTop];
  return { x, y };
}

/** Where to let go, in this frame's viewport or outside it.
 * @param {Element} destination @param {Api.Point | null} offset */
export function dropSpot(destination, offset) {
  const box = destination.getBoundingClientRect();
  const { x: left, y: top, width, height } = partInView(box);
  const [across, down] = offset || !lifted ? [0, 0] : wayPast(destination, lifted.source);
  const overshoot = { x: across * width * OVERSHOOT, y: down * height * OVERSHOOT };
  const point = offset
    ? { x: box.x + offset.x, y: box.y + offset.y }
    : { x: left + width / 2 + overshoot.x, y: top + height / 2 + overshoot.y };
  const hit = elementAt(point.x, point.y);
  const isInView = hit !== null && (offset !== null || contains(destination, hit) || isWithinOutline(destination, hit));
  return { point, overshoot, isInView };
}

/** Which way to go past the middle of an item to take its place: across and down, each -1, 0 or 1.
 * @param {Element} destination @param {Element} source */
function wayPast(destination, source) {
  const isInList =
    !contains(destination, source) && !(destination instanceof SVGElement) && !isPlacedFreely(destination);
  const items = isInList && itemsAround(source, destination);
  if (!items) return [0, 0];
  const [from, to] = items.map((item) => item.getBoundingClientRect());
  const [isAcross, isDown] = [Math.abs(to.x - from.x) > to.width / 2, Math.abs(to.y - from.y) > to.height / 2];
  const isBoardColumn = !isDown && to.height > 2 * destination.getBoundingClientRect().height;
  // In a grid it is the order of reading that counts, and some look for it on one axis and some on the other.
  if (isAcross && !isBoardColumn) {
    const reading = destination.matches(':dir(rtl)') ? -1 : 1;
    const onward = isDown ? Math.sign(to.y - from.y) : Math.sign(to.x - from.x) * reading;
    return [onward * reading, onward];
  }
  const [start, end] = [source, destination].map((element) => element.getBoundingClientRect());
  const [across, down] = [end.x - start.x, end.y - start.y];
  return Math.abs(down) >= Math.abs(across) ? [0, Math.sign(down)] : [Math.sign(across), 0];
}

/** The two items of one list that they are, or are in. @param {Element} one @param {Element} other */
function itemsAround(one, other) {
  const [ones, others] = [one, other].map((element) => [...lineage(element)].slice(0, 3));
  const pairs = ones.flatMap((a) => others.map((b) => [a, b]));
  return pairs.find(([a, b]) => a !== b && a.parentNode === b.parentNode && a.localName === b.localName);
}

/** The rows of a virtual list are placed by their own styles too, but are as wide as each other. @param {Element} element */
function isPlacedFreely(element) {
  const { width } = element.getBoundingClientRect();
  const isOutOfFlow = /absolute|fixed/.test(getComputedStyle(element).position);
  return isOutOfFlow && Math.abs(width - (lifted?.source.getBoundingClientRect().width ?? 0)) > width * LIKE_WIDTH;
}

/** Where the dragged element ended up. @param {Api.Point | null} dropped Null if that was in another frame. */
export function landing(dropped) {
  if (!lifted) return 'gone';
  const { parent, neighbour, place } = lifted;
  // A framework makes an element anew when it goes to another parent.
  const [source, ...twins] = lifted.source.isConnected
    ? [lifted.source]
    : lifted.isUnique
      ? likesOf(lifted.source)
      : [];
  if (!source || twins.length || (source !== lifted.source && !parent?.isConnected)) return 'gone';
  const { x, y } = pagePositionOf(source);
  if (Math.hypot(x - place.x, y - place.y) < 2) return 'stayed';
  const box = source.getBoundingClientRect();
  const isUnder =
    dropped && box.left <= dropped.x && dropped.x <= box.right && box.top <= dropped.y && dropped.y <= box.bottom;
  const hit = dropped && elementAt(dropped.x, dropped.y);
  const newHome = parentOf(source) === parent ? null : parentOf(source);
  if (isUnder || (hit && newHome && (contains(newHome, hit) || contains(hit, newHome)))) return 'arrived';
  const isReordered = !newHome && source.previousElementSibling !== neighbour;
  return isReordered && hit && parent && !contains(parent, hit) && !contains(hit, parent) ? 'misplaced' : 'moved';
}

/** The elements that show the same. @param {Element} model */
function likesOf(model) {
  const isLike = (/** @type {Element} */ one) =>
    one.childElementCount === model.childElementCount &&
    one.role === model.role &&
    one.textContent === model.textContent;
  return model.textContent.trim() ? queryAll(CSS.escape(model.localName)).filter(isLike).filter(hasArea) : [];
}

/** @param {Element} element */
export function clickByScript(element) {
  if (element instanceof HTMLElement) element.click();
  else element.dispatchEvent(new MouseEvent('click', { bubbles: true, cancelable: true, composed: true }));
}

/** A picture that a style swaps under the pointer has no size until the new one has loaded. @param {Element} icon */
export async function steadyUnderPointer(icon) {
  for (let frames = 0, steady = 0; steady < STEADY_FRAMES && frames < MOST_FRAMES_TO_LOAD; frames++) {
    await nextFrame();
    steady = icon.matches(':hover') && hasArea(icon) ? steady + 1 : 0;
  }
}

/** Notes where an element is as a drag picks it up. @param {Element} source */
export function lift(source) {
  dragStart = null;
  lifted = {
    source,
    parent: parentOf(source),
    neighbour: source.previousElementSibling,
    place: pagePositionOf(source),
    digest: digestOf(walk()),
    isUnique: likesOf(source).length === 1,
  };
  noteView(source);
}

export function isAsWhenLifted() {
  return lifted?.digest === digestOf(walk());
}

/** The timer that the press has set, if it is as long as a long press. Holding a button may set it off. */
export function holdHintedMs() {
  if (!lifted || lifted.source.matches('button, [role=button]:not([aria-roledescription])')) return null;
  const delays = askProbe('timerDelays')?.filter((delay) => delay >= SHORTEST_HOLD_MS && delay <= LONGEST_HOLD_MS);
  return delays?.length ? Math.ceil(Math.max(...delays)) : null;
}

/** A point of the element, whatever is being dragged over it. @param {Element} element @param {Api.Point | null} offset */
export function pointOver(element, offset) {
  const box = element.getBoundingClientRect();
  const { x: left, y: top, width, height } = partInView(box);
  const { x, y } = offset ? { x: box.x + offset.x, y: box.y + offset.y } : { x: left + width / 2, y: top + height / 2 };
  const hits = rootOf(element).elementsFromPoint(x, y);
  return (offset ? hits.length > 0 : hits.some((hit) => contains(element, hit))) ? { x, y } : null;
}

export async function isDragNative() {
  await nextFrame();
  return dragStart !== null && !dragStart.defaultPrevented;
}

/** A press that is taken back must not end in a click. @param {PointerEvent} event */
function stopClickOfTakenBack(event) {
  if (!event.isTrusted) return;
  const isMarked = event.pointerType === 'mouse' && event.twist === TAKEN_BACK_TWIST;
  if (event.type === 'pointerup') takenBackAt = isMarked ? event.timeStamp : null;
  else if (event.timeStamp === takenBackAt) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}

export function followDrags() {
  for (const type of ['pointerup', 'click', 'auxclick']) listenEverywhere(type, stopClickOfTakenBack);
  listenEverywhere('dragstart', (event) => (dragStart = event));
}
