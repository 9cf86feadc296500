// Scrolls only the box that an element is in. A popup often shuts when anything around it scrolls.
import { isEmpty, overlap, unclipped } from '../dom/rects.js';
import { closest, parentOf } from '../dom/tree.js';

/** @param {Element} box */
function scrolls(box) {
  const hasRoom = box.scrollHeight - box.clientHeight > 1;
  return hasRoom && /auto|scroll|hidden/.test(getComputedStyle(box).overflowY);
}

/** The nearest box around it that scrolls up and down, other than the page. @param {Element} element */
export function scrollerOf(element) {
  const parent = parentOf(element);
  const box = parent && closest(parent, scrolls);
  return box === document.documentElement || box === document.body ? null : box;
}

/** Brings it to the middle of what shows of that box. @param {Element} element @returns {boolean} Whether it moved. */
export function scrollWithinBox(element) {
  const box = scrollerOf(element);
  if (!box) return false;
  const view = { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
  const shown = overlap(unclipped(box, box.getBoundingClientRect()), view);
  if (isEmpty(shown)) return false;
  const [{ top, bottom }, before] = [element.getBoundingClientRect(), box.scrollTop];
  box.scrollBy({ top: (top + bottom - shown.top - shown.bottom) / 2, behavior: 'instant' });
  return box.scrollTop !== before;
}
