// Text that is rendered so that nobody can read it. Styles are checked first, and the layout only if they look suspect.
import { colourBehind, isOverLayer, isOverPaint, showsBackgroundThrough } from './background.js';
import { isInSemanticLayer, isSemanticLayer } from './canvas-apps.js';
import { channelsOf } from './colours.js';
import { styleInfo, withStyleCache } from './style-cache.js';
import { tidy } from './text.js';
import { childrenOf, rangeOver } from './tree.js';
import { FAR_PX } from './visibility.js';

/** @typedef {'none' | 'outdented' | 'unpainted' | 'tiny' | 'transparent' | 'camouflaged'} Concealment */

const FAINTEST = 0.05;
const SMALLEST_FONT_PX = 5;
/** Of 255, in the channel that differs most. */
const LEAST_CONTRAST = 16;
const LONGEST_CAPTION = 80;
const LONGEST_SEEN = 2000;
const DEEPEST_SEEN = 100;
const EMPTY_SHAPE = /^(inset\((50%\)|[^)]*100%)|(circle|ellipse)\(0(px|%)[ )]|polygon\((0(px|%) 0(px|%),? ?)+\))/;
const LIVE = '[role=alert], [role=status], [role=log], [aria-live=polite], [aria-live=assertive]';
const BACKING_FIELDS = 'input:is([type=checkbox], [type=radio], [type=file]), select, textarea';
const ICON = 'svg, i, img, [aria-hidden=true]';
const WORDLESS_TAGS = new Set(['desc', 'noscript', 'script', 'select', 'style', 'template', 'textarea', 'title']);
/** @typedef {typeof IN_FLOW} Box What its style says of where a box is, and of how much of it shows. */
const IN_FLOW = {
  position: 'static',
  overflowY: 'visible',
  isMoved: false,
  isTransformed: false,
  isCutAway: false,
  isFilteredOut: false,
  isOutdented: false,
  skipsContent: false,
};
/** @type {WeakSet<Node>} */
const onceUnseen = new WeakSet();

/** @param {StyleInfo} info */
export function boxOf(info) {
  return (info.box ??= readBox(info));
}

/** @param {StyleInfo} info @returns {Box} */
function readBox({ style, display, hasOwnStyle }) {
  if (display === 'contents' || display.startsWith('table-') || (display === 'inline' && !hasOwnStyle)) return IN_FLOW;
  const { position } = style;
  const isTransformed = style.transform !== 'none' || style.scale !== 'none' || style.translate !== 'none';
  const isOutOfFlow = position === 'absolute' || position === 'fixed';
  const isShifted = position === 'relative' && style.inset !== '0px';
  const [top, right, bottom, left] = isOutOfFlow ? style.clip.slice(5).split(',').map(parseFloat) : [];
  return {
    position,
    overflowY: style.overflowY,
    isMoved: isOutOfFlow || isShifted || isTransformed || parseFloat(style.marginLeft) < -FAR_PX,
    isTransformed,
    isCutAway: right - left <= 1 || bottom - top <= 1 || EMPTY_SHAPE.test(style.clipPath),
    isFilteredOut: style.filter.includes('opacity(0)'),
    isOutdented: parseFloat(style.textIndent) < -FAR_PX,
    skipsContent: style.contentVisibility === 'hidden',
  };
}

/** Whether nothing in it shows, though it has its place.
 * @param {Element} element @param {StyleInfo} info @param {number} opacity With that of the elements around it. */
export function isFaded(element, info, opacity = info.opacity) {
  const { isFilteredOut, isTransformed } = boxOf(info);
  if (opacity < FAINTEST || isFilteredOut) return !isSemanticLayer(element, info);
  if (!isTransformed || !(element instanceof HTMLElement)) return false;
  const { width, height } = element.getBoundingClientRect();
  return width * height < element.offsetWidth * element.offsetHeight * FAINTEST ** 2;
}

/** Whether it is cut down to nothing, as text for screen readers is. What such text announces, or says in place of an
 * icon, is worth keeping, so that does not count. @param {Element} element @param {StyleInfo} info */
export function isClipped(element, info) {
  const { isCutAway, overflowY } = boxOf(info);
  const isOnePixel =
    overflowY !== 'visible' && info.outer?.outer && (element.clientHeight === 1 || element.clientWidth === 1);
  if (!isCutAway && !isOnePixel) return false;
  return !element.closest(LIVE) && !element.querySelector(LIVE) && !captionsIcon(element);
}

/** Whether the page has put it away for everyone, as it does a closed tab or a copy to measure by. Its controls are then
 * of no use either, unless they stand behind drawn ones. @param {Element} element
 * @param {string} role @param {boolean} isUnseen Whether it is faded or clipped. */
