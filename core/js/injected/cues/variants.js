// What an element's markup says of its looks. Siblings of one variant differ only by their place, the pointer or the focus.
import { listenEverywhere } from '../dom/roots.js';
import { cachedStyleInfo } from '../dom/style-cache.js';
import { memoize } from '../dom/text.js';
import { classesOf, lineage } from '../dom/tree.js';
import { variantCache } from '../snapshot/walk-cache.js';

/**
 * @typedef {object} Variant
 * @property {string} face Of the element, and of the control that it wraps.
 * @property {string} whole Of those, and of the first elements inside.
 */

export const PARTS_READ = 40;
/** What comes and goes with the pointer and the focus. */
export const PASSING = /focus|hover|ripple|pressed|touched|activated/i;
/** A list inside an item has items of its own. */
export const NESTED_LIST = /^(ol|table|ul)$/;
const WRAPPERS_ENTERED = 2;
const LEVELS_HOVERED = 8;
/** How long a page may take to restyle what the pointer has come to. */
const HOVER_MS = 50;
const UNSTYLED_ATTRIBUTE = /^(class|id|href|src|alt|title|name|for|value|tabindex|on.*|aria-(label|desc|expanded).*)$/;
const STATE_VALUE = /^([a-z-]{1,12}|[01])$/;
const LENGTH = /-?[\d.]+(px|%|r?em)/g;
const CLASSES_CACHED = 5000;

const lastingClasses = memoize(CLASSES_CACHED, (classes) =>
  classes
    .split(/\s+/)
    .filter((name) => name && !PASSING.test(name))
    .join('.'),
);
/** @type {Map<Element, { resting: Variant, hovered: string | null }>} What the pointer is on, before and after it came. */
let underPointer = new Map();

/** @param {Element} element */
export function ownVariantOf(element) {
  const info = cachedStyleInfo(element);
  let variant = `${info?.tag ?? element.localName}.${lastingClasses(info?.classes ?? classesOf(element))}`;
  if (info?.isBare) return variant;
  for (const name of element.getAttributeNames()) {
    if (UNSTYLED_ATTRIBUTE.test(name) || (name.startsWith('data-') && PASSING.test(name))) continue;
    const value = element.getAttribute(name) ?? '';
    if (name === 'style') variant += value.replace(LENGTH, '');
    else variant += STATE_VALUE.test(value) ? ` ${name}=${value}` : ` ${name}`;
  }
  return variant;
}

/** The element, and what it only wraps, down to a control. @param {Element} element */
export function facesOf(element) {
  const faces = [element];
  for (let at = element; faces.length <= WRAPPERS_ENTERED && !/^(a|button|tr)$/.test(at.localName);) {
    const inner = at.firstElementChild;
    const isList = inner?.nextElementSibling && NESTED_LIST.test(inner.nextElementSibling.localName);
    if (!inner || (inner.nextElementSibling && !isList) || !/^(a|button|div|label|span)$/.test(inner.localName)) break;
    if (inner.previousSibling?.nodeValue?.trim() || inner.nextSibling?.nodeValue?.trim()) break;
    faces.push((at = inner));
  }
  return faces;
}

/** @param {Element} element @returns {Variant} */
function readVariant(element) {
  let [whole, room] = ['', PARTS_READ];
  const read = (/** @type {Element} */ part) => {
    whole += `<${ownVariantOf(part)}`;
    for (let inner = part.firstElementChild; inner && room-- > 0; inner = inner.nextElementSibling) {
      if (!NESTED_LIST.test(cachedStyleInfo(inner)?.tag ?? inner.localName)) read(inner);
    }
    whole += '>';
  };
  read(element);
  return { face: facesOf(element).map(ownVariantOf).join('<'), whole };
}

/** Without what a script did to it when the pointer came. @param {Element} element */
export function variantOf(element) {
  let variant = variantCache.get(element);
  if (!variant) {
    variant = readVariant(element);
    if (document.readyState === 'complete') variantCache.set(element, variant);
  }
  const entered = underPointer.get(element);
  return entered && (entered.hovered ?? variant.whole) === variant.whole ? entered.resting : variant;
}

/** Whether the pointer or the focus may be styling it. @param {Element} element */
export function isEngaged(element) {
  return element.matches(':hover, :focus-within');
}

function noteHoverStyles() {
  for (const [element, entered] of underPointer) entered.hovered ??= readVariant(element).whole;
}

export function followHover() {
  listenEverywhere('pointerover', (/** @type {Event} */ { target }) => {
    const around = target instanceof Element ? [...lineage(target).take(LEVELS_HOVERED)] : [];
    const enter = (/** @type {Element} */ one) => underPointer.get(one) ?? { resting: readVariant(one), hovered: null };
    underPointer = new Map(around.map((one) => [one, enter(one)]));
    setTimeout(noteHoverStyles, HOVER_MS);
  });
  for (const type of ['pointerdown', 'keydown']) listenEverywhere(type, noteHoverStyles);
}
