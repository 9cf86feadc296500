// Where elements and frames are in this document's viewport, for pictures.
import { lineage, queryDeep } from './dom.js';
import { hasArea } from './geometry.js';
import { framesIn } from './reading.js';

/** @typedef {{ left: number, top: number, right: number, bottom: number }} Box */

/** @param {Box} one @param {Box} other @returns {Box} */
export function overlap(one, other) {
  return {
    left: Math.max(one.left, other.left),
    top: Math.max(one.top, other.top),
    right: Math.min(one.right, other.right),
    bottom: Math.min(one.bottom, other.bottom),
  };
}

/** @param {Box} box */
export function isEmpty({ left, top, right, bottom }) {
  return right - left < 1 || bottom - top < 1;
}

/** What the scrolling boxes around an element leave of its box. @param {Element} element @param {Box} box */
export function unclipped(element, box) {
  let { position } = getComputedStyle(element);
  for (const outer of [...lineage(element)].slice(1)) {
    if (position === 'fixed' || outer === document.body || outer === document.documentElement) break;
    const style = getComputedStyle(outer);
    if (position === 'absolute' && style.position === 'static') continue;
    position = style.position;
    const clips = style.overflow !== 'visible' && !/^(inline|contents)$/.test(style.display);
    if (clips) box = overlap(box, outer.getBoundingClientRect());
  }
  return box;
}

/** Its box, and the part that is not clipped. Empty if it is not drawn. @param {Element} element */
export function placeOf(element) {
  const whole = element.getBoundingClientRect();
  return hasArea(element) ? [whole, unclipped(element, whole)] : [];
}

export function viewport() {
  const { scrollWidth, scrollHeight, clientWidth } = document.scrollingElement ?? document.documentElement;
  // A page that is written from the right is scrolled from there.
  const isFromRight = getComputedStyle(document.body ?? document.documentElement).direction === 'rtl';
  const left = -scrollX - (isFromRight ? scrollWidth - clientWidth : 0);
  return {
    view: { left: 0, top: 0, right: innerWidth, bottom: innerHeight },
    page: { left, top: -scrollY, right: left + scrollWidth, bottom: scrollHeight - scrollY },
    density: devicePixelRatio,
    zoom: visualViewport?.scale ?? 1,
  };
}

/** @param {string} frame */
export function ownerOf(frame) {
  const owner = queryDeep(document, 'iframe, frame').find((one) => framesIn(one)[0] === frame);
  return /** @type {HTMLElement | undefined} */ (owner);
}

/** Where a child frame's viewport begins, how it is scaled, and what shows of it. @param {string} frame */
export function frameWindow(frame) {
  const owner = ownerOf(frame);
  if (!owner || !hasArea(owner)) return null;
  const box = owner.getBoundingClientRect();
  const scale = box.width / owner.offsetWidth;
  const { paddingLeft, paddingTop } = getComputedStyle(owner);
  const x = box.x + (owner.clientLeft + parseFloat(paddingLeft)) * scale;
  const y = box.y + (owner.clientTop + parseFloat(paddingTop)) * scale;
  return { x, y, scale, shown: unclipped(owner, box) };
}

/** Scrollbars come and go only with the next layout, which would shift the page after it was measured. */
export function layOutAnew() {
  const nudge = new CSSStyleSheet();
  nudge.replaceSync(':root { border-bottom: 1px solid !important }');
  document.adoptedStyleSheets.push(nudge);
  document.documentElement.getBoundingClientRect();
  document.adoptedStyleSheets.pop();
  return null;
}
