// Finds a point at which input would reach an element, or says what is in the way.
import { isCarried } from './animations.js';
import { backingOf, faceOf } from './backed-lists.js';
import { isPassing } from './busy.js';
import { CONTROLS } from './controls.js';
import { classesOf, clip, closest, elementAt, holds, isSecret, lineage, queryDeep } from './dom.js';
import { checkedOf, isDisabled, isReadOnly, isTextField } from './fields.js';
import { fileInputOf } from './files.js';
import { hasArea, isWithinOutline, nextFrame } from './geometry.js';
import { msSinceTick } from './history.js';
import { forgetLabels, labelsOf } from './labels.js';
import { listensToKeys } from './probe.js';
import { mention } from './render.js';
import {
  codeEditorAround,
  codeInputOf,
  isSlider,
  isTuckedAway,
  kindOf,
  looksLikeList,
  slidersIn,
  unlocksOnFocus,
} from './widgets.js';

/** @typedef {{ x: number, y: number }} Point */
/** @typedef {'hidden' | 'disabled' | 'readonly' | 'unsuited' | 'busy' | 'moving' | 'covered' | 'outside' | 'gone'} Hindrance */
/** @typedef {{ hindrance: Hindrance, by?: string, passing?: boolean }} Hindered */
/** @typedef {'press' | 'hover' | 'type' | 'date' | 'keys' | 'tick' | 'choose' | 'script' | 'upload'} Use */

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
  if (codeEditorAround(element)?.contains(hit) && element === codeInputOf(element)) return true;
  const surface = [element, ...labelsOf(element)].find((one) => holds(one, hit));
  const inner = surface && closest(hit, (one) => one === surface || one.matches(CONTROLS) || isRemover(one, element));
  return inner !== undefined && (inner === surface || inner === element || isSoleContent(inner, element));
}

