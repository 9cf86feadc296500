// The texts around an element that say what it belongs to: its heading, and its row, card or dialog.
import { isNotice } from '../a11y/notices.js';
import { isTextField } from '../a11y/states.js';
import { EDITOR_CLASS } from '../a11y/widgets.js';
import { liveRoots } from '../dom/roots.js';
import { isSecret } from '../dom/secret-fields.js';
import { cachedStyleInfo } from '../dom/style-cache.js';
import { clip, tidy } from '../dom/text.js';
import { childrenOf, classesOf, parentOf } from '../dom/tree.js';
import { isRendered } from '../dom/visibility.js';
import { textCache } from '../snapshot/walk-cache.js';
import { isTrackingMutations, keepsChanging } from '../watch/mutations.js';
import { VALUE_SIGN, isValue } from './identity.js';
import { differOnlyInCounts, stableText } from './text-changes.js';
/** @import { Setting } from './identity.js' */

/** @typedef {{ text: string, node: Node }} Part */

const { ELEMENT_NODE, TEXT_NODE } = Node;
const MOST_PARTS = 16;
const DEEPEST_PART = 40;
const LONGEST_PART = 200;
const SIBLINGS_READ = 6;
const RECORDS =
  'tr, li, article, dialog, [role=row], [role=listitem], [role=article], [role=dialog], [role=alertdialog]';
const RECORD_CLASS = /(?:^|[\s_-])(?:card|item|entry|record|tile)(?:$|\s)/i;
export const HEADINGS = 'h1, h2, h3, h4, h5, h6, legend, caption, [role=heading]';
const HEADING_TAG = /^(h[1-6]|legend|caption)$/;
const EMPHASIS = /^(b|strong|em|i|code|mark|q)$/;
const UNMARKING_TAGS = new Set(['button', 'script', 'select', 'style', 'textarea', 'time']);
const UNMARKING = '[role=button], [role=tooltip], [role=menu], [role=timer], [hidden]';
/** @type {WeakMap<Element, string>} */
const valuesUnderEdit = new WeakMap();

/** While a field is being filled, its row is still known by the value that it had. @param {Element} field */
export function rememberValue(field) {
  if (field instanceof HTMLInputElement && !valuesUnderEdit.has(field)) valuesUnderEdit.set(field, field.value);
}

/** @param {Element} field */
export function forgetValue(field) {
  valuesUnderEdit.delete(field);
}

/** Reads the texts around elements, and caches them. It is valid only until the page changes. */
export class Surroundings {
  /** @type {Map<Node, Part[]>} */
  #parts = new Map();
  /** @type {Map<Element, Element | null>} */
  #headingsBefore = new Map();
  /** @type {Map<Element, string>} */
  #headingsOver = new Map();
  /** In a document with no shadow root, a text changes only by a mutation. */
  #remembers = isTrackingMutations() && liveRoots().length === 1;

  /** The first texts and values in a node. @param {Node} node */
  partsIn(node) {
    let parts = this.#parts.get(node) ?? (this.#remembers ? textCache.get(node) : undefined);
    if (!parts) {
      parts = [];
      collectParts(node, parts, 0);
      this.#parts.set(node, parts);
      const lasts = this.#remembers && node instanceof Element && !parts.some(({ text }) => isValue(text));
      if (lasts) textCache.set(node, parts);
    }
    return parts;
  }

  /** The same as one text. @param {Node} node */
  wordsIn(node) {
    return Array.from(this.partsIn(node), ({ text }) => text).join(' ');
  }

  /** The texts and values of an element's setting, without its own name. @param {Element} element
   * @param {Setting} setting */
  partsAround(element, { kind, reach }) {
    const box = ancestorOf(element, reach);
    if (!box) return [];
    if (kind === 'beside')
      return [...this.#partsBefore(element), ...(element instanceof HTMLInputElement ? this.partsIn(element) : [])];
    const parts = this.partsIn(box);
    return box === element ? parts : parts.filter((part) => isValue(part.text) || !element.contains(part.node));
  }

  /** @param {Element} element */
  #partsBefore(element) {
    let before = element.previousSibling;
    for (let read = 0; before && read < SIBLINGS_READ; read++, before = before.previousSibling) {
      if (this.partsIn(before).length) return this.partsIn(before);
    }
    return [];
  }

