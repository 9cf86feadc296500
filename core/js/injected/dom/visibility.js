// Whether an element is rendered, in view, or put out of sight.
import { queryAll } from './roots.js';
import { lineage, parentOf } from './tree.js';

/** Something moved this far was meant to be out of sight. */
export const FAR_PX = 500;

/** @param {Element} element */
export function isInView(element, margin = 0) {
  const { top, bottom, left, right } = element.getBoundingClientRect();
  return bottom >= -margin && top <= innerHeight + margin && right >= 0 && left <= innerWidth;
}

/** @param {Element} element */
export function isRendered(element) {
  return element.checkVisibility({ visibilityProperty: true });
}

/** Whether a person could put the pointer on it. @param {Element} element */
export function hasArea(element) {
  const { width, height, right, bottom } = element.getBoundingClientRect();
  return width > 1 && height > 1 && right + scrollX > -5000 && bottom + scrollY > -5000 && isRendered(element);
}

/** Whether it is rendered and not fully transparent. @param {Element} element */
export function isPainted(element) {
  return element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
}

/** @param {Element} element */
export function isShown(element) {
  return hasArea(element) && isPainted(element);
}

export function topModal() {
  return queryAll(':modal, [aria-modal=true]').findLast(isRendered);
}

/** Whether it is placed where no scrolling reaches, as a closed drawer is.
 * @param {Element} element @param {string} position */
export function isOffscreen(element, position) {
  if (!(element instanceof HTMLElement)) return false;
  const box = element.getBoundingClientRect();
  const { top, bottom, left, right, width, height } = box;
  if (!width || !height || (bottom > 0 && right > 0 && top < innerHeight && left < innerWidth)) return false;
  if (position === 'fixed' && !element.offsetParent) return true;
  if (position === 'absolute' && isInFixedPane(element)) return true;
  const isLeftOfPage = right + scrollX <= 0 && element.offsetParent === document.body && document.dir !== 'rtl';
  if (/absolute|fixed/.test(position) && (isLeftOfPage || element.offsetLeft + width < -FAR_PX)) return true;
  return isFarFromParent(element, box);
}

/** Whether a fixed box holds it, with nothing between that scrolls. @param {Element} element */
function isInFixedPane(element) {
  for (const box of lineage(element).drop(1)) {
    const { overflow, position } = getComputedStyle(box);
    if (/auto|scroll/.test(overflow) || box === document.body) return false;
    if (position === 'fixed') return box instanceof HTMLElement && !box.offsetParent;
  }
  return false;
}

/** Whether it is off the page, far from its parent, and in nothing that scrolls.
 * @param {Element} element @param {DOMRect} box */
function isFarFromParent(element, { bottom, left, right }) {
  if (bottom >= 0 && right >= 0 && left < innerWidth) return false;
  const [parent, page] = [parentOf(element), document.documentElement];
  const isAbove = bottom + scrollY < 0;
  const isBeside = document.dir !== 'rtl' && (right + scrollX < 0 || left + scrollX >= page.scrollWidth);
  if (!parent || (!isAbove && !isBeside)) return false;
  const home = parent.getBoundingClientRect();
  if ((isAbove ? home.top - bottom : Math.max(home.left - right, left - home.right)) < FAR_PX) return false;
  const scrolls = (/** @type {Element} */ one) =>
    one !== page && /auto|scroll/.test(getComputedStyle(one)[isAbove ? 'overflowY' : 'overflowX']);
  return !lineage(parent).some(scrolls);
}

/** Whether it clips its content to no size, as a closed accordion does.
 * @param {Element} element @param {{ overflowY: string }} style */
export function isCollapsed(element, { overflowY }) {
  if (overflowY === 'visible' || element === document.body || element === document.documentElement) return false;
  return (!element.clientHeight && element.scrollHeight > 0) || (!element.clientWidth && element.scrollWidth > 0);
}

/** Has a timeout, since an iframe that is out of view gets no animation frames. @returns {Promise<void>} */
export function nextFrame() {
  return new Promise((resolve) => {
    requestAnimationFrame(() => resolve());
    setTimeout(resolve, 100);
  });
}

/** Whether a point of its box, at which `hit` is found, is inside a shape that has no fill and so takes no hits.
 * @param {Element} shape @param {Element} hit */
export function isWithinOutline(shape, hit) {
  const drawing = shape instanceof SVGGeometryElement ? shape.ownerSVGElement : null;
  return drawing !== null && drawing.contains(hit) && getComputedStyle(shape).fill === 'none';
}

/** Whether it is hidden or has no size, while its `::before` or `::after` is drawn. @param {Element} element */
export function showsOnlyByPseudo(element) {
  const shows = (/** @type {string} */ pseudo) => {
    const { content, visibility, display } = getComputedStyle(element, pseudo);
    return content !== 'none' && visibility === 'visible' && display !== 'none';
  };
  return !hasArea(element) && element.checkVisibility() && ['::before', '::after'].some(shows);
}
