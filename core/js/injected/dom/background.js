// What is painted behind a text. When that cannot be told, the text counts as readable.
import { channelsOf } from './colours.js';
import { cachedQuery } from './query-cache.js';
import { styleInfo } from './style-cache.js';
import { lineage } from './tree.js';
/** @import { Channels } from './colours.js' */

const NEIGHBOURS_READ = 4;
const PAINTERS_TRIED = 20;
const MEDIA_TAGS = new Set(['canvas', 'embed', 'iframe', 'img', 'object', 'svg', 'video']);
/** @type {WeakMap<Element, { info: StyleInfo, isLayered: boolean }>} Valid while that `StyleInfo` is. */
const layerings = new WeakMap();

/** @param {StyleInfo} info */
function backgroundOf(info) {
  return (info.background ??= channelsOf(info.style.backgroundColor));
}

/** @param {StyleInfo} info */
function isOpaque(info) {
  return backgroundOf(info)[3] === 1;
}

/** The backgrounds of an element and its ancestors as one colour. Null if they end on a canvas that may not be white.
 * @param {StyleInfo} info @returns {Channels | null} */
export function colourBehind(info) {
  let [red, green, blue, showing, root] = [0, 0, 0, 1, info];
  for (let at = /** @type {StyleInfo | null} */ (info); at && showing; at = at.outer) {
    const layer = backgroundOf((root = at));
    const share = showing * layer[3];
    red += layer[0] * share;
    green += layer[1] * share;
    blue += layer[2] * share;
    showing -= share;
  }
  if (showing && (window !== top || (root.isDark ??= asksForDark(root)))) return null;
  return [red + 255 * showing, green + 255 * showing, blue + 255 * showing, 1];
}

/** @param {StyleInfo} root */
function asksForDark({ style }) {
  return (
    style.colorScheme.includes('dark') || cachedQuery(document, 'meta[name=color-scheme][content*=dark]').length > 0
  );
}

/** Whether transparent text is painted by `background-clip: text`. @param {Element} element */
export function showsBackgroundThrough(element) {
  return lineage(element).some((box) => styleInfo(box).style.backgroundClip.includes('text'));
}

/** Whether more than background colours may be behind the element: a picture, an effect, or another box.
 * @param {Element} element */
export function isOverPaint(element) {
  let isOutOfFlow = false;
  for (const box of lineage(element)) {
    const info = styleInfo(box);
    if (hasEffects(box, info)) return true;
    if (isOpaque(info)) return isOutOfFlow && info.tag !== 'body' && info.tag !== 'html' && !covers(box, element);
    if (isLayered(box, info)) return true;
    isOutOfFlow ||= /absolute|fixed/.test(info.style.position);
  }
  return false;
}

/** Whether the element lies over a picture or a box that is none of its ancestors. @param {Element} element */
export function isOverLayer(element) {
  for (const box of lineage(element)) {
    const info = styleInfo(box);
    if (isOpaque(info)) break;
    if (isLayered(box, info)) return true;
  }
  return false;
}

/** @param {Element} box @param {StyleInfo} info */
function hasEffects(box, { style, tag }) {
  const effects = [style.backgroundImage, style.borderImageSource, style.filter, style.backdropFilter];
  if (tag === 'dialog' || effects.some((effect) => effect !== 'none')) return true;
  if (style.mixBlendMode !== 'normal' || style.boxShadow.includes('inset')) return true;
  return ['::before', '::after'].some((name) => {
    const pseudo = getComputedStyle(box, name);
    return pseudo.content !== 'none' && paints(pseudo);
  });
}

/** @param {CSSStyleDeclaration} style */
function paints(style) {
  return style.backgroundImage !== 'none' || channelsOf(style.backgroundColor)[3] > 0.1;
}

/** Whether something near the box in the tree is painted where the box is. @param {Element} box @param {StyleInfo} info */
function isLayered(box, info) {
  let known = layerings.get(box);
  if (known?.info !== info) {
    const isUnder = (/** @type {Element} */ one) =>
      (MEDIA_TAGS.has(one.localName) || paints(styleInfo(one).style)) && covers(one, box);
    known = { info, isLayered: neighboursOf(box).some((near) => firstIn(near).some(isUnder)) };
    layerings.set(box, known);
  }
  return known.isLayered;
}

/** Where its backdrop may be: its nearest siblings, the first siblings, and its out-of-flow children.
 * @param {Element} box */
function neighboursOf(box) {
  const run = (/** @type {Element | null | undefined} */ from, /** @type {'next' | 'previous'} */ way) => {
    const found = [];
    for (let at = from; at && found.length < NEIGHBOURS_READ; at = at[`${way}ElementSibling`]) found.push(at);
    return found;
  };
  const near = new Set([
    ...run(box.previousElementSibling, 'previous'),
    ...run(box.nextElementSibling, 'next'),
    ...run(box.parentElement?.firstElementChild, 'next'),
    ...run(box.firstElementChild, 'next').filter((child) => /absolute|fixed/.test(styleInfo(child).style.position)),
  ]);
  return [...near].filter((one) => one !== box && styleInfo(one).display !== 'none');
}

/** @param {Element} element */
function firstIn(element) {
  const [found, inside] = [[element], document.createTreeWalker(element, NodeFilter.SHOW_ELEMENT)];
  while (found.length < PAINTERS_TRIED && inside.nextNode()) found.push(/** @type {Element} */ (inside.currentNode));
  return found;
}

/** Whether a layer lies over half of the box, or of the screen. @param {Element} layer @param {Element} box */
function covers(layer, box) {
  const [one, other] = [layer.getBoundingClientRect(), box.getBoundingClientRect()];
  const screen = innerWidth * innerHeight;
  // Whatever scrolls comes to lie over it.
  if (one.width * one.height >= screen / 2 && styleInfo(layer).style.position === 'fixed') return true;
  const width = Math.min(one.right, other.right) - Math.max(one.left, other.left);
  const height = Math.min(one.bottom, other.bottom) - Math.max(one.top, other.top);
  return width > 0 && height > 0 && width * height >= Math.min(other.width * other.height, screen) / 2;
}