/** The cross on a chip, which many lists give no role. @param {Element} part @param {Element} whole */
function isRemover(part, whole) {
  const words = part.textContent.trim();
  const looksIt = words ? /^[×✕✖]$/.test(words) : /remove|clear|delete/i.test(classesOf(part));
  return looksIt && !whole.matches('a, button, [role=button]') && whole.textContent.trim() !== words;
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
export function isOwnDressing(field, hit) {
  const wrapper = [...lineage(field)].slice(1, 4).find((one) => holds(one, hit));
  if (!wrapper || wrapper.querySelectorAll('input, select, textarea').length > 1) return false;
  const isSmall = hit.getBoundingClientRect().height <= Math.max(60, field.getBoundingClientRect().height * 2);
  return isSmall && !hit.closest(`${CONTROLS}, dialog`);
}

/** @param {Element} surface @param {Point | null} [offset] From its top left corner. @returns {Point[]} */
function spotsOn(surface, offset) {
  if (offset) {
    const { x, y } = surface.getBoundingClientRect();
    return [{ x: x + offset.x, y: y + offset.y }];
  }
  return [...surface.getClientRects()].slice(0, 3).flatMap((box) => {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    return width >= 1 && height >= 1 ? SPOTS.map(([x, y]) => ({ x: left + width * x, y: top + height * y })) : [];
  });
}

/** @param {Element} element @param {Element[]} surfaces @param {Use} use @param {Point | null} [offset]
 * @returns {Point | undefined} */
function clearSpot(element, surfaces, use, offset) {
  const isKeyed = use === 'type' || use === 'date' || use === 'keys' || use === 'choose';
  const spots = offset ? spotsOn(surfaces[0], offset) : surfaces.flatMap((surface) => spotsOn(surface));
  return spots.find(({ x, y }) => {
    const hit = elementAt(x, y);
    if (!hit) return false;
    if (use === 'hover' && isWithinOutline(element, hit)) return true;
    return use === 'hover' || isKeyed
      ? holds(element, hit) || receives(element, hit) || (isKeyed && isOwnDressing(element, hit))
      : receives(element, hit);
  });
}

/** @param {Element} surface @param {Point | null} offset @returns {Hindered} */
function coverOf(surface, offset) {
  const [spot] = spotsOn(surface, offset);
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
  if (use === 'upload') return fileInputOf(element) ?? element;
  const isTyped = use === 'type' || use === 'date';
  const editor = isTyped && codeInputOf(element);
  if (editor) return editor;
  const takesText = (/** @type {Element} */ one) => isTextField(one) || isSlider(one);
  const fits = {
    type: takesText,
    date: takesText,
    tick: (/** @type {Element} */ one) => checkedOf(one) !== null,
    choose: (/** @type {Element} */ one) => one instanceof HTMLSelectElement,
  }[/** @type {string} */ (use)];
  const labelled = element instanceof HTMLLabelElement ? element.control : null;
  const face = use === 'choose' && faceOf(labelled ?? backingOf(element) ?? element);
  if (face) return face;
  if (!fits || fits(element)) return element;
  const inside = labelled ? [labelled] : queryDeep(element, 'input, select, textarea, [contenteditable]');
  if (use === 'choose') return listAmong(element, inside);
  const sliders = isTyped ? slidersIn(element) : [];
  const candidates = sliders.length ? sliders : inside;
  return candidates.length === 1 && fits(candidates[0]) ? candidates[0] : null;
}

/** A native list that is not drawn stands behind one that the page draws. @param {Element} element @param {Element[]} inside */
function listAmong(element, inside) {
  const drawn = inside.filter(hasArea);
  if (drawn.length === 1 && drawn[0] instanceof HTMLSelectElement) return isTuckedAway(drawn[0]) ? element : drawn[0];
  if (looksLikeList(element)) return element;
  return inside.length === 1 && (inside[0] instanceof HTMLSelectElement || looksLikeList(inside[0])) ? inside[0] : null;
}

/** What the engine needs to know of a control to plan its input. @param {Element} element */
export function factsOf(element) {
  const input = element instanceof HTMLInputElement ? element : null;
  return {
    secret: isSecret(element),
    purpose: input
      ? clip(`${input.name} ${input.id} ${input.getAttribute('autocomplete') ?? ''}`, 300).toWellFormed()
      : '',
    isOneOfBoxes: input !== null && isOneOfBoxes(input),
    kind: kindOf(element),
    takesText: isTextField(element) && !isReadOnly(element),
    keyed: listensToKeys(element),
    isStyledPicture: getComputedStyle(element).content.startsWith('url('),
    multiline: !input && isTextField(element),
    radio: input?.type === 'radio' || /radio$/.test(element.getAttribute('role') ?? ''),
    checked: checkedOf(element) === 'mixed' ? null : checkedOf(element),
  };
}

/** @param {Element} element @param {Use} use @param {Point | null} at The very point, if the caller gave one.
 * @param {Point | null} offset A point of the element, if the caller gave that. @returns {Promise<Hindered | Point>} */
export async function aim(element, use, at, offset) {
  forgetLabels();
  const needsNoPoint = use === 'script' || (use === 'upload' && kindOf(element) === 'files');
  if (needsNoPoint)
    return isDisabled(element) ? { hindrance: 'disabled', passing: isPassing(element) } : { x: 0, y: 0 };
  const editor = element === codeInputOf(element) ? codeEditorAround(element) : null;
  const surfaces = [editor ?? element, ...labelsOf(element)].filter(hasArea);
  if (!surfaces.length) surfaces.push(...[...element.children].filter(hasArea));
  if (!surfaces.length) return { hindrance: 'hidden' };
  if (use !== 'hover' && isDisabled(element)) return { hindrance: 'disabled', passing: isPassing(element) };
  const { width, height } = surfaces[0].getBoundingClientRect();
  if (offset && (offset.x < 0 || offset.y < 0 || offset.x >= width || offset.y >= height))
    return { hindrance: 'outside' };
  const needsKeys = use === 'type' || (use === 'date' && kindOf(element) !== 'calendar');
  if (needsKeys && isReadOnly(element) && !unlocksOnFocus(element)) return { hindrance: 'readonly' };
  if (use !== 'hover' && closest(element, (one) => one.ariaBusy === 'true') && !isTextField(element))
    return { hindrance: 'busy' };
  if (await isMoving(surfaces[0])) return { hindrance: 'moving' };

  const inPlace = at ?? clearSpot(element, surfaces, use, offset);
  if (inPlace) return inPlace;
  for (const block of ALIGNMENTS) {
    const before = surfaces[0].getBoundingClientRect();
    surfaces[0].scrollIntoView({ block, inline: 'center', behavior: 'instant' });
    const after = surfaces[0].getBoundingClientRect();
    if (after.x === before.x && after.y === before.y) continue;
    // What the scrolling sets off is not the action's doing, so it comes first.
    await reactToScroll();
    const spot = clearSpot(element, surfaces, use, offset);
    if (spot) return spot;
  }
  return element.isConnected ? coverOf(surfaces[0], offset) : { hindrance: 'gone' };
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

/** Whether it is one of four or more boxes for four characters each, as a card's number or an IBAN is asked for.
 * @param {HTMLInputElement} input */
function isOneOfBoxes(input) {
  const group = input.maxLength === 4 ? input.parentElement?.parentElement : null;
  return (group?.querySelectorAll('input[maxlength="4"]').length ?? 0) >= 4;
}
