// Computed styles. Reading them is most of a walk's cost, so elements that no rule can tell apart share one reading.
import { classesOf, parentOf, shadowOf } from './dom.js';
import { readRules } from './rules.js';

/** A short pass is over before reading the style sheets would have paid. */
const LOOKS_BEFORE_SHARING = 200;
/** The browser's own rules do not ask what these hold. */
const ANY_VALUE = /^(id|href|src|alt|title|name|for|value|aria-.*|data-.*)$/;
/** The browser's own rules style these by their state or their place. */
const STATEFUL_TAGS = new Set(['details', 'dialog', 'legend', 'option', 'summary']);

/** The computed style of one element, or of several that are styled alike. Nothing in it depends on layout. */
export class Look {
  /** @type {Map<string, Look> | null} The looks of its children, by their tag and attributes. */
  inner = null;
  // What other modules conclude from it, kept here so that it is shared too.
  /** @type {string | undefined} */
  role;
  /** @type {boolean | undefined} */
  generatesText;
  /** @type {import('./concealment.js').Doubt | undefined} */
  doubt;
  /** @type {import('./concealment.js').Box | undefined} */
  box;
  /** @type {import('./colours.js').Channels | undefined} */
  background;
  /** @type {boolean | undefined} */
  isDark;
  /** @type {'draggable' | 'droppable' | '' | undefined} */
  dragPart;
  #element;
  /** @type {Look | null | undefined} */
  #outer;
  /** @type {boolean | undefined} */
  #isStruck;

  /** @param {Element} element @param {string} tag @param {string[]} attributes Their names.
   * @param {Look | undefined} outer @param {boolean} isUnderDocumentRules Whether no shadow root's rules reach it. */
  constructor(element, tag, attributes, outer, isUnderDocumentRules) {
    this.#element = element;
    this.#outer = outer;
    this.isUnderDocumentRules = isUnderDocumentRules;
    this.tag = tag;
    /** A host's look is never shared. */
    this.shadow = isUnderDocumentRules ? null : shadowOf(element);
    this.hasAttributes = attributes.length > 0;
    /** Whether it has no attribute but a class, so that asking for any other is a waste. */
    this.isBare = !this.hasAttributes || (attributes.length === 1 && attributes[0] === 'class');
    this.classes = this.hasAttributes ? classesOf(element) : '';
    this.hasOwnStyle = attributes.includes('style');
    this.style = getComputedStyle(element);
    this.display = this.style.display;
    this.isBlock = !/^(inline|contents|ruby)/.test(this.display);
    const isShown = this.display !== 'none';
    this.isVisible = isShown && this.style.visibility === 'visible';
    this.opacity = isShown ? Number(this.style.opacity || 1) : 1;
    this.cursor = isShown ? this.style.cursor : 'auto';
  }

  /** @returns {Look | null} */
  get outer() {
    if (this.#outer === undefined) {
      const parent = parentOf(this.#element);
      this.#outer = parent && lookOf(parent);
    }
    return this.#outer;
  }

  get isStruck() {
    return (this.#isStruck ??= this.style.textDecorationLine === 'line-through');
  }
}

/** The looks of a page that is standing still. */
class Pass {
  /** @type {Map<Node | null, Look>} */
  #looks = new Map();
  /** @type {import('./rules.js').Rules | null | undefined} */
  #rules;

  get rules() {
    if (this.#rules === undefined) this.#rules = readRules();
    return this.#rules;
  }

  /** @param {Node} node */
  known(node) {
    return this.#looks.get(node);
  }

  /** @param {Element} element */
  lookOf(element) {
    let look = this.#looks.get(element);
    if (!look) this.#looks.set(element, (look = this.#find(element)));
    return look;
  }

  /** @param {Element} element */
  #find(element) {
    const [tag, attributes] = [element.localName, element.getAttributeNames()];
    const parent = this.#looks.get(element.parentNode);
    const isUnderDocumentRules = parent
      ? parent.isUnderDocumentRules && !shadowOf(element)
      : element === document.documentElement;
    // A host's children are drawn in its slots, and inherit from those.
    if (!parent || !isUnderDocumentRules) return new Look(element, tag, attributes, undefined, isUnderDocumentRules);

    const kind = this.#mayShare(element, tag) && kindOf(element, tag, attributes);
    let look = kind && parent.inner?.get(kind);
    if (look) return look;
    look = new Look(element, tag, attributes, parent, true);
    if (kind) (parent.inner ??= new Map()).set(kind, look);
    return look;
  }

  /** @param {Element} element @param {string} tag */
  #mayShare(element, tag) {
    const rules = this.#looks.size >= LOOKS_BEFORE_SHARING ? this.rules : this.#rules;
    return Boolean(rules) && !rules?.picks.has(element) && !STATEFUL_TAGS.has(tag);
  }
}

/** All that a plain rule, or one of the browser's own, can know of an element. Empty if it has a style of its own.
 * @param {Element} element @param {string} tag @param {string[]} attributes */
function kindOf(element, tag, attributes) {
  let kind = tag;
  for (const name of attributes) {
    if (name === 'style' || name === 'popover') return '';
    kind += name !== 'class' && ANY_VALUE.test(name) ? `\0${name}` : `\0${name}=${element.getAttribute(name)}`;
  }
  return kind;
}

/** @type {Pass | null} */
let pass = null;

/** Runs work that leaves the page as it is, and reads each style once for all of it. @template T @param {() => T} work */
export function withLooks(work) {
  if (pass) return work();
  pass = new Pass();
  try {
    return work();
  } finally {
    pass = null;
  }
}

export function rulesNow() {
  return (pass ?? new Pass()).rules;
}

/** Its look, if this pass has had to read it. @param {Node} node */
export function knownLook(node) {
  return pass?.known(node);
}

/** @param {Element} element @returns {Look} */
export function lookOf(element) {
  return (pass ?? new Pass()).lookOf(element);
}
