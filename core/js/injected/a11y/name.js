// An element's accessible name, after accname 1.2 and HTML-AAM.
import { isUnseenIn } from '../dom/hidden-text.js';
import { isSecret, mirrorsSecret } from '../dom/secret-fields.js';
import { cachedStyleInfo, styleInfo, withStyleCache } from '../dom/style-cache.js';
import { digitSeparator } from '../dom/superscripts.js';
import { tidy, wordSet } from '../dom/text.js';
import { childrenOf, closest } from '../dom/tree.js';
import { generatedText } from './generated-content.js';
import { labelledBy, labelsOf, referencedBy } from './labels.js';
import { roleOf } from './role.js';

/** Deeper than any real label, and far short of the stack's limit. */
const MAX_DEPTH = 256;

const NAMED_BY_CONTENT = wordSet(`button cell checkbox columnheader comment gridcell heading link menuitem
  menuitemcheckbox menuitemradio option radio row rowheader switch tab tooltip treeitem
  doc-backlink doc-biblioref doc-glossref doc-noteref`);
const RANGE_ROLES = wordSet('meter progressbar scrollbar slider spinbutton');
const TEXT_ENTRY_ROLES = wordSet('combobox searchbox textbox');

const LABELABLE_TAGS = wordSet('button input meter output progress select textarea');
/** Never part of a name, even where hidden text counts. */
const UNSPOKEN_TAGS = wordSet('datalist desc metadata noscript script style template title');
/** What these hold is a value or a fallback, or they hold nothing. */
const CONTENTLESS_TAGS = wordSet('audio iframe img input meter progress select textarea video');
const CAPTION_TAGS = new Map(Object.entries({ fieldset: 'legend', figure: 'figcaption', table: 'caption' }));

/**
 * How the name computation reached an element.
 * @typedef {object} Route
 * @property {boolean} [referenced] Through `aria-labelledby`, which is followed only once.
 * @property {boolean} [hidden] Through a label that is hidden, so that all in it counts, hidden or not.
 */

/** A hidden element gets the name that it would have if shown. @param {Element} element @returns {string} */
export function nameOf(element) {
  return new Naming(element, false).name();
}

/** The name without those of its words that are drawn so that nobody can read them. @param {Element} element */
export function legibleNameOf(element) {
  return new Naming(element, true).name();
}

/** One computation of a name, which visits each element at most once. */
class Naming {
  /** @param {Element} subject @param {boolean} onlyLegible */
  constructor(subject, onlyLegible) {
    this.subject = subject;
    this.onlyLegible = onlyLegible;
    /** @type {Set<Element>} */
    this.heard = new Set();
    this.depth = 0;
  }

  name() {
    return withStyleCache(() => tidy(this.textOf(this.subject, {}))) || tidy(lastResort(this.subject) ?? '');
  }

  /** @param {Text | Element} part @param {Element} holder @param {Route} route */
  skips(part, holder, route) {
    return this.onlyLegible && !route.hidden && isUnseenIn(part, holder, this.subject);
  }

  /** @param {Element} element @param {Route} route @returns {string} */
  textOf(element, route) {
    if (this.depth >= MAX_DEPTH) return '';
    this.depth++;
    const text = apart(this.referencedText(element, route)) || this.ownText(element, route);
    this.depth--;
    return text;
  }

  /** @param {Element} element @param {Route} route */
  referencedText(element, route) {
    if (route.referenced || !element.hasAttribute('aria-labelledby')) return '';
    return this.labelText(labelledBy(element), { referenced: true });
  }

  /** @param {readonly Element[]} labels @param {Route} route */
  labelText(labels, route) {
    let text = '';
    for (const label of labels) text += ` ${this.textOf(label, { ...route, hidden: isHidden(label) })}`;
    return text;
  }

  /** @param {Element} element @param {Route} route */
  ownText(element, route) {
    if (this.heard.has(element)) return '';
    this.heard.add(element);

    const role = roleOf(element);
    const isSubject = element === this.subject;
    const value = isSubject ? null : this.embeddedValue(element, role, route);
    if (value !== null) return apart(value);

    const label = apart(element.getAttribute('aria-label')) || (role !== 'none' && this.nativeLabel(element, route));
    if (label) return label;

    const readsContent = !isSubject || NAMED_BY_CONTENT.has(role) || (route.referenced && !TEXT_ENTRY_ROLES.has(role));
    const content = readsContent ? this.contentText(element, route) : '';
    if (!isBlank(content) || (role === 'none' && !isSubject)) return content;
    return (!mirrorsSecret(element, 'title') && apart(titleOf(element))) || content;
  }

  /** A control inside another element's name stands for its value. Null for what is not such a control.
   * @param {Element} control @param {string} role @param {Route} route @returns {string | null} */
  embeddedValue(control, role, route) {
    const isRange = RANGE_ROLES.has(role);
    if (!isRange && role !== 'listbox' && !TEXT_ENTRY_ROLES.has(role)) return null;
    if (isSecret(control)) return '';
    if (isRange) return rangeValue(control);
    if (control instanceof HTMLInputElement || control instanceof HTMLTextAreaElement) return control.value;
    if (control instanceof HTMLSelectElement) return Array.from(control.selectedOptions, (one) => one.label).join(' ');
    if (role === 'listbox') return this.labelText([...control.querySelectorAll('[aria-selected="true"]')], route);
    return this.contentText(control, route);
  }

  /** The label that HTML or SVG itself gives it. @param {Element} element @param {Route} route */
  nativeLabel(element, route) {
    const labels = isLabelable(element) ? labelsOf(element) : captionsOf(element);
    return apart(this.labelText(labels, route)) || apart(intrinsicLabel(element));
  }

