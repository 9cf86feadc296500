// Finds a point at which input would reach an element, or says what is in the way.
import { isCarried } from './animations.js';
import { isPassing } from './busy.js';
import { CONTROLS } from './controls.js';
import { closest, elementAt, holds, isSecret, lineage, queryDeep } from './dom.js';
import { checkedOf, isDisabled, isPickedField, isReadOnly, isTextField } from './fields.js';
import { hasArea, nextFrame } from './geometry.js';
import { msSinceTick } from './history.js';
import { forgetLabels, labelsOf } from './labels.js';
import { listensToKeys } from './probe.js';
import { mention } from './render.js';

/** @typedef {{ x: number, y: number }} Point */
/** @typedef {'hidden' | 'disabled' | 'readonly' | 'unsuited' | 'busy' | 'moving' | 'covered' | 'gone'} Hindrance */
/** @typedef {{ hindrance: Hindrance, by?: string, passing?: boolean }} Hindered */
/** @typedef {'press' | 'hover' | 'type' | 'keys' | 'tick' | 'choose'} Use */

const SPOTS = [
  [0.5, 0.5],
  [0.15, 0.5],
  [0.85, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
];
/** @type {ScrollLogicalPosition[]} */
const ALIGNMENTS = ['center', 'end', 'start'];

/** Whether input that hits `hit` is input to `element`, and not to some other control inside it.
 * @param {Element} element @param {Element} hit */
export function receives(element, hit) {
  const surface = [element, ...labelsOf(element)].find((one) => holds(one, hit));
  const inner = surface && closest(hit, (one) => one === surface || one.matches(CONTROLS));
  return inner !== undefined && (inner === surface || inner === element || isSoleContent(inner, element));
}

/** A wrapper that holds one control and nothing else stands for it. @param {Element | null} inner @param {Element} outer */
function isSoleContent(inner, outer) {
  return (
    inner !== null &&
    outer.querySelectorAll(CONTROLS).length <= 1 &&
    inner.textContent?.trim() === outer.textContent?.trim()
  );
}

/** A placeholder or a drawn box that lies over its own field. @param {Element} field @param {Element} hit */
function isOwnDressing(field, hit) {
  const wrapper = [...lineage(field)].slice(1, 4).find((one) => holds(one, hit));
  if (!wrapper || wrapper.querySelectorAll('input, select, textarea').length > 1) return false;
  const isSmall = hit.getBoundingClientRect().height <= Math.max(60, field.getBoundingClientRect().height * 2);
  return isSmall && !hit.closest(`${CONTROLS}, dialog`);
}

/** @param {Element} surface @returns {Point[]} */
function spotsOn(surface) {
  return [...surface.getClientRects()].slice(0, 3).flatMap((box) => {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    return width >= 1 && height >= 1 ? SPOTS.map(([x, y]) => ({ x: left + width * x, y: top + height * y })) : [];
  });
}

/** @param {Element} element @param {Element[]} surfaces @param {Use} use @returns {Point | undefined} */
function clearSpot(element, surfaces, use) {
  const isKeyed = use === 'type' || use === 'keys' || use === 'choose';
  return surfaces.flatMap(spotsOn).find(({ x, y }) => {
    const hit = elementAt(x, y);
    if (!hit) return false;
    return use === 'hover' || isKeyed
      ? holds(element, hit) || receives(element, hit) || (isKeyed && isOwnDressing(element, hit))
      : receives(element, hit);
  });
}

/** @param {Element} surface @returns {Hindered} */
function coverOf(surface) {
  const [spot] = spotsOn(surface);
  const hit = spot && elementAt(spot.x, spot.y);
  if (!hit) return { hindrance: 'hidden' };
  const modal = document.querySelector(':modal');
  const cover =
    modal && !holds(modal, surface) ? modal : (closest(hit, (one) => one.matches('dialog, [role$=dialog]')) ?? hit);
  return { hindrance: 'covered', by: mention(cover), passing: isPassing(cover) };
}

/** Script moves things by writing styles, frame after frame. @param {Element} element */
async function isMoving(element) {
  if (isCarried(element)) return true;
  if (!closest(element, (one) => msSinceTick(one) < 100)) return false;
  const before = element.getBoundingClientRect();
  await nextFrame();
  await nextFrame();
  const after = element.getBoundingClientRect();
  return Math.abs(after.x - before.x) + Math.abs(after.y - before.y) > 1;
}

/** The control that is meant, where the target is its label or its wrapper. @param {Element} element @param {Use} use */
export function controlFor(element, use) {
  const fits = {
    type: isTextField,
    tick: (/** @type {Element} */ one) => checkedOf(one) !== null,
    choose: (/** @type {Element} */ one) => one instanceof HTMLSelectElement,
  }[/** @type {string} */ (use)];
  if (!fits || fits(element)) return element;
  const labelled = element instanceof HTMLLabelElement ? element.control : null;
  const inside = labelled ? [labelled] : queryDeep(element, 'input, select, textarea, [contenteditable]');
  return inside.length === 1 && fits(inside[0]) ? inside[0] : null;
}

/** What the engine needs to know of a control to plan its input. @param {Element} element */
export function factsOf(element) {
  const input = element instanceof HTMLInputElement ? element : null;
  return {
    secret: isSecret(element),
    picked: isPickedField(element),
    keyed: listensToKeys(element),
    multiline: !input && isTextField(element),
    radio: input?.type === 'radio' || /radio$/.test(element.getAttribute('role') ?? ''),
    checked: checkedOf(element) === 'mixed' ? null : checkedOf(element),
  };
}

/** @param {Element} element @param {Use} use @param {Point | null} at The very point, if the caller gave one.
 * @returns {Promise<Hindered | Point>} */
export async function aim(element, use, at) {
  forgetLabels();
  const surfaces = [element, ...labelsOf(element)].filter(hasArea);
  if (!surfaces.length) surfaces.push(...[...element.children].filter(hasArea));
  if (!surfaces.length) return { hindrance: 'hidden' };
  if (use !== 'hover' && isDisabled(element)) return { hindrance: 'disabled', passing: isPassing(element) };
  // Sites keep the browser's autofill away with a field that is read-only until it has the focus.
  const unlocksOnFocus = /readonly/i.test(element.getAttribute('onfocus') ?? '');
  if (use === 'type' && isReadOnly(element) && !unlocksOnFocus) return { hindrance: 'readonly' };
  if (use !== 'hover' && closest(element, (one) => one.ariaBusy === 'true') && !isTextField(element))
    return { hindrance: 'busy' };
  if (await isMoving(surfaces[0])) return { hindrance: 'moving' };

  const inPlace = at ?? clearSpot(element, surfaces, use);
  if (inPlace) return inPlace;
  for (const block of ALIGNMENTS) {
    const before = surfaces[0].getBoundingClientRect();
    surfaces[0].scrollIntoView({ block, inline: 'center', behavior: 'instant' });
    const after = surfaces[0].getBoundingClientRect();
    if (after.x === before.x && after.y === before.y) continue;
    // What the scrolling sets off is not the action's doing, so it comes first.
    await reactToScroll();
    const spot = clearSpot(element, surfaces, use);
    if (spot) return spot;
  }
  return element.isConnected ? coverOf(surfaces[0]) : { hindrance: 'gone' };
}

/** A point of the element that shows, if one does. @param {Element} element @returns {Point[]} */
export function spotInView(element) {
  const spot = clearSpot(element, [element], 'hover');
  return spot ? [spot] : [];
}

export async function reactToScroll() {
  await nextFrame();
  await nextFrame();
}

/** Takes a point in a frame to this document, if nothing here lies over it. @param {HTMLElement} frame
 * @param {Point} point @returns {Point | Hindered} */
export function throughFrame(frame, point) {
  const box = frame.getBoundingClientRect();
  if (!hasArea(frame)) return { hindrance: 'hidden' };
  if (isCarried(frame)) return { hindrance: 'moving' };
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  const x = box.x + (frame.clientLeft + parseFloat(paddingLeft) + point.x) * (box.width / frame.offsetWidth);
  const y = box.y + (frame.clientTop + parseFloat(paddingTop) + point.y) * (box.height / frame.offsetHeight);
  const hit = elementAt(x, y);
  if (hit === frame) return { x, y };
  return hit ? { hindrance: 'covered', by: mention(hit) } : { hindrance: 'hidden' };
}
