// Ticks and other icons that have no words: drawn by a style rule, an icon font or a nameless picture.
import { iconName, pictureName, picturesIn } from '../a11y/appearance.js';
import { CONTROLS, listensForPress } from '../a11y/controls.js';
import { generatedText } from '../a11y/generated-content.js';
import { nameOf } from '../a11y/name.js';
import { channelsOf, isGrey, nameOfColour } from '../dom/colours.js';
import { styleInfo } from '../dom/style-cache.js';
import { tidy } from '../dom/text.js';
import { NESTED_LIST, PARTS_READ, PASSING, isEngaged, ownVariantOf, variantOf } from './variants.js';

/** Any other icon on a link or a button only pictures its words. */
export const STATE_ICON = /^icon (\W+$|.*(check|tick|star|lock))/;
const TICK = /^icon ([✓✔☑]$|.*\b(check|tick))/;
const [SMALLEST_PX, LARGEST_PX] = [4, 32];
/** Too short for a hidden message. */
const LONGEST_NAME = 20;
const PUNCTUATION = /^[\s.,:;·•|/\\()[\]"'“”‘’«»‹›<>–—-]*$/;

/** @type {WeakMap<Element, { whole: string, ticks: string[] }>} */
const ticksAtRest = new WeakMap();

/** @param {CSSStyleDeclaration} style */
function isDrawn({ display, visibility, opacity, transform, scale, animationIterationCount }) {
  const isShrunk = scale === '0' || transform.startsWith('matrix(0, 0, 0, 0');
  // A spinner is no state.
  const spins = animationIterationCount === 'infinite';
  return display !== 'none' && visibility === 'visible' && Number(opacity) > 0.1 && !isShrunk && !spins;
}

/** @param {number[]} sides */
function isIconSized(...sides) {
  return sides.every((side) => side >= SMALLEST_PX && side <= LARGEST_PX);
}

/** Empty for a grey. @param {string} colour */
function hueName(colour) {
  return isGrey(channelsOf(colour)) ? '' : nameOfColour(channelsOf(colour));
}

/** What a box with no text shows: null if nothing, and empty if there is no word for it.
 * @param {CSSStyleDeclaration} style */
function figureIn(style) {
  const borders = ['top', 'right', 'bottom', 'left'].filter(
    (side) => parseFloat(style.getPropertyValue(`border-${side}-width`)) > 0,
  );
  const isTurned = style.transform !== 'none' || style.rotate !== 'none';
  // Two sides of a square, turned, are an arrow.
  if (borders.length === 2 && isTurned) return style.width === style.height ? null : '✓';
  if (picturesIn(style).length) return pictureName(style);
  return (channelsOf(style.backgroundColor)[3] > 0.5 && hueName(style.backgroundColor)) || null;
}

/** @param {Element} element @param {'before' | 'after'} side */
function generatedIcon(element, side) {
  const style = getComputedStyle(element, `::${side}`);
  const { content } = style;
  if (content === 'none' || content === 'normal') return undefined;
  if (!isDrawn(style)) return null;
  if (content.startsWith('url(')) return pictureName(style);
  if (/^" ?"$/.test(content))
    return isIconSized(...[style.width, style.height].map((side) => parseFloat(side) + 1)) ? figureIn(style) : null;
  if (channelsOf(style.color)[3] < 0.1 || parseFloat(style.fontSize) < SMALLEST_PX) return null;
  if (/\p{Co}/u.test(content)) return iconName(element) || hueName(style.color);
  const text = generatedText(element)[side];
  return PUNCTUATION.test(text) ? null : text;
}

/** @param {Element} element @param {StyleInfo} info */
function ownIcon(element, info) {
  const isPicture = info.tag === 'svg' || info.tag === 'img';
  if (!isPicture && (element.firstElementChild || element.textContent.trim())) return null;
  const figure = isPicture ? hueName(info.tag === 'svg' ? info.style.fill : 'black') : figureIn(info.style);
  if (figure === null || (isPicture && nameOf(element))) return null;
  const { width, height } = element.getBoundingClientRect();
  const isCellPicture = info.tag === 'td' && info.style.backgroundImage !== 'none';
  if (!isIconSized(width, height) && !isCellPicture) return null;
  return (
    pictureName(info.style) || iconName(element) || figure || (info.tag === 'svg' ? hueName(info.style.stroke) : '')
  );
}

/** The cues for the icons that the element itself draws. @param {Element} element @param {StyleInfo} info */
function iconsOf(element, info) {
  const generated =
    info.hasPseudoElements === false ? [] : [generatedIcon(element, 'before'), generatedIcon(element, 'after')];
  info.hasPseudoElements = generated.some((name) => name !== undefined);
  const names = [...generated, ownIcon(element, info)].filter((name) => typeof name === 'string');
  return names.map((name) => tidy(`icon ${tidy(name.replace(/[()[\]",|]/g, ' ')).slice(0, LONGEST_NAME)}`));
}

/** The cues for the icons in an element, but for those of its controls and its cells, which have their own.
 * Of a link or a button with words, a tick counts too.
 * @param {Element} root @param {Element[]} faces The controls that count as the element itself. */
export function iconsIn(root, faces = [root]) {
  /** @type {Set<string>} */
  const icons = new Set();
  let room = PARTS_READ;
  const read = (/** @type {Element} */ part, isInControl = false) => {
    const info = styleInfo(part);
    const hasWords = () => part.textContent.trim() !== '';
    const isWordedControl = !faces.includes(part) && part.matches('a[href], button') && hasWords();
    const isControl =
      !isWordedControl && (part.matches(CONTROLS) || (listensForPress(part, info.isBare) && !hasWords()));
    const onlyTicks = isInControl || isWordedControl;
    const isApart = isControl || NESTED_LIST.test(info.tag) || isBlankCell(part, info);
    if (!faces.includes(part) && (isApart || (!part.firstChild && PASSING.test(info.classes)))) return;
    if (!info.isVisible || (part !== root && !isDrawn(info.style))) return;
    for (const icon of iconsOf(part, info)) if (!onlyTicks || TICK.test(icon)) icons.add(icon);
    if (info.tag === 'svg') return;
    for (let inner = part.firstElementChild; inner && room-- > 0; inner = inner.nextElementSibling)
      read(inner, onlyTicks);
  };
  read(root);
  return [...icons];
}

/** The cue for the tick in a box that has no words. Under the pointer, it stays as it was until its markup changes.
 * @param {Element} box @param {string} name What the box is called, which may say the same. */
export function ticksIn(box, name) {
  const [{ whole }, last] = [variantOf(box), ticksAtRest.get(box)];
  if (last?.whole === whole && isEngaged(box)) return last.ticks;
  const ticks = iconsIn(box).filter((icon) => STATE_ICON.test(icon) && !name.includes(icon.slice('icon '.length)));
  ticksAtRest.set(box, { whole, ticks });
  return ticks;
}

/** @param {Element} element @param {StyleInfo} info */
export function isBlankCell(element, { tag, isBare }) {
  const isCell = tag === 'td' || (!isBare && /^(grid)?cell$/.test(element.getAttribute('role') ?? ''));
  return isCell && !element.textContent.trim();
}

/** The cues for what a cell with no text shows. @param {Element} cell */
export function iconsInCell(cell) {
  const info = styleInfo(cell);
  if (!cell.firstElementChild && info.isBlank) return [];
  const icons = iconsIn(cell);
  if (!cell.firstElementChild) info.isBlank = !icons.length && !info.hasPseudoElements;
  const row = cell.parentElement;
  if (!icons.length || !row || !isEngaged(row)) return icons;
  // The same cell of the next row shows what this one does without the pointer.
  const next = row.nextElementSibling ?? row.previousElementSibling;
  const twin = next?.children[[...row.children].indexOf(cell)];
  const isAlike =
    next && twin && ownVariantOf(next) === variantOf(row).face && variantOf(twin).whole === variantOf(cell).whole;
  return isAlike && !iconsIn(twin).length ? [] : icons;
}
