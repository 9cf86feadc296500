// Finds a point at which input would reach an element, or says what is in the way.
import { CONTROLS } from '../a11y/controls.js';
import { forgetLabels, labelsOf } from '../a11y/labels.js';
import { checkedOf, isDisabled, isReadOnly, isTextField } from '../a11y/states.js';
import { codeEditorAround, codeInputOf, controlFor, controlKindOf, unlocksOnFocus } from '../a11y/widgets.js';
import { isMovedByAnimation } from '../dom/animations.js';
import { frameTransform, ownerOf } from '../dom/frames.js';
import { isSecret } from '../dom/secret-fields.js';
import { clip } from '../dom/text.js';
import { classesOf, closest, contains, elementAt, focusedElement, lineage } from '../dom/tree.js';
import { hasArea, isRendered, isWithinOutline, nextFrame } from '../dom/visibility.js';
import { introduce, offer } from '../identity/candidates.js';
import { durable } from '../identity/durable-targets.js';
import { listensToKeys } from '../probe-bridge.js';
import { mention } from '../snapshot/render.js';
import { isTransient } from '../watch/busy.js';
import { msSinceTick } from '../watch/mutations.js';
import { scrollWithinBox } from './scroll-within.js';
import { gridSpots, likelySpots, surfacesOf } from './spots.js';

/** @type {ScrollLogicalPosition[]} */
const ALIGNMENTS = ['center', 'end', 'start'];

/** Whether input that hits `hit` is input to `element`, and not to some other control inside it.
 * @param {Element} element @param {Element} hit */
export function receives(element, hit) {
  if (codeEditorAround(element)?.contains(hit) && element === codeInputOf(element)) return true;
  const surface = [element, ...labelsOf(element)].find((one) => contains(one, hit));
  const inner =
    surface && closest(hit, (one) => one === surface || one.matches(CONTROLS) || isRemoveButton(one, element));
  return inner !== undefined && (inner === surface || inner === element || isSoleContent(inner, element));
}

