// What a person could see in an element, with its structure. The engine makes Markdown, rows and links of it.
import { nameOf } from '../a11y/name.js';
import { roleOf } from '../a11y/role.js';
import { checkedOf, valueOf } from '../a11y/states.js';
import { iconsInCell, isBlankCell } from '../cues/icons.js';
import { cuesAmong } from '../cues/peers.js';
import { fallbackOf } from '../dom/canvas-apps.js';
import { framesIn } from '../dom/frames.js';
import { boxOf, isClipped, isFaded, isIllegible } from '../dom/hidden-text.js';
import { adoptRoot, considerAsHost } from '../dom/roots.js';
import { isSecret, textSecurityOf } from '../dom/secret-fields.js';
import { styleInfo, withStyleCache } from '../dom/style-cache.js';
import { digitSeparator } from '../dom/superscripts.js';
import { tidy } from '../dom/text.js';
import { childrenOf, classesOf, lineage, shadowOf } from '../dom/tree.js';
import { isCollapsed, isOffscreen } from '../dom/visibility.js';
import { generatedWords } from './generated-words.js';
/** @import { FadeIns } from './fade-ins.js' */
/** @import { RowWindow } from './long-tables.js' */

/** @typedef {string | number | ReturnType<typeof startToken> | null} Token
 * A text, a count of rows that were not read, the start of an element, or its end. */

const ROWS_COMPARED = 400;
const NEVER_DRAWN = /^(defs|symbol)$/;
const FALLBACK_INSIDE = /^(audio|canvas|iframe|object|select|textarea|video)$/;
/** Control characters, and those that take no room, which could hide words from a person but not from a model. */
const UNSEEN_CHARACTERS = /[[\p{Cc}\xad\u200b\u202a-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}]--\s]/gv;

/** Empty if the element does not show. @param {Element} root @param {number} room For characters of text.
 * @param {{ fadeIns?: FadeIns, rows?: RowWindow }} aids */
