// Text that fades in as the page is scrolled. Its style is that of concealed text, so it is scrolled to and watched.
import { fades, runningAnimations } from '../dom/animations.js';
import { boxOf, isFaded } from '../dom/hidden-text.js';
import { styleInfo } from '../dom/style-cache.js';
import { tidy } from '../dom/text.js';
import { focusedElement, lineage } from '../dom/tree.js';
import { isInView, nextFrame, topModal } from '../dom/visibility.js';

const TOUR_MS = 5000;
/** Scroll listeners are often throttled. */
const REACTION_MS = 300;
const LONGEST_FADE_MS = 4000;
const FRUITLESS_STOPS = 4;
const LONGEST_LABELS = 40;

export class FadeIns {
  /** @type {Set<Element>} Those that showed. Some fade out again as the page is scrolled back. */
  shown = new Set();
  /** Whether time ran out with places still to look at. */
  isUnfinished = false;
  /** @type {Element[]} */
  #waiting = [];
  /** @type {Set<Element>} */
  #tried = new Set();
  /** @type {number | undefined} */
  #deadline;

  /** @param {Element} element One that has a box, and does not show. */
  consider(element) {
    if (!this.#tried.has(element) && mayFadeIn(element)) this.#waiting.push(element);
  }

  /** Scrolls to each that was considered, and then back. Returns whether any showed. */
  async tour() {
    const [waiting, known] = [this.#waiting.splice(0), this.shown.size];
    if (!waiting.length || !mayScroll()) return false;
    this.#deadline ??= performance.now() + TOUR_MS;
    /** @type {Map<Element, ScrollToOptions>} */
    const origins = new Map();
    let fruitless = 0;
    for (const element of waiting) {
      if (this.#tried.has(element)) continue;
      this.isUnfinished = performance.now() > this.#deadline;
      if (this.isUnfinished || fruitless === FRUITLESS_STOPS) break;
      const hasMoved = scrollTo(element, origins);
      const until = performance.now() + (hasMoved ? REACTION_MS : 0);
      while (!isAppearing(element) && performance.now() < until) await nextFrame();
      this.#tried.add(element);
      this.#lookAt(waiting, !isAppearing(element));
      fruitless = this.shown.has(element) ? 0 : fruitless + Number(hasMoved);
    }
    for (const [box, origin] of origins) box.scrollTo({ ...origin, behavior: 'instant' });
    return this.shown.size > known;
  }

  /** @param {Element[]} elements @param {boolean} hasWaited Whether the page has had its time to react. */
  #lookAt(elements, hasWaited) {
    for (const element of elements.filter((one) => isInView(one))) {
      if (isAppearing(element)) this.shown.add(element);
      const isWellInView = element.getBoundingClientRect().bottom < innerHeight * 0.75;
      if (this.shown.has(element) || (hasWaited && isWellInView)) this.#tried.add(element);
    }
  }
}

/** Tooltips and menus are out of the flow, and what a row shows on hover is only controls. @param {Element} element */
function mayFadeIn(element) {
  const info = styleInfo(element);
  const isUnseen = info.isVisible ? isFaded(element, info) : info.outer?.isVisible;
  if (!isUnseen || /absolute|fixed/.test(boxOf(info).position)) return false;
  const lengthOf = (/** @type {Element} */ one) => tidy(one.textContent).replaceAll(' ', '').length;
  const length = lengthOf(element);
  if (length > LONGEST_LABELS) return true;
  const controls = 'a, button, [role=button]';
  const labelled = [...element.querySelectorAll(controls)].reduce((sum, control) => sum + lengthOf(control), 0);
  return length > labelled && !element.closest(`${controls}, tr, [role=row]`);
}

/** Scrolling would shut an open list, and a frame would scroll the page around it. */
function mayScroll() {
  return window === top && !topModal() && focusedElement()?.ariaExpanded !== 'true';
}

/** Returns whether it moved. @param {Element} element @param {Map<Element, ScrollToOptions>} origins */
function scrollTo(element, origins) {
  for (const box of lineage(element)) {
    if (!origins.has(box)) origins.set(box, { left: box.scrollLeft, top: box.scrollTop });
  }
  const before = element.getBoundingClientRect().top;
  element.scrollIntoView({ block: 'center', behavior: 'instant' });
  return element.getBoundingClientRect().top !== before;
}

/** Whether it shows, or soon will. @param {Element} element */
function isAppearing(element) {
  const info = styleInfo(element);
  if (info.isVisible && !isFaded(element, info)) return true;
  return runningAnimations([element]).some((motion) => {
    const last = /** @type {KeyframeEffect} */ (motion.animation.effect).getKeyframes().at(-1);
    return fades(motion) && motion.endMs <= LONGEST_FADE_MS && Number(last?.opacity ?? info.opacity) > 0.5;
  });
}