export function isPutAway(element, role, isUnseen) {
  const isPanel = role === 'tabpanel';
  const isUnheard = element.getAttribute('aria-hidden') === 'true' || element.hasAttribute('inert');
  if (isPanel) return isUnseen || isUnheard;
  return isUnseen && isUnheard && element.firstElementChild !== null && !element.querySelector(BACKING_FIELDS);
}

/** @param {Element} element */
function captionsIcon({ previousElementSibling, nextElementSibling, textContent }) {
  const isIcon = (/** @type {Element | null} */ one) => one?.matches(ICON) && !/\p{L}{2}/u.test(one.textContent);
  return textContent.trim().length <= LONGEST_CAPTION && (isIcon(previousElementSibling) || isIcon(nextElementSibling));
}

/** @param {StyleInfo} info @returns {Concealment} */
function concealmentOf(info) {
  const { style } = info;
  let block = info;
  while (block.display === 'inline' && block.outer) block = block.outer;
  if (boxOf(block).isOutdented) return 'outdented';
  if (parseFloat(style.fontSize) < SMALLEST_FONT_PX) return 'tiny';
  // SVG text has its colour from `fill`, and its background from other shapes.
  if (/^(text|tspan|textPath)$/.test(info.tag))
    return style.fill === 'none' && style.stroke === 'none' ? 'unpainted' : 'none';

  const ink = channelsOf(style.webkitTextFillColor);
  const behind = colourBehind(info);
  const contrast = behind ? Math.max(...[0, 1, 2].map((channel) => Math.abs(ink[channel] - behind[channel]))) : 255;
  if (contrast * ink[3] >= LEAST_CONTRAST) return 'none';
  if (style.textShadow !== 'none' || parseFloat(style.webkitTextStrokeWidth) > 0) return 'none';
  return ink[3] < FAINTEST ? 'transparent' : 'camouflaged';
}

/** Whether a text is too small, too faint or too far out to be read.
 * @param {Node} text @param {Element} holder @param {StyleInfo} info The holder's. */
export function isIllegible(text, holder, info) {
  switch ((info.concealment ??= concealmentOf(info))) {
    case 'none':
      return false;
    case 'outdented':
    case 'unpainted':
      return true;
    case 'tiny':
      return drawnHeight(text) <= SMALLEST_FONT_PX;
    case 'transparent':
      // A PDF viewer lays transparent text over a picture of the same words.
      return !showsBackgroundThrough(holder) && !isOverLayer(holder) && !isInSemanticLayer(holder);
    case 'camouflaged':
      return !isOverPaint(holder);
  }
}

/** A drawing or a transform may scale a small font up. @param {Node} text */
function drawnHeight(text) {
  return rangeOver(text).getClientRects()[0]?.height ?? 0;
}

/** Whether a part of an element's name is left out of it. What only the pointer or the focus brings out stays out, so
 * that aiming at the element does not rename it.
 * @param {Text | Element} part @param {Element} holder The part, or its parent. @param {Element} subject */
export function isUnseenIn(part, holder, subject) {
  const info = styleInfo(holder);
  const isUnseen = part === holder ? isFaded(holder, info) : isIllegible(part, holder, info);
  if (isUnseen) onceUnseen.add(part);
  return isUnseen || (onceUnseen.has(part) && subject.matches(':hover, :focus-within'));
}

/** The first lines of an element's text, without what is concealed. @param {Element} element */
export function seenLines(element) {
  let text = '';
  /** @param {Element} parent @param {number} depth */
  const read = (parent, depth) => {
    const isClosed = parent instanceof HTMLDetailsElement && !parent.open;
    const showsText = !isClosed && styleInfo(parent).isVisible;
    for (const child of childrenOf(parent)) {
      if (text.length > LONGEST_SEEN) return;
      if (child instanceof Text) {
        const words = child.data.replace(/\s+/g, ' ');
        if (words === ' ' || (showsText && !isUnseenIn(child, parent, element))) text += words;
      } else if (child instanceof Element && (!isClosed || child.localName === 'summary')) {
        const { display, isBlock, tag } = styleInfo(child);
        if (display === 'none' || WORDLESS_TAGS.has(tag) || isUnseenIn(child, child, element)) continue;
        const gap = isBlock || tag === 'br' ? '\n' : '';
        text += gap;
        if (depth < DEEPEST_SEEN) read(child, depth + 1);
        text += gap;
      }
    }
  };
  if (!WORDLESS_TAGS.has(element.localName)) withStyleCache(() => read(element, 0));
  return text.split('\n').map(tidy).filter(Boolean);
}

/** @param {Element} element */
export function seenText(element) {
  return seenLines(element).join(' ');
}