export function outlineOf(root, room = Infinity, { fadeIns, rows } = {}) {
  /** @type {Token[]} */
  const tokens = [];
  const addText = (/** @type {string} */ text, keepsLines = false) => {
    const spaced = text.replace(UNSEEN_CHARACTERS, '').replace(keepsLines ? /[^\S\n\t]/g : /\s+/g, ' ');
    tokens.push(spaced.toWellFormed());
    room -= spaced.trim().length;
    rows?.spend(spaced.trim().length);
  };

  /** Puts them in its first text: a text of their own would make another field of a record.
   * @param {string[]} cues @param {number} from The token at which their element begins. */
  function addCues(cues, from) {
    const own = tokens.slice(from).map((token) => (typeof token === 'string' ? token : ''));
    let at = own.findIndex((text) => /[\p{L}\p{N}]/u.test(text));
    if (at < 0) return;
    while (own[at + 1]?.trim()) at++;
    const words = own[at].trimEnd();
    tokens[from + at] = `${words} (${cues.join(', ')})${own[at].slice(words.length)}`;
  }

  /** @param {Element} element @param {boolean} isFallback Whether it is in a canvas, and so has no box. */
  function visit(element, isFallback = false) {
    const style = getComputedStyle(element);
    if (isFallback ? style.display === 'none' : !hasBox(element, style)) return;
    if (element.localName === 'br') return addText('\n', true);
    const shows = style.visibility === 'visible';
    // What is concealed still has its place, as a cell does in its row.
    const isOpen = !isConcealed(element, fadeIns?.shown.has(element));
    if (!isOpen || !shows) fadeIns?.consider(element);
    // The engine would mark a superscript a second time.
    const isJoined = element.localName === 'sup' && element.firstChild && digitSeparator(element.firstChild);
    const role = isJoined ? 'generic' : roleOf(element);
    const gap = style.display.startsWith('inline-') ? ' ' : '';
    if (gap) tokens.push(gap);
    const from = tokens.push(startToken(element, role, style, shows && isOpen));
    const value = shows && isOpen && fieldText(element);
    if (value) addText(value, true);
    if (isOpen && !FALLBACK_INSIDE.test(element.localName)) visitChildren(element, style, isFallback);
    if (isOpen && element instanceof HTMLCanvasElement) for (const part of fallbackOf(element)) visit(part, true);
    const icons = shows && isOpen && isBlankCell(element, styleInfo(element)) ? iconsInCell(element) : [];
    if (icons.length) addText(`(${icons.join(', ')})`);
    if (role !== 'generic' && role !== 'deletion' && styleInfo(element).isStruck) addCues(['struck'], from);
    tokens.push(null);
    if (gap) tokens.push(gap);
  }

  /** @param {Element} element @param {CSSStyleDeclaration} style @param {boolean} isFallback */
  function visitChildren(element, style, isFallback) {
    const isClosed = element instanceof HTMLDetailsElement && !element.open;
    const isMasked = style.getPropertyValue('-webkit-text-security') !== 'none';
    const showsText = !isClosed && !isMasked && style.visibility === 'visible';
    const addGenerated = (/** @type {'before' | 'after'} */ side) => {
      const words = showsText && generatedWords(element, side);
      if (words) addText(words);
    };
    lookForRoot(element);
    addGenerated('before');
    const children = childrenOf(element);
    const parts = rows?.select(element, children) ?? children;
    const isPlain = style.whiteSpaceCollapse === 'collapse';
    // The rows of a long table are compared only with their neighbours, so that a part of it costs only that part.
    let peers = parts === children ? children : [];
    let cues = isPlain ? cuesAmong(element, peers) : null;
    for (const child of parts) {
      if (room <= 0) return;
      if (typeof child === 'number') tokens.push(child);
      else if (child instanceof Element) {
        if (isPlain && parts !== children && !peers.includes(child)) {
          const at = children.indexOf(child);
          peers = children.slice(Math.max(0, Math.min(at, children.length - ROWS_COMPARED)), at + ROWS_COMPARED);
          cues = cuesAmong(element, peers);
        }
        const [own, from] = [cues?.get(child), tokens.length];
        visit(child, isFallback);
        if (own && !mayBeHeader(child, cues?.size)) addCues(own, from);
      } else if (child instanceof Text && showsText && !isIllegible(child, element, styleInfo(element)))
        addText(digitSeparator(child) + child.data, style.whiteSpaceCollapse !== 'collapse');
    }
    addGenerated('after');
  }

  withStyleCache(() => {
    const around = [...lineage(root)].slice(1).reverse();
    if (!around.some((outer) => styleInfo(outer).display === 'none' || isConcealed(outer))) visit(root);
  });
  return tokens;
}

/** @param {Element} element */
function lookForRoot(element) {
  const shadow = shadowOf(element);
  if (shadow) adoptRoot(shadow);
  else if (!element.firstChild || element.localName.includes('-')) considerAsHost(element);
}

/** A first row that alone is styled otherwise may name the columns, and a cue would become part of a name.
 * @param {Element} row @param {number | undefined} styled How many of the rows have cues. */
function mayBeHeader(row, styled) {
  if (row.querySelector(':scope > th + th, [role=columnheader]')) return true;
  if (styled !== 1 || row.previousElementSibling || row.childElementCount < 2 || row.localName === 'li') return false;
  return !row.closest('table')?.querySelector('th') && !/\d/.test(row.textContent) && !row.querySelector('a, input');
}

/** @param {Element} element @param {CSSStyleDeclaration} style */
function hasBox(element, style) {
  if (style.display !== 'contents') return element.checkVisibility() && !NEVER_DRAWN.test(element.localName);
  return !element.parentElement?.matches('details:not([open])');
}

