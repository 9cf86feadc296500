// The points at which an element might be hit, the likeliest first. A box is not always where its element is.
import { TICK_ROLES, listensForPress } from '../a11y/controls.js';
import { roleOf } from '../a11y/role.js';
import { partInView } from '../dom/rects.js';
import { parentOf, queryDeep, rootOf } from '../dom/tree.js';
import { hasArea, isRendered, showsOnlyByPseudo } from '../dom/visibility.js';

const IN_A_BOX = [
  [0.5, 0.5],
  [0.15, 0.5],
  [0.85, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
];
const ALONG_AN_OUTLINE = [0.5, 0.3, 0.7, 0.1, 0.9, 0.4, 0.6, 0.2, 0.8];
const SHAPES_TRIED = 10;
const GRID_SIDE = 12;
const SMALLEST_KNOB = 10;
/** A tick box or a switch that is wider than this, for its height, has its label in its box. */
const WIDEST_KNOB = 2.5;

/** The elements in whose boxes it is drawn: itself, or else its image, its children or its parent.
 * @param {Element} element @returns {Element[]} */
export function surfacesOf(element) {
  if (element instanceof HTMLAreaElement) return imagesOf(element);
  const isLine = element instanceof SVGGraphicsElement && isRendered(element) && spotsAlongOutlines(element).length > 0;
  if (hasArea(element) || isLine) return [element];
  const parent = showsOnlyByPseudo(element) ? parentOf(element) : null;
  return parent ? [element, parent] : [];
}

/** @param {HTMLAreaElement} area */
function imagesOf(area) {
  const map = area.closest('map');
  const names = [map?.name, map?.id].filter(Boolean).map((name) => `#${name}`);
  return [...rootOf(area).querySelectorAll('img')].filter((image) => names.includes(image.useMap) && hasArea(image));
}

/** @param {Element} element @param {Element} surface Where it is drawn, or one of its labels.
 * @returns {Generator<Api.Point>} */
export function* likelySpots(element, surface) {
  if (element instanceof HTMLAreaElement) {
    yield* spotsInBox(boundsOf(element, surface), IN_A_BOX);
    return;
  }
  if (surface === element) yield* spotsOnKnob(element);
  for (const box of [...surface.getClientRects()].slice(0, 3)) yield* spotsInBox(box, IN_A_BOX);
  if (surface instanceof SVGGraphicsElement) yield* spotsAlongOutlines(surface);
}

/** A grid over it, for a shape of which only a part takes the pointer. @param {Element} element @param {Element} surface */
export function gridSpots(element, surface) {
  const box = element instanceof HTMLAreaElement ? boundsOf(element, surface) : surface.getBoundingClientRect();
  const steps = Array.from({ length: GRID_SIDE }, (_, step) => (step + 0.5) / GRID_SIDE);
  const grid = steps.flatMap((down) => steps.map((across) => [across, down]));
  const fromMiddle = (/** @type {number[]} */ [across, down]) => Math.hypot(across - 0.5, down - 0.5);
  return spotsInBox(
    box,
    grid.sort((one, other) => fromMiddle(one) - fromMiddle(other)),
  );
}

/** @param {Api.Rect} box @param {number[][]} places As parts of the width and height that are in view. */
function spotsInBox(box, places) {
  const { x, y, width, height } = partInView(box);
  return width >= 1 && height >= 1
    ? places.map(([across, down]) => ({ x: x + width * across, y: y + height * down }))
    : [];
}

/** A thin or hollow shape takes the pointer only on its stroke. @param {SVGGraphicsElement} drawing */
function spotsAlongOutlines(drawing) {
  const parts = [drawing, ...drawing.querySelectorAll('*')].filter((part) => part instanceof SVGGeometryElement);
  return parts.slice(0, SHAPES_TRIED).flatMap((shape) => {
    const toScreen = shape.checkVisibility() ? shape.getScreenCTM() : null;
    const length = toScreen ? shape.getTotalLength() : 0;
    if (!toScreen || !length) return [];
    const points = ALONG_AN_OUTLINE.map((part) => shape.getPointAtLength(length * part).matrixTransform(toScreen));
    return points.map(({ x, y }) => ({ x, y }));
  });
}

/** Where a switch has its label in its own box, only its knob may work. @param {Element} control */
function spotsOnKnob(control) {
  const box = control.getBoundingClientRect();
  const isDrawnByPage = !(control instanceof HTMLInputElement) && TICK_ROLES.has(roleOf(control));
  if (!isDrawnByPage || box.width < box.height * WIDEST_KNOB) return [];
  const parts = queryDeep(control, '*').filter((part) => {
    const { width, height } = part.getBoundingClientRect();
    return !part.textContent.trim() && Math.min(width, height) >= SMALLEST_KNOB && width < box.width / 2;
  });
  const isRounded = (/** @type {Element} */ part) => parseFloat(getComputedStyle(part).borderTopLeftRadius) > 0;
  const knob = parts.find((part) => listensForPress(part)) ?? parts.find(isRounded);
  if (knob) return spotsInBox(knob.getBoundingClientRect(), IN_A_BOX);
  // A knob that is painted on a canvas or by a style has no element. It is mostly at the start.
  const start = box.height / 2 / box.width;
  return parts.length ? [] : spotsInBox(box, [[control.matches(':dir(rtl)') ? 1 - start : start, 0.5]]);
}

/** @param {HTMLAreaElement} area @param {Element} image @returns {Api.Rect} */
function boundsOf({ shape, coords }, image) {
  const box = image.getBoundingClientRect();
  const numbers = (coords.match(/-?[\d.]+/g) ?? []).map(Number);
  if (!numbers.length) return box;
  const [x, y, radius] = numbers;
  const corners = /^circ/i.test(shape) ? [x - radius, y - radius, x + radius, y + radius] : numbers;
  const [xs, ys] = [0, 1].map((axis) => corners.filter((_, index) => index % 2 === axis));
  const [left, top] = [box.left + image.clientLeft, box.top + image.clientTop];
  return {
    left: left + Math.min(...xs),
    top: top + Math.min(...ys),
    right: left + Math.max(...xs),
    bottom: top + Math.max(...ys),
  };
}
