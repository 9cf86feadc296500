// What a person could see in an element, with its structure. The engine makes Markdown, rows and links of it.
import { childrenOf, classesOf, isSecret, lineage, tidy } from './dom.js';
import { checkedOf, valueOf } from './fields.js';
import { isFoldedShut, isParkedAway } from './geometry.js';
import { nameOf } from './name.js';
import { framesIn } from './reading.js';
import { roleOf } from './role.js';

/** @typedef {string | Record<string, unknown> | null} Token A text, the start of an element, or its end. */

const NEVER_DRAWN = /^(defs|symbol)$/;
const FALLBACK_INSIDE = /^(audio|canvas|iframe|object|select|textarea|video)$/;
const CLEAR = /^rgba\(.*, 0\)$/;
/** Control characters, and those that take no room, which could hide words from a person but not from a model. */
const UNSEEN_CHARACTERS = /[[\p{Cc}\xad\u200b\u202a-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}]--\s]/gv;

/** Empty if the element does not show. @param {Element} root @param {number} room For characters of text. */
export function outlineOf(root, room = Infinity) {
  /** @type {Token[]} */
  const tokens = [];
  const addText = (/** @type {string} */ text, keepsLines = false) => {
    const spaced = text.replace(UNSEEN_CHARACTERS, '').replace(keepsLines ? /[^\S\n\t]/g : /\s+/g, ' ');
    tokens.push(spaced.toWellFormed());
    room -= spaced.trim().length;
  };

  /** @param {Element} element @param {string} behind The colour behind it, if that is known. */
  function visit(element, behind) {
    const style = getComputedStyle(element);
    if (!hasBox(element, style)) return;
    if (element.localName === 'br') return addText('\n', true);
    const shows = style.visibility === 'visible';
    // What is concealed still has its place, as a cell does in its row.
    const isOpen = !isConcealed(element, style);
    const role = roleOf(element);
    const gap = style.display.startsWith('inline-') ? ' ' : '';
    if (gap) tokens.push(gap);
    tokens.push({ ...shapeOf(element, role, style), ...(shows && isOpen && meaningOf(element, role)) });
    const value = shows && isOpen && shownValue(element);
    if (value) addText(value, true);
    if (isOpen && !FALLBACK_INSIDE.test(element.localName)) visitChildren(element, style, backdrop(style, behind));
    tokens.push(null);
    if (gap) tokens.push(gap);
  }

  /** @param {Element} element @param {CSSStyleDeclaration} style @param {string} behind */
  function visitChildren(element, style, behind) {
    const isShut = element instanceof HTMLDetailsElement && !element.open;
    let showsText;
    for (const child of childrenOf(element)) {
      if (room <= 0) return;
      if (child instanceof Element) visit(child, behind);
      else if (child instanceof Text && (showsText ??= !isShut && isLegible(style, behind)))
        addText(child.data, style.whiteSpaceCollapse !== 'collapse');
    }
  }

  const around = [...lineage(root)].slice(1).map((outer) => ({ outer, style: getComputedStyle(outer) }));
  if (around.some(({ outer, style }) => style.display === 'none' || isConcealed(outer, style))) return tokens;
  const isOnWhite = window === top && !getComputedStyle(document.documentElement).colorScheme.includes('dark');
  const canvas = isOnWhite ? 'rgb(255, 255, 255)' : '';
  const behindRoot = around.reduceRight((behind, { style }) => backdrop(style, behind), canvas);
  visit(root, behindRoot);
  return tokens;
}

/** @param {Element} element @param {CSSStyleDeclaration} style */
function hasBox(element, style) {
  if (style.display !== 'contents') return element.checkVisibility() && !NEVER_DRAWN.test(element.localName);
  return !element.parentElement?.matches('details:not([open])');
}

/** Faded out, clipped to nothing, folded shut or parked off the page.
 * @param {Element} element @param {CSSStyleDeclaration} style */