/** The remove button of a chip, which often has no role. @param {Element} part @param {Element} whole */
function isRemoveButton(part, whole) {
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
export function isOwnDecoration(field, hit) {
  const wrapper = [...lineage(field)].slice(1, 4).find((one) => contains(one, hit));
  if (!wrapper || wrapper.querySelectorAll('input, select, textarea').length > 1) return false;
  const isSmall = hit.getBoundingClientRect().height <= Math.max(60, field.getBoundingClientRect().height * 2);
  return isSmall && !hit.closest(`${CONTROLS}, dialog`);
}

/** @param {Element} element @param {Element[]} surfaces @param {Api.Point | null} [offset] From the top left corner.
 * @returns {Generator<Api.Point>} */
function* spotsOn(element, surfaces, offset) {
  if (offset) {
    const { x, y } = surfaces[0].getBoundingClientRect();
    yield { x: x + offset.x, y: y + offset.y };
  } else for (const surface of surfaces) yield* likelySpots(element, surface);
}

/** The first at which input would reach the element. @param {Element} element @param {Iterable<Api.Point>} spots
 * @param {Api.Use} use @returns {Api.Point | undefined} */
function clearSpot(element, spots, use) {
  const isKeyed = use === 'type' || use === 'date' || use === 'keys' || use === 'choose';
  /** @type {Api.Point | undefined} A hollow shape whose stroke takes no pointer can still be dropped into. */
  let inOutline;
  for (const spot of spots) {
    const hit = elementAt(spot.x, spot.y);
    if (!hit) continue;
    const isInside = (use === 'hover' || isKeyed) && contains(element, hit);
    if (isInside || receives(element, hit) || (isKeyed && isOwnDecoration(element, hit))) return spot;
    if (use === 'hover' && isWithinOutline(element, hit)) inOutline ??= spot;
  }
  return inOutline;
}

/** @param {Element} surface @param {Api.Point | undefined} spot @returns {Api.Obstruction} */
function coverOf(surface, spot) {
  const hit = spot && elementAt(spot.x, spot.y);
  if (!hit) return { hindrance: 'hidden' };
  const modal = document.querySelector(':modal');
  const cover =
    modal && !contains(modal, surface) ? modal : (closest(hit, (one) => one.matches('dialog, [role$=dialog]')) ?? hit);
  return { hindrance: 'covered', by: mention(cover), passing: isTransient(cover) };
}

/** Whether an animation is moving it, or a script that rewrites its style on every frame. @param {Element} element */
async function isMoving(element) {
  if (isMovedByAnimation(element)) return true;
  if (!closest(element, (one) => msSinceTick(one) < 100)) return false;
  const before = element.getBoundingClientRect();
  await twoFrames();
  const after = element.getBoundingClientRect();
  return Math.abs(after.x - before.x) + Math.abs(after.y - before.y) > 1;
}

/** What a field's attributes say that it is for. @param {Element} field */
export function purposeOf(field) {
  const words =
    field instanceof HTMLInputElement && `${field.name} ${field.id} ${field.getAttribute('autocomplete') ?? ''}`;
  return words ? clip(words, 300).toWellFormed() : '';
}

/** What the engine needs to know of a control to plan its input. @param {Element} element */
function factsOf(element) {
  const input = element instanceof HTMLInputElement ? element : null;
  const checked = checkedOf(element);
  return {
    secret: isSecret(element),
    purpose: purposeOf(element),
    isOneOfBoxes: input !== null && isOneOfBoxes(input),
    kind: controlKindOf(element),
    takesText: isTextField(element) && !isReadOnly(element),
    keyed: listensToKeys(element),
    isStyledPicture: getComputedStyle(element).content.startsWith('url('),
    multiline: !input && isTextField(element),
    radio: input?.type === 'radio' || /radio$/.test(element.getAttribute('role') ?? ''),
    checked: checked === 'mixed' ? null : checked,
  };
}

/** @param {Element} element @param {Api.Use} use
 * @param {Api.Point | null} at A point of the viewport, if the caller gave one.
 * @param {Api.Point | null} offset A point of the element, if the caller gave that.
 * @returns {Promise<Api.Obstruction | Api.Point>} */
async function findSpot(element, use, at, offset) {
  forgetLabels();
  const needsNoPoint = use === 'script' || (use === 'upload' && controlKindOf(element) === 'files');
  if (needsNoPoint)
    return isDisabled(element) ? { hindrance: 'disabled', passing: isTransient(element) } : { x: 0, y: 0 };
  const editor = element === codeInputOf(element) ? codeEditorAround(element) : null;
  const surfaces = [...surfacesOf(editor ?? element), ...labelsOf(element).filter(hasArea)];
  if (!surfaces.length) surfaces.push(...[...element.children].filter(hasArea));
  if (!surfaces.length) return { hindrance: 'hidden' };
  if (use !== 'hover' && isDisabled(element)) return { hindrance: 'disabled', passing: isTransient(element) };
  const { width, height } = surfaces[0].getBoundingClientRect();
  if (offset && (offset.x < 0 || offset.y < 0 || offset.x >= width || offset.y >= height))
    return { hindrance: 'outside' };
  const needsKeys = use === 'type' || (use === 'date' && controlKindOf(element) !== 'calendar');
  if (needsKeys && isReadOnly(element) && !unlocksOnFocus(element)) return { hindrance: 'readonly' };
  if (use !== 'hover' && closest(element, (one) => one.ariaBusy === 'true') && !isTextField(element))
    return { hindrance: 'busy' };
  if (await isMoving(surfaces[0])) return { hindrance: 'moving' };

  const inPlace = at ?? clearSpot(element, spotsOn(element, surfaces, offset), use);
  if (inPlace) return inPlace;
  if (scrollWithinBox(surfaces[0])) {
    await twoFrames();
    const spot = clearSpot(element, spotsOn(element, surfaces, offset), use);
    if (spot) return spot;
  }
  for (const block of ALIGNMENTS) {
    const before = surfaces[0].getBoundingClientRect();
    surfaces[0].scrollIntoView({ block, inline: 'center', behavior: 'instant' });
    const after = surfaces[0].getBoundingClientRect();
    if (after.x === before.x && after.y === before.y) continue;
    // Let the page react to the scrolling now, so that this does not count as the action's effect.
    await twoFrames();
    const spot = clearSpot(element, spotsOn(element, surfaces, offset), use);
    if (spot) return spot;
  }
  if (!element.isConnected) return { hindrance: 'gone' };
  const [likeliest] = spotsOn(element, surfaces, offset);
  const grid = offset ? [] : surfaces.flatMap((surface) => gridSpots(element, surface));
  return clearSpot(element, grid, use) ?? coverOf(surfaces[0], likeliest);
}

/** A page styles a file field by laying it, transparent, over a button or a drop zone.
 * @param {Element} element @param {Api.Use} use */
function fileInputOver(element, use) {
  const wrapper = use === 'upload' || use === 'press' ? [...lineage(element)].slice(0, 3).at(-1) : null;
  const { x, y, width, height } = element.getBoundingClientRect();
  const [across, down] = [x + width / 2, y + height / 2];
  const covers = (/** @type {Element} */ input) => {
    const { left, top, right, bottom } = input.getBoundingClientRect();
    const isOver = across > left && across < right && down > top && down < bottom;
    return isOver && isRendered(input) && Number(getComputedStyle(input).opacity) < 0.1;
  };
  const inputs = [...(wrapper?.querySelectorAll('input[type=file]') ?? [])].filter(covers);
  const isOnTop = inputs.length === 1 && (use === 'upload' || elementAt(across, down) === inputs[0]);
  return isOnTop ? inputs[0] : null;
}

/** Where to send input for the target, and all that the engine needs to plan it and to record it.
 * @param {Element} element @param {Api.Use} use @param {Api.Point | null} at @param {Api.Point | null} offset
 * @param {number} handle */
export async function aim(element, use, at, offset, handle) {
  const control = (at ? null : fileInputOver(element, use)) ?? controlFor(element, use);
  if (!control) return { spot: /** @type {const} */ ({ hindrance: 'unsuited' }) };
  const instead = control === element ? null : introduce(control);
  const facts = factsOf(control);
  const spot = await findSpot(control, use, at, offset);
  const { x, y, width, height } = control.getBoundingClientRect();
  const position = at && control.matches('canvas, svg, img') ? { x: at.x - x, y: at.y - y } : null;
  const own = instead && durable(control, instead.control.handle, false);
  const recorded = own?.target ? own : durable(element, handle, false);
  /** @type {Api.ElementView} */
  const sight = { bounds: [x, y, width, height], scroll: [scrollX, scrollY] };
  return { instead, facts, spot, sight, durable: { ...recorded, position } };
}

export function focusedField() {
  const field = focusedElement();
  return field && document.hasFocus() && isTextField(field) ? offer(field, factsOf(field)) : null;
}

/** A point of the element that shows, if one does. @param {Element} element */
export function spotInView(element) {
  return clearSpot(element, likelySpots(element, element), 'hover');
}

/** Long enough for the page to handle a scroll or move an element, and to draw that. */
export async function twoFrames() {
  await nextFrame();
  await nextFrame();
}

/** Takes a point in a child frame to this document, unless something here covers it.
 * @param {string} frame @param {Api.Point} point @returns {Api.Point | Api.Obstruction} */
export function throughFrame(frame, point) {
  const owner = ownerOf(frame);
  if (!owner) return { hindrance: 'gone' };
  if (!hasArea(owner)) return { hindrance: 'hidden' };
  if (isMovedByAnimation(owner)) return { hindrance: 'moving' };
  const origin = frameTransform(owner);
  const [x, y] = [origin.x + point.x * origin.scaleX, origin.y + point.y * origin.scaleY];
  const hit = elementAt(x, y);
  if (hit === owner) return { x, y };
  return hit ? { hindrance: 'covered', by: mention(hit) } : { hindrance: 'hidden' };
}

/** Whether it is one of four or more boxes for four characters each, as a card's number or an IBAN is asked for.
 * @param {HTMLInputElement} input */
export function isOneOfBoxes(input) {
  const group = input.maxLength === 4 ? input.parentElement?.parentElement : null;
  return (group?.querySelectorAll('input[maxlength="4"]').length ?? 0) >= 4;
}