/** Faded out, clipped to nothing, folded shut or parked off the page. @param {Element} element */
function isConcealed(element, fadesIn = false) {
  const info = styleInfo(element);
  const box = boxOf(info);
  if ((!fadesIn && isFaded(element, info)) || isClipped(element, info) || box.skipsContent) return true;
  if (box.isMoved && isOffscreen(element, box.position)) return true;
  return info.isBlock && box.overflowY !== 'visible' && isCollapsed(element, box);
}

/** What a field has in the place of text. @param {Element} element */
function fieldText(element) {
  if (!element.matches('input, select, textarea')) return '';
  const checked = checkedOf(element);
  if (checked !== null) return checked === true ? '☑' : '☐';
  const value = valueOf(element) ?? element.getAttribute('value');
  const isMasked = isSecret(element) || textSecurityOf(element) !== 'none';
  return value && isMasked ? '(hidden)' : value;
}

/** JSON leaves out what is undefined.
 * @param {Element} element @param {string} role @param {CSSStyleDeclaration} style @param {boolean} shows */
function startToken(element, role, style, shows) {
  const number = (/** @type {string} */ name) => {
    const given = parseInt(element.getAttribute(name) ?? element.getAttribute(`aria-${name}`) ?? '');
    return given >= 0 ? Math.min(given, 1e9) : undefined;
  };
  return {
    tag: element.localName,
    role: style.textDecorationLine === 'line-through' && role === 'generic' ? 'deletion' : role,
    block: !/^(inline|contents|ruby|math)/.test(style.display) || undefined,
    bold: Number(style.fontWeight) >= 600 || undefined,
    partial: drawsOnlyPart(element, style) || undefined,
    abreast: standsAbreast(element, style) || undefined,
    tracks: style.display === 'grid' ? style.gridTemplateColumns.match(/[\d.]+px/g)?.length : undefined,
    ...(element.hasAttributes() && {
      class: tidy(classesOf(element) || (element.getAttribute('id') ?? '')),
      id: tidy(`${element.getAttribute('id') ?? ''} ${element.getAttribute('itemprop') ?? ''}`) || undefined,
      colspan: number('colspan'),
      rowspan: number('rowspan'),
      level: number('level'),
      start: number('start'),
    }),
    ...(shows && meaningOf(element, role)),
  };
}

/** Whether it is a block that stands beside its siblings. @param {Element} element @param {CSSStyleDeclaration} style */
function standsAbreast(element, style) {
  const { display, outer } = styleInfo(element);
  if (display === 'inline' || display.startsWith('table-')) return false;
  return outer?.display.endsWith('flex') ? outer.style.flexDirection.startsWith('row') : style.float !== 'none';
}

/** Whether it is a virtual list: it has more rows than it draws, or most of what it scrolls through is empty.
 * @param {Element} element @param {CSSStyleDeclaration} style */
function drawsOnlyPart(element, style) {
  const rows = Number(element.getAttribute('aria-rowcount'));
  if (rows > 0 && rows > element.querySelectorAll('tr, [role=row]').length + 1) return true;
  if (!/auto|scroll/.test(style.overflowY) || element.scrollHeight < 3 * element.clientHeight) return false;
  const [range, walker] = [new Range(), document.createTreeWalker(element, NodeFilter.SHOW_TEXT)];
  let [top, bottom] = [Infinity, -Infinity];
  while (walker.nextNode() && !(bottom - top > element.scrollHeight / 2)) {
    range.selectNode(walker.currentNode);
    const box = range.getBoundingClientRect();
    if (box.height) [top, bottom] = [Math.min(top, box.top), Math.max(bottom, box.bottom)];
  }
  return bottom - top > element.clientHeight / 2 && bottom - top <= element.scrollHeight / 2;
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

/** The absolute URL, unless it is a script or inline data. @param {string | undefined} address */
function addressOf(address) {
  const url = address === undefined ? null : URL.parse(address, document.baseURI);
  return url && !/^(javascript|data|blob):/.test(url.protocol) ? url.href : undefined;
}