  /** @param {Element} element @param {Route} route */
  contentText(element, route) {
    if (CONTENTLESS_TAGS.has(element.localName)) return '';
    const { before, after } = generatedText(element);
    return before + this.childrenText(element, route, true) + after;
  }

  /** @param {Element} parent @param {Route} route @param {boolean} withText False to read only child elements. */
  childrenText(parent, route, withText) {
    let text = '';
    for (const child of spokenChildren(parent, route)) {
      if (child instanceof Text)
        text += withText && (isBlank(child.data) || !this.skips(child, parent, route)) ? this.wordsOf(child) : '';
      else if (child instanceof Element) text += this.descendantText(child, route);
    }
    return text;
  }

  /** @param {Text} text */
  wordsOf(text) {
    return this.onlyLegible ? digitSeparator(text) + text.data : text.data;
  }

  /** @param {Element} element @param {Route} route @returns {string} */
  descendantText(element, route) {
    const tag = element.localName;
    if (UNSPOKEN_TAGS.has(tag)) return '';
    const { display, isVisible } = styleInfo(element);
    if (!route.hidden && (display === 'none' || isAriaHidden(element))) return '';
    if (this.skips(element, element, route)) return '';
    if (tag === 'br') return ' ';

    // Invisibility is inherited: what only shares the subject's would be shown along with it.
    const isShown = route.hidden || isVisible || isInvisible(this.subject);
    const text = isShown && tag !== 'slot' ? this.textOf(element, route) : this.textThrough(element, route, isShown);
    return display === 'inline' || display === 'contents' ? text : ` ${text} `;
  }

  /** A slot or an invisible element adds no text of its own, but its children may.
   * @param {Element} element @param {Route} route @param {boolean} isShown */
  textThrough(element, route, isShown) {
    if (this.depth >= MAX_DEPTH || this.heard.has(element)) return '';
    this.heard.add(element);
    this.depth++;
    const text = this.childrenText(element, route, isShown);
    this.depth--;
    return text;
  }
}

/** @param {Element} parent @param {Route} route @returns {Iterable<Node>} */
function spokenChildren(parent, route) {
  if (parent instanceof HTMLDetailsElement && !parent.open && !route.hidden) return childrenNamed(parent, 'summary');
  const info = cachedStyleInfo(parent);
  const owned = info?.isBare ? [] : referencedBy(parent, 'aria-owns');
  return owned.length ? [...childrenOf(parent), ...owned] : childrenOf(parent, info);
}

/** Custom elements can be form controls too. @param {Element} element */
function isLabelable(element) {
  return LABELABLE_TAGS.has(element.localName) || String(element.localName).includes('-');
}

/** @param {Element} element */
function captionsOf(element) {
  const tag = CAPTION_TAGS.get(element.localName);
  return tag ? childrenNamed(element, tag).slice(0, 1) : [];
}

/** @param {Element} parent @param {string} tag */
function childrenNamed(parent, tag) {
  return [...parent.children].filter((child) => child.localName === tag);
}

/** @param {Element} element @returns {string | null} */
function intrinsicLabel(element) {
  switch (element.localName) {
    case 'area':
    case 'img':
      return element.getAttribute('alt');
    case 'optgroup':
    case 'option':
      return element.getAttribute('label');
    case 'input':
      return buttonFace(/** @type {HTMLInputElement} */ (element));
    default:
      return element instanceof SVGElement ? (childrenNamed(element, 'title')[0]?.textContent ?? null) : null;
  }
}

/** The words on an input that is a button. @param {HTMLInputElement} input */
function buttonFace(input) {
  if (!/^(button|image|reset|submit)$/.test(input.type) || isSecret(input)) return null;
  const value = input.getAttribute('value');
  if (input.type === 'image') return input.alt || value;
  if (input.type === 'button') return value;
  return value ?? (input.type === 'reset' ? 'Reset' : 'Submit');
}

/** @param {Element} element */
function lastResort(element) {
  if (element.localName === 'input' && /** @type {HTMLInputElement} */ (element).type === 'image') return 'Submit';
  const placeholder = element.getAttribute('placeholder') || element.getAttribute('aria-placeholder');
  if (!placeholder) return null;
  const role = roleOf(element);
  return TEXT_ENTRY_ROLES.has(role) || role === 'spinbutton' ? placeholder : null;
}

/** @param {Element} range */
function rangeValue(range) {
  const stated = range.getAttribute('aria-valuetext') ?? range.getAttribute('aria-valuenow');
  return stated ?? (range instanceof HTMLInputElement ? range.value : range.getAttribute('value')) ?? '';
}

/** @param {Element} element */
function isHidden(element) {
  if (isInvisible(element) || closest(element, isAriaHidden)) return true;
  // `display: contents` has no box to be visible, so a failed check does not settle it.
  return !element.checkVisibility() && closest(element, (one) => getComputedStyle(one).display === 'none') !== null;
}

/** @param {Element} element */
function isInvisible(element) {
  return getComputedStyle(element).visibility !== 'visible';
}

/** @param {Element} element */
function isAriaHidden(element) {
  return element.getAttribute('aria-hidden') === 'true';
}

/** @param {string} text */
function isBlank(text) {
  return !/\S/.test(text);
}

/** Text that stands in for an element is a word of its own. Blank text counts as none. @param {string | null} text */
function apart(text) {
  return !text || isBlank(text) ? '' : ` ${text} `;
}

/** @type {WeakMap<Element, string>} */
const titlesAtRest = new WeakMap();

/** A tooltip library takes the title away while the pointer is on the element. @param {Element} element */
function titleOf(element) {
  const title = element.getAttribute('title');
  if (title) titlesAtRest.set(element, title);
  return title || (titlesAtRest.has(element) && element.matches(':hover') ? (titlesAtRest.get(element) ?? null) : null);
}
