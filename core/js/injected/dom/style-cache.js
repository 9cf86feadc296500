// Computed styles. Reading them is most of a walk's cost, so elements that no rule can tell apart share one reading.
import { readRules } from './style-rules.js';
import { classesOf, parentOf, shadowOf } from './tree.js';
/** @import { Channels } from './colours.js' */
/** @import { Box, Concealment } from './hidden-text.js' */
/** @import { Rules } from './style-rules.js' */

/** For fewer elements, reading the style sheets costs more than it saves. */
const ELEMENTS_BEFORE_SHARING = 200;
/** The browser's own rules do not ask what these hold. */
const ANY_VALUE = /^(id|href|src|alt|title|name|for|value|aria-.*|data-.*)$/;
/** The browser's own rules style these by their state or their place. */
const STATEFUL_TAGS = new Set(['details', 'dialog', 'legend', 'option', 'summary']);

/** The computed style of one element, or of several that are styled alike. Nothing in it depends on layout. */
export class StyleInfo {
  /** @type {Map<string, StyleInfo> | null} Those of its children, by their tag and attributes. */
  inner = null;
  // What other modules conclude from it, kept here so that it is shared too.
  /** @type {string | undefined} */
  role;
  /** @type {boolean | undefined} */
  generatesText;
  /** @type {boolean | undefined} */
  hasPseudoElements;
  /** @type {boolean | undefined} Whether it draws nothing if it holds nothing. */
  isBlank;
  /** @type {Concealment | undefined} */
  concealment;
  /** @type {Box | undefined} */
  box;
  /** @type {Channels | undefined} */
  background;
  /** @type {boolean | undefined} */
  isDark;
  /** @type {'draggable' | 'droppable' | '' | undefined} */
  dragPart;
  #element;
  /** @type {StyleInfo | null | undefined} */
  #outer;
  /** @type {boolean | undefined} */
  #isStruck;

  /** @param {Element} element @param {string} tag @param {string[]} attributes Their names.
   * @param {StyleInfo | undefined} outer @param {boolean} isUnderDocumentRules Whether no shadow root's rules reach it.
   * @param {string} [pseudo] The element's pseudo-element, if the style is to be that of one. */
  constructor(element, tag, attributes, outer, isUnderDocumentRules, pseudo) {
    this.#element = element;
    this.#outer = outer;
    this.isUnderDocumentRules = isUnderDocumentRules;
    this.tag = tag;
    /** A shadow host's styles are never shared. */
    this.shadow = isUnderDocumentRules ? null : shadowOf(element);
    this.hasAttributes = attributes.length > 0;
    /** Whether it has no attribute but a class, so that asking for any other is a waste. */
    this.isBare = !this.hasAttributes || (attributes.length === 1 && attributes[0] === 'class');
    this.classes = this.hasAttributes ? classesOf(element) : '';
    this.hasOwnStyle = attributes.includes('style');
    this.style = getComputedStyle(element, pseudo);
    this.display = this.style.display;
    this.isBlock = !/^(inline|contents|ruby)/.test(this.display);
    const isShown = this.display !== 'none';
    this.isVisible = isShown && this.style.visibility === 'visible';
    this.opacity = isShown ? Number(this.style.opacity || 1) : 1;
    this.cursor = isShown ? this.style.cursor : 'auto';
  }

  /** @returns {StyleInfo | null} */
  get outer() {
    if (this.#outer === undefined) {
      const parent = parentOf(this.#element);
      this.#outer = parent && styleInfo(parent);
    }
    return this.#outer;
  }

  get isStruck() {
    return (this.#isStruck ??= this.style.textDecorationLine.includes('line-through'));
  }
}

/** The styles of a page, valid only until it changes. */
class StyleCache {
  /** @type {Map<Node | null, StyleInfo>} */
  entries = new Map();
  /** @type {Rules | null | undefined} */
  #rules;

  get rules() {
    if (this.#rules === undefined) this.#rules = readRules();
    return this.#rules;
  }

  /** @param {Element} element */
  styleInfo(element) {
    let info = this.entries.get(element);
    if (!info) this.entries.set(element, (info = this.#find(element)));
    return info;
  }

  /** @param {Element} element */
  #find(element) {
    const [tag, attributes] = [element.localName, element.getAttributeNames()];
    const parent = this.entries.get(element.parentNode);
    const isUnderDocumentRules = parent
      ? parent.isUnderDocumentRules && !shadowOf(element)
      : element === document.documentElement;
    // A host's children are drawn in its slots, and inherit from those.
    if (!parent || !isUnderDocumentRules)
      return new StyleInfo(element, tag, attributes, undefined, isUnderDocumentRules);

    const kind = this.#mayShare(element, tag) && sharingKeyOf(element, tag, attributes);
    let info = kind && parent.inner?.get(kind);
    if (info) return info;
    info = new StyleInfo(element, tag, attributes, parent, true);
    if (kind) (parent.inner ??= new Map()).set(kind, info);
    return info;
  }

  /** @param {Element} element @param {string} tag */
  #mayShare(element, tag) {
    const rules = this.entries.size >= ELEMENTS_BEFORE_SHARING ? this.rules : this.#rules;
    return Boolean(rules) && !rules?.picks.has(element) && !STATEFUL_TAGS.has(tag);
  }
}

/** All that a plain rule, or one of the browser's own, can know of an element. Empty if it has a style of its own.
 * @param {Element} element @param {string} tag @param {string[]} attributes */
function sharingKeyOf(element, tag, attributes) {
  let kind = tag;
  for (const name of attributes) {
    if (name === 'style' || name === 'popover') return '';
    kind += name !== 'class' && ANY_VALUE.test(name) ? `\0${name}` : `\0${name}=${element.getAttribute(name)}`;
  }
  return kind;
}

/** @type {StyleCache | null} */
let cache = null;

/** Runs work that leaves the page as it is, and reads each style once for all of it. @template T @param {() => T} work */
export function withStyleCache(work) {
  if (cache) return work();
  cache = new StyleCache();
  try {
    return work();
  } finally {
    cache = null;
  }
}

export function rulesNow() {
  return (cache ?? new StyleCache()).rules;
}

/** Its styles, if they are in the current cache. @param {Node} node */
export function cachedStyleInfo(node) {
  return cache?.entries.get(node);
}

/** @param {Element} element @returns {StyleInfo} */
export function styleInfo(element) {
  return (cache ?? new StyleCache()).styleInfo(element);
}
