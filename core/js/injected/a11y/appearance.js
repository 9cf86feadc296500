// Names for things that have no text: an icon, a picture, a coloured box or a shape.
import { channelsOf, isGrey, nameOfColour } from '../dom/colours.js';
import { tidy } from '../dom/text.js';
import { classesOf } from '../dom/tree.js';

/**
 * @typedef {object} Appearance
 * @property {string} figure Its colour and shape, if it is a plain box or a shape in a drawing.
 * @property {string} picture The words in the name of the picture that a style gives it.
 * @property {string} measures What else tells it from the rest of a drawing.
 */

const PARTS_READ = 6;
const LIBRARY_ICON =
  /(?:^|\s)(?:fa|bi|codicon|mdi|octicon|lucide|glyphicon|ti|ri|icon)[-_](?!(?:solid|regular|fw|lg|sm|xs|\dx)\b)([\w-]+)/;
const CLASS_WITH_A_VERB =
  /(?:^|[\s_-])([a-z]+[-_]+(?:up|down|next|prev|previous|back|close|add|remove|delete|edit|expand|collapse))(?:\s|$)/;
const OTHER_ICON = /(?:^|\s)\w+-icon-([\w-]+)|([\w-]{3,})[-_]icon\b/;
/** An image URL whose file name is words, and not a hash. */
const WORDY_FILE = /\/([a-z]+(?:[-_][a-z]+){0,3})\.\w+(?:[?#][^"]*)?"\)/i;
const CORNERS = new Map([
  [3, 'triangle'],
  [5, 'pentagon'],
  [6, 'hexagon'],
]);
/** @type {Record<string, string>} */
const SIDES = { n: 'top', s: 'bottom', e: 'right', w: 'left' };
export const SHAPE_TAGS = new Set(['circle', 'ellipse', 'line', 'polygon', 'rect']);
/** @type {WeakMap<Element, { attributes: string, appearance: Appearance }>} */
const known = new WeakMap();

/** @param {Element} part */
function statedIcon(part) {
  const source =
    part.getAttribute('src') ??
    (part.localName === 'use' ? (part.getAttribute('href') ?? part.getAttribute('xlink:href')) : null);
  const file = source?.startsWith('data:') ? null : /([\w-]+)(?:\.\w+)?(?:\?.*)?$/.exec(source?.slice(-200) ?? '');
  return (
    part.getAttribute('title') ??
    part.getAttribute('data-icon')?.split(':').at(-1) ??
    LIBRARY_ICON.exec(classesOf(part))?.[1] ??
    file?.[1]
  );
}

/** A name for a slider handle or a resize handle. @param {Element} element */
function gripName(element) {
  if (/slider[-_]+(handle|thumb)/i.test(classesOf(element))) return 'slider handle';
  const compass = /^([ns]?[ew]?)-resize$/.exec(getComputedStyle(element).cursor)?.[1];
  return compass && `resize ${[...compass].map((point) => SIDES[point]).join(' ')}`;
}

/** @param {Element} element */
export function iconName(element) {
  const parts = [element, ...element.querySelectorAll('svg, use, img, i, span')].slice(0, PARTS_READ);
  const names = [
    ...parts.map(statedIcon),
    gripName(element),
    CLASS_WITH_A_VERB.exec(classesOf(element))?.[1],
    ...parts.map((part) => OTHER_ICON.exec(classesOf(part))?.slice(1).find(Boolean)),
  ];
  return spaced(names.find((name) => name && !isWidgetName(name)) ?? '');
}

/** Whether a name from the markup, such as `icon-btn`, says only what kind of thing this is. @param {string} name */
export function isWidgetName(name) {
  return name.split(/[-_]+/).every((word) => /^(btn|button|icon|only|wrap|wrapper|container)$/.test(word));
}

/** @param {string} name */
function spaced(name) {
  return tidy(name.replace(/[-_]/g, ' '));
}

/** Cached until an attribute changes, so that a hover style is no change.
 * @param {Element} element @returns {Appearance} */
export function appearanceOf(element) {
  const attributes = Array.from(element.getAttributeNames(), (name) => element.getAttribute(name)).join('\0');
  const last = known.get(element);
  if (last?.attributes === attributes) return last.appearance;
  const style = getComputedStyle(element);
  const appearance = element instanceof SVGGraphicsElement ? drawn(element, style) : styled(element, style);
  if (document.readyState === 'complete') known.set(element, { attributes, appearance });
  return appearance;
}

/** The author's own word for a colour is the best one. @param {string} computed @param {string | null} written */
function colourWord(computed, written) {
  const channels = channelsOf(computed);
  if (channels[3] < 0.5) return '';
  const isKeyword = written && /^[a-z]+$/.test(written) && channelsOf(written).join() === channels.join();
  return isKeyword ? written : nameOfColour(channels);
}

/** @param {CSSStyleDeclaration} style */
export function picturesIn({ content, backgroundImage, maskImage }) {
  return [content, backgroundImage, maskImage].filter((source) => source.startsWith('url('));
}

/** The words in the name of the picture that a style draws. @param {CSSStyleDeclaration} style */
export function pictureName(style) {
  const isSprite = style.backgroundPosition.includes('-');
  const file = isSprite ? undefined : picturesIn(style).find((one) => !one.startsWith('url("data:'));
  return spaced(WORDY_FILE.exec(file ?? '')?.[1] ?? '');
}

/** @param {Element} element @param {CSSStyleDeclaration} style @returns {Appearance} */
function styled(element, style) {
  if (!(element instanceof HTMLElement) || element.firstElementChild || element.textContent.trim())
    return { figure: '', picture: '', measures: '' };
  // A grey from a style sheet is how any widget looks.
  const written = element.style.backgroundColor;
  const isPlain = !picturesIn(style).length && (written || !isGrey(channelsOf(style.backgroundColor)));
  const colour = isPlain && colourWord(style.backgroundColor, written);
  return { figure: colour ? `${colour} box` : '', picture: pictureName(style), measures: '' };
}

/** @param {SVGGraphicsElement} element @param {CSSStyleDeclaration} style @returns {Appearance} */
function drawn(element, style) {
  const paint = (/** @type {'fill' | 'stroke'} */ kind) =>
    colourWord(style[kind], element.style[kind] || element.getAttribute(kind));
  const colour = paint('fill') || paint('stroke');
  if (element.localName === 'text')
    return { figure: '', picture: '', measures: `color=${colour || 'none'} size=${parseInt(style.fontSize)}` };
  const isLine = element.localName === 'path' && style.fill === 'none';
  if (!isLine && !SHAPE_TAGS.has(element.localName)) return { figure: '', picture: '', measures: '' };
  const { width, height } = element.getBBox();
  return {
    figure: tidy(`${colour} ${isLine ? 'line' : shapeName(element, width === height)}`),
    picture: '',
    measures: `size=${Math.round(width)}x${Math.round(height)}`,
  };
}

/** @param {SVGGraphicsElement} shape @param {boolean} isEven */
function shapeName(shape, isEven) {
  if (shape instanceof SVGPolygonElement) return CORNERS.get(shape.points.length) ?? 'polygon';
  return shape instanceof SVGRectElement ? (isEven ? 'square' : 'rectangle') : shape.localName;
}
