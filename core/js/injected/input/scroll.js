// Where the wheel should be turned, and how far things have scrolled.
import { partInView } from '../dom/rects.js';
import { closest, elementAt, queryDeep } from '../dom/tree.js';
import { hasArea, isInView, nextFrame } from '../dom/visibility.js';

const WHEEL_SPOTS = [0.5, 0.02, 0.95];
const FRAMES_TO_START = 12;
const LONGEST_SCROLL_FRAMES = 90;
/** @type {Element | null} */
let scroller = null;

/** @param {Api.Direction} direction */
function isVertical(direction) {
  return direction === 'up' || direction === 'down';
}

/** @param {Element} element @param {Api.Direction} direction */
function scrolls(element, direction) {
  const room = isVertical(direction)
    ? element.scrollHeight - element.clientHeight
    : element.scrollWidth - element.clientWidth;
  if (room < 1) return false;
  const { overflowX, overflowY } = getComputedStyle(element);
  return element === document.scrollingElement || /auto|scroll/.test(isVertical(direction) ? overflowY : overflowX);
}

/** @param {Element | null} from @param {Api.Direction} direction */
function scrollerAround(from, direction) {
  return from && closest(from, (element) => scrolls(element, direction));
}

/** @param {Api.Direction} direction */
function largestScroller(direction) {
  const area = (/** @type {Element} */ one) => one.clientWidth * one.clientHeight;
  const all = queryDeep(document, '*').filter((one) => scrolls(one, direction) && hasArea(one) && isInView(one));
  return all.sort((one, other) => area(other) - area(one))[0] ?? null;
}

/** The element's own scroller. With no element the page's, the one in the middle of the screen, or the largest.
 * @param {Element | null} element @param {Api.Direction} direction */
export function planScroll(element, direction) {
  const page = document.scrollingElement;
  const isPage = !element && page && scrolls(page, direction) && !document.querySelector(':modal');
  scroller = isPage ? page : scrollerAround(element ?? elementAt(innerWidth / 2, innerHeight / 2), direction);
  if (!element) scroller ??= largestScroller(direction);
  const box =
    !scroller || scroller === page ? new DOMRect(0, 0, innerWidth, innerHeight) : scroller.getBoundingClientRect();
  const { x: left, y: top, width, height } = partInView(box);
  const spots = WHEEL_SPOTS.flatMap((y) => WHEEL_SPOTS.map((x) => ({ x: left + width * x, y: top + height * y })));
  // The wheel turns whatever is under the pointer, so find a spot with no other scroller or frame there.
  const point = spots.find(({ x, y }) => {
    const hit = elementAt(x, y);
    return hit?.localName !== 'iframe' && (scrollerAround(hit, direction) ?? page) === scroller;
  });
  return {
    point: point ?? spots[0],
    screenful: isVertical(direction) ? height : width,
    from: scrollProgress(direction),
  };
}

/** CDP acknowledges the wheel before the page has scrolled, so this waits for it to start and then to stop.
 * @param {Api.Direction} direction @param {number} from */
export async function scrollPosition(direction, from) {
  for (let frames = 0, last = from; frames < LONGEST_SCROLL_FRAMES; frames++) {
    await nextFrame();
    const { at } = scrollProgress(direction);
    if (at === last && (at !== from || frames >= FRAMES_TO_START)) break;
    last = at;
  }
  return scrollProgress(direction);
}

/** @param {Api.Direction} direction */
export function scrollProgress(direction) {
  if (!scroller) return { at: 0, end: 0 };
  const { scrollTop, scrollLeft, scrollHeight, scrollWidth, clientHeight, clientWidth } = scroller;
  const [position, end] = isVertical(direction)
    ? [scrollTop, scrollHeight - clientHeight]
    : [scrollLeft, scrollWidth - clientWidth];
  return { at: Math.round(position), end };
}
