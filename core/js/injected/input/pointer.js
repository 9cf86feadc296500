// The page's side of drags, hovers and scripted clicks.
import { partInView } from '../dom/rects.js';
import { listenEverywhere } from '../dom/roots.js';
import { contains, elementAt, lineage, rootOf } from '../dom/tree.js';
import { hasArea, isWithinOutline, nextFrame } from '../dom/visibility.js';
import { askProbe } from '../probe-bridge.js';
import { liftedElement, noteLifted } from './landing.js';
import { noteView } from './panning.js';

/** A list makes room only once the pointer is well past the middle of an item. */
const OVERSHOOT = 0.25;
const INSET = 20;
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

/** The point at an offset from its corner, or else the middle of what is in view.
 * @param {Element} element @param {Api.Point | null} offset */
function pointIn(element, offset) {
  const box = element.getBoundingClientRect();
  const { x, y, width, height } = partInView(box);
  return offset ? { x: box.x + offset.x, y: box.y + offset.y } : { x: x + width / 2, y: y + height / 2 };
}

/** A board's header takes no card, so a card that is dropped on it is meant for the cell below.
 * @param {Element} destination @param {Element | undefined} source */
function cellUnder(destination, source) {
  const [header, home] = [destination.closest('th'), source?.closest('td')];
  const cells = home?.closest('tr')?.cells;
  const isBoard = header && home && header.closest('table') === home.closest('table');
  const cell = isBoard && cells?.length === header.closest('tr')?.cells.length && cells?.[header.cellIndex];
  return cell && cell !== home && cell !== header ? cell : null;
}

/** Where to let go, in this frame's viewport or outside it.
 * @param {Element} destination @param {Api.Point | null} offset */
export function dropSpot(destination, offset) {
  const source = liftedElement();
  const cell = offset ? null : cellUnder(destination, source);
  const zone = cell ?? destination;
  const { width, height } = partInView(zone.getBoundingClientRect());
  const [across, down] = offset || cell || !source ? [0, 0] : wayPast(destination, source);
  const overshoot = { x: across * width * OVERSHOOT, y: down * height * OVERSHOOT };
  const { x, y } = pointIn(zone, offset);
  // The cell may be far taller than the list in it.
  const point = { x: x + overshoot.x, y: cell ? y - height / 2 + Math.min(INSET, height / 2) : y + overshoot.y };
  const hit = elementAt(point.x, point.y);
  const isInView = hit !== null && (offset !== null || contains(zone, hit) || isWithinOutline(zone, hit));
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
  return isOutOfFlow && Math.abs(width - (liftedElement()?.getBoundingClientRect().width ?? 0)) > width * LIKE_WIDTH;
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

/** @param {Element} source */
export function lift(source) {
  dragStart = null;
  noteLifted(source);
  noteView(source);
}

/** The timer that the press has set, if it is as long as a long press. Holding a button may set it off. */
export function holdHintedMs() {
  if (liftedElement()?.matches('button, [role=button]:not([aria-roledescription])') !== false) return null;
  const delays = askProbe('timerDelays')?.filter((delay) => delay >= SHORTEST_HOLD_MS && delay <= LONGEST_HOLD_MS);
  return delays?.length ? Math.ceil(Math.max(...delays)) : null;
}

/** A point of the element, whatever is being dragged over it. @param {Element} element @param {Api.Point | null} offset */
export function pointOver(element, offset) {
  const { x, y } = pointIn(element, offset);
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