function isConcealed(element, style) {
  if (style.display === 'contents') return false;
  if (Number(style.opacity) < 0.05 || style.contentVisibility === 'hidden') return true;
  if (/^inset\((50|100)%/.test(style.clipPath) || /^matrix\(0, 0, 0, 0/.test(style.transform)) return true;
  if (/absolute|fixed/.test(style.position) && /^rect\(([01]px,? ?){4}\)/.test(style.clip)) return true;
  if (isParkedAway(element, style.position)) return true;
  if (style.overflowY === 'visible' || style.display === 'inline') return false;
  return isFoldedShut(element, style) || (element.clientWidth === 1 && element.clientHeight === 1);
}

/** A picture, or anything at all under a positioned box, makes the colour unknown.
 * @param {CSSStyleDeclaration} style @param {string} behind */
function backdrop({ backgroundImage, backgroundColor, position }, behind) {
  if (backgroundImage !== 'none') return 'picture';
  if (!CLEAR.test(backgroundColor)) return backgroundColor;
  return position === 'static' || behind === 'picture' ? behind : '';
}

/** Clear letters over a picture may be filled with it. @param {CSSStyleDeclaration} style @param {string} behind */
function isLegible(style, behind) {
  const ink = style.webkitTextFillColor;
  const isInkless = CLEAR.test(ink) ? behind !== 'picture' : ink === behind;
  return (
    style.visibility === 'visible' &&
    !(isInkless && style.textShadow === 'none') &&
    parseFloat(style.fontSize) >= 2 &&
    !(parseFloat(style.textIndent) <= -999) &&
    style.getPropertyValue('-webkit-text-security') === 'none'
  );
}

/** What a field has in the place of text. @param {Element} element */
function shownValue(element) {
  if (!element.matches('input, select, textarea')) return '';
  const checked = checkedOf(element);
  if (checked !== null) return checked === true ? '☑' : '☐';
  const value = valueOf(element) ?? element.getAttribute('value');
  const isMasked = isSecret(element) || getComputedStyle(element).getPropertyValue('-webkit-text-security') !== 'none';
  return value && isMasked ? '(hidden)' : value;
}

/** JSON leaves out what is undefined. @param {Element} element @param {string} role @param {CSSStyleDeclaration} style */
function shapeOf(element, role, style) {
  const number = (/** @type {string} */ name) => {
    const given = parseInt(element.getAttribute(name) ?? element.getAttribute(`aria-${name}`) ?? '');
    return given >= 0 ? Math.min(given, 1e9) : undefined;
  };
  return {
    tag: element.localName,
    role: style.textDecorationLine === 'line-through' && role === 'generic' ? 'deletion' : role,
    block: !/^(inline|contents|ruby|math)/.test(style.display) || undefined,
    bold: Number(style.fontWeight) >= 600 || undefined,
    tracks: style.display === 'grid' ? style.gridTemplateColumns.match(/[\d.]+px/g)?.length : undefined,
    ...(element.hasAttributes() && {
      class: tidy(classesOf(element) || (element.getAttribute('id') ?? '')),
      colspan: number('colspan'),
      rowspan: number('rowspan'),
      level: number('level'),
      start: number('start'),
    }),
  };
}

/** @param {Element} element @param {string} role */
function meaningOf(element, role) {
  const label = () => tidy(nameOf(element).replace(UNSEEN_CHARACTERS, ''));
  if (/^i?frame$/.test(element.localName))
    return element.clientWidth > 1 && element.clientHeight > 1 && { frame: framesIn(element)[0] ?? '' };
  if (role === 'image') {
    const isSpeck = element.getBoundingClientRect().width <= 1;
    return !isSpeck && { label: label(), url: addressOf(/** @type {HTMLImageElement} */ (element).currentSrc) };
  }
  const href = element.localName === 'a' ? element.getAttribute('href') : null;
  if (href === null) return false;
  const local = /^#(?![/!])/.test(href) || undefined;
  return { url: addressOf(href), local, label: element.textContent?.trim() ? undefined : label() };
}

/** Absolute, unless it leads nowhere that could be named. @param {string | undefined} address */
function addressOf(address) {
  const url = address === undefined ? null : URL.parse(address, document.baseURI);
  return url && !/^(javascript|data|blob):/.test(url.protocol) ? url.href : undefined;
}
