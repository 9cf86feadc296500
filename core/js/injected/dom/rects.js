// The rectangles of elements and of the page, in this document's viewport.
import { lineage } from './tree.js';
import { hasArea } from './visibility.js';

/** @param {Api.Rect} one @param {Api.Rect} other @returns {Api.Rect} */
export function overlap(one, other) {
  return {
    left: Math.max(one.left, other.left),
    top: Math.max(one.top, other.top),
    right: Math.min(one.right, other.right),
    bottom: Math.min(one.bottom, other.bottom),
  };
}

/** @param {Api.Rect} box */
export function isEmpty({ left, top, right, bottom }) {
  return right - left < 1 || bottom - top < 1;
}

/** What the scrolling boxes around an element leave of its box. @param {Element} element @param {Api.Rect} box */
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

/** The part of a box that is in the viewport. Its size is negative if none is. @param {Api.Rect} box */
export function partInView({ left, top, right, bottom }) {
  const [x, y] = [Math.max(left, 0), Math.max(top, 0)];
  return { x, y, width: Math.min(right, innerWidth) - x, height: Math.min(bottom, innerHeight) - y };
}

/** Its box, and the part that is not clipped. @param {Element} element @returns {[Api.Rect, Api.Rect] | null} */
export function boxes(element) {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  const whole = { left, top, right, bottom };
  return hasArea(element) ? [whole, unclipped(element, whole)] : null;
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

/** Scrollbars come and go only with the next layout, which would shift the page after it was measured. */
export function layOutAnew() {
  const nudge = new CSSStyleSheet();
  nudge.replaceSync(':root { border-bottom: 1px solid !important }');
  document.adoptedStyleSheets.push(nudge);
  document.documentElement.getBoundingClientRect();
  document.adoptedStyleSheets.pop();
}
