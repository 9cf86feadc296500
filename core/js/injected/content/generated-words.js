// The words that CSS puts before and after an element's own, if a person can read them.
import { generatedText } from '../a11y/generated-content.js';
import { boxOf, isFaded, isIllegible } from '../dom/hidden-text.js';
import { StyleInfo, styleInfo } from '../dom/style-cache.js';
import { FAR_PX } from '../dom/visibility.js';

/** Anything else is decoration, such as a bullet or an arrow. */
const WORDS = /[\p{L}\p{N}\p{Sc}%]/u;
/** These draw letters and whole words as pictures. */
const ICON_FONT = /icon|symbols|awesome|glyph|dings/i;
/** The number of a counter cannot be read, and what follows a slash is only for screen readers. */
const NOT_AS_DRAWN = /counters?\(|[")] \/ "/;
const SMALLEST_PX = 5;

/** @param {Element} element @param {'before' | 'after'} side */
export function generatedWords(element, side) {
  const text = generatedText(element)[side];
  if (!WORDS.test(text)) return '';
  const info = new StyleInfo(element, '', [], styleInfo(element), true, `::${side}`);
  const { content, fontFamily } = info.style;
  return !NOT_AS_DRAWN.test(content) && !ICON_FONT.test(fontFamily) && isLegible(element, info) ? text : '';
}

/** A pseudo-element's box cannot be measured, so its style has to vouch for it.
 * @param {Element} element @param {StyleInfo} info */
function isLegible(element, info) {
  const { fontSize, width, height, left, top, marginLeft, transform, scale } = info.style;
  const matrix = new DOMMatrix(transform);
  const isSmall = [fontSize, width, height].some((size) => parseFloat(size) < SMALLEST_PX);
  const isShrunk = Math.abs(matrix.a * matrix.d - matrix.b * matrix.c) < 0.25 || parseFloat(scale) < 0.5;
  const isFar = [left, top, marginLeft, `${matrix.e}`, `${matrix.f}`].some((offset) => parseFloat(offset) < -FAR_PX);
  if (!info.isVisible || isSmall || isShrunk || isFar || boxOf(info).isCutAway) return false;
  return !isFaded(element, info) && !isIllegible(element, element, info);
}