  /** The number that a row begins with, if its list is numbered from the top. @param {Element | null} row */
  ordinalOf(row) {
    const numberIn = (/** @type {Element | null | undefined} */ one) =>
      Number(one && /^#?(\d+)[.)]?$/.exec(this.partsIn(one)[0]?.text ?? '')?.[1]);
    const number = row ? numberIn(row) : NaN;
    if (!row || !number) return null;
    const top = row.parentElement?.firstElementChild;
    const startsAtOne = numberIn(top) === 1 || numberIn(top?.nextElementSibling) === 1;
    const isInStep =
      number === 1 ? numberIn(row.nextElementSibling) === 2 : numberIn(row.previousElementSibling) === number - 1;
    return startsAtOne && isInStep ? this.partsIn(row)[0].text : null;
  }

  /** The words of the nearest heading before the element or before one of its ancestors. @param {Element} element */
  headingOver(element) {
    const passed = [];
    let words;
    for (let at = /** @type {Element | null} */ (element); at && words === undefined; at = parentOf(at)) {
      words = this.#headingsOver.get(at);
      if (words !== undefined) break;
      passed.push(at);
      // Rows have no headings between them, and there may be thousands.
      const heading = /^(tr|li)$/.test(at.localName) ? null : this.#headingBefore(at);
      if (heading) words = this.wordsIn(heading);
    }
    for (const at of passed) this.#headingsOver.set(at, words ?? '');
    return words ?? '';
  }

  /** @param {Element} element */
  #headingBefore(element) {
    const passed = [];
    let heading = this.#headingsBefore.get(element);
    for (let at = element; heading === undefined;) {
      passed.push(at);
      const before = at.previousElementSibling;
      heading = before && (headingIn(before) ?? this.#headingsBefore.get(before));
      at = before ?? at;
    }
    for (const sibling of passed) this.#headingsBefore.set(sibling, heading);
    return heading;
  }

  /** Whether the element's surroundings are exactly the identity's. @param {Element} element
   * @param {Identity} identity */
  surrounds(element, identity) {
    return this.headingOver(element) === identity.heading && !this.marksLost(element, identity).length;
  }

  /** @param {Element} element @param {Identity} identity */
  marksLost(element, { marks, setting }) {
    const parts = marks.length ? this.partsAround(element, setting) : [];
    return marks.filter((mark) => !parts.some((part) => part.text === mark));
  }

  /**
   * Whether they are the identity's but for clocks, counters and the row's number, where no twin could be meant.
   * @param {Element} element @param {Identity} identity
   * @param {(mark: string) => boolean} [isExcused] Which other marks may go, if an anchor holds.
   */
  nearlySurrounds(element, identity, isExcused) {
    const { heading, setting, anchors, ordinal, twins } = identity;
    if (twins === 'alike') return this.surrounds(element, identity);
    const lost = this.marksLost(element, identity);
    const isAnchored = twins === 'none' || anchors.some((anchor) => !lost.includes(anchor));
    const isKept = isAnchored ? differOnlyInCounts : haveSameStableText;
    if (!isKept(this.headingOver(element), heading)) return false;

    const parts = this.partsAround(element, setting);
    const mayCount = (/** @type {Part} */ part) => setting.kind === 'pane' || isTicking(part.node);
    const hasMovedOn = (/** @type {string} */ mark) =>
      parts.some((part) => (mayCount(part) ? isKept : haveSameStableText)(part.text, mark));
    const isRenumbered = (/** @type {string} */ mark) =>
      mark === ordinal && this.ordinalOf(ancestorOf(element, setting.reach)) !== null;
    return lost.every((mark) => hasMovedOn(mark) || (isAnchored && (isRenumbered(mark) || isExcused?.(mark))));
  }
}

/** @param {Node} node @param {Part[]} parts @param {number} depth */
function collectParts(node, parts, depth) {
  const info = cachedStyleInfo(node);
  const kind = info ? ELEMENT_NODE : node.nodeType;
  if (kind === TEXT_NODE) addText(/** @type {Text} */ (node), parts);
  if (kind !== ELEMENT_NODE) return;
  const element = /** @type {Element} */ (node);
  const tag = info?.tag ?? element.localName;
  if (tag === 'input' && element instanceof HTMLInputElement) addValues(element, parts);
  else if (tag === 'img' && element.getAttribute('alt'))
    parts.push({ text: tidy(element.getAttribute('alt') ?? ''), node });
  else if (depth < DEEPEST_PART && !UNMARKING_TAGS.has(tag) && (info?.isBare || !element.matches(UNMARKING))) {
    if (depth && (info?.hasAttributes ?? element.hasAttributes()) && isNotice(element, info)) return;
    // The text in a code editor is its value, and says nothing of what is around it.
    if (EDITOR_CLASS.test(info?.classes ?? classesOf(element))) return;
    for (const child of childrenOf(element, info)) {
      if (parts.length >= MOST_PARTS) break;
      collectParts(child, parts, depth + 1);
    }
  }
}

/** `Order <b>12</b>` is one text. @param {Text} node @param {Part[]} parts */
function addText(node, parts) {
  const raw = node.data.slice(0, LONGEST_PART * 10);
  if (!/[\p{L}\p{N}]/u.test(raw)) return;
  const text = clip(tidy(raw), LONGEST_PART);
  const last = parts.at(-1);
  if (last?.node.nodeType === TEXT_NODE && goesOn(last.node, node, text)) last.text += ` ${text}`;
  else parts.push({ text, node });
}

/** @param {Node} before @param {Text} node @param {string} text */
function goesOn(before, node, text) {
  const parent = node.parentElement;
  const mayJoin = /^#?\d/.test(text) || EMPHASIS.test(parent?.localName ?? '');
  return (mayJoin && parent?.parentNode === before.parentNode) || before === node.previousSibling;
}

/** @param {HTMLInputElement} field @param {Part[]} parts */
function addValues(field, parts) {
  if (!isTextField(field) || isSecret(field)) return;
  for (const value of new Set([field.value, valuesUnderEdit.get(field) ?? field.value])) {
    parts.push({ text: VALUE_SIGN + clip(tidy(value), LONGEST_PART), node: field });
  }
}

/** The element if it is a heading, or the heading that it is a header for. @param {Element} element */
function headingIn(element) {
  const info = cachedStyleInfo(element);
  const tag = info?.tag ?? element.localName;
  const isHeading = HEADING_TAG.test(tag) || (!info?.isBare && element.getAttribute('role') === 'heading');
  const isHeader = tag === 'header' || tag === 'hgroup' || (tag === 'div' && /head|title/i.test(classesOf(element)));
  if (!isHeading && !isHeader) return null;
  const heading = isHeading ? element : element.querySelector(HEADINGS);
  return heading && isRendered(heading) && !isNotice(element) ? heading : null;
}

/** @param {string} one @param {string} other */
function haveSameStableText(one, other) {
  return stableText(one) === stableText(other);
}

/** @param {Node} node */
function isTicking(node) {
  const places = [node, node.parentNode, node.nextSibling, node.nextSibling?.firstChild];
  return places.some((place) => place && keepsChanging(place));
}

/** @param {Element} element */
export function isRecord(element) {
  return element.matches(RECORDS) || RECORD_CLASS.test(classesOf(element));
}

/** @param {Element} element @param {number} reach */
export function ancestorOf(element, reach) {
  /** @type {Element | null} */
  let ancestor = reach < 0 ? null : element;
  for (let level = 0; ancestor && level < reach; level++) ancestor = parentOf(ancestor);
  return ancestor;
}
