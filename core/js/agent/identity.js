// What makes an element the one that was meant: its role, its name and its surroundings.
import { childrenOf, classesOf, clip, closest, holds, isSecret, lineage, parentOf, tidy } from './dom.js';
import { isTextField, valueOf } from './fields.js';
import { isRendered } from './geometry.js';
import { isRestless } from './history.js';
import { shapeOf } from './lines.js';
import { isNotice } from './notices.js';

/**
 * @typedef {object} Identity
 * @property {string} role
 * @property {string} name
 * @property {string} heading The heading that it stands under.
 * @property {number} reach How many levels up its row or card is; 0 if it has none.
 * @property {string[]} marks The texts there that tell it from its twins.
 * @property {'none' | 'distinct' | 'identical'} twins Others with its role and name.
 */
/** @typedef {{ text: string, node: Node }} Part */
/** @typedef {{ node: Node, role: string, text: string }} Named */

const PARTS_OF_A_RECORD = 16;
const PARTS_OF_A_LONE_RECORD = 2;
const RECORDS =
  'tr, li, article, dialog, [role=row], [role=listitem], [role=article], [role=dialog], [role=alertdialog]';
const RECORD_CLASS = /(?:^|[\s_-])(?:card|item|entry|record|tile)(?:$|\s)/i;
const HEADINGS = 'h1, h2, h3, h4, h5, h6, legend, caption, [role=heading]';
const NOT_A_MARK =
  'button, select, textarea, script, style, time, [role=button], [role=tooltip], [role=menu], [hidden]';
const COUNTER =
  /[([]\s*\d+\+?\s*[)\]]|\b\d{1,2}:\d\d:\d\d\b|\b\d+ ?(?:s|secs?|seconds?)\b|\b\d+ ?\p{L}+ ago\b|\bjust now\b/giu;
/** @type {WeakMap<Element, string[]>} */
const formerValues = new WeakMap();

/** Filling one field of a row must not make strangers of the others. @param {Element} field */
export function rememberValue(field) {
  if (!isSecret(field)) formerValues.set(field, [...(formerValues.get(field) ?? []).slice(-3), valueOf(field) ?? '']);
}

/** The text without its counters and timestamps. @param {string} text */
export function steadyText(text) {
  return /\d|now/.test(text) ? text.replace(COUNTER, '#') : text;
}

/** @param {Named} named */
export function kindOf({ role, text }) {
  return `${role} ${steadyText(text)}`;
}

/** Reads surroundings, each once. It holds for as long as the page stands still. */
export class Survey {
  /** @type {Map<Node, Part[]>} */
  #parts = new Map();
  /** @type {Map<Element, Element | null>} */
  #headings = new Map();

  /** @param {Node} node @param {Part[]} parts @param {number} depth */
  #collect(node, parts, depth) {
    if (node instanceof Text) {
      const text = tidy(node.data.slice(0, 2000));
      if (/[\p{L}\p{N}]/u.test(text)) parts.push({ text: clip(text, 200), node });
    } else if (node instanceof HTMLInputElement) {
      const values = isTextField(node) && !isSecret(node) ? [node.value, ...(formerValues.get(node) ?? [])] : [];
      for (const value of values) if (value) parts.push({ text: `=${clip(tidy(value), 200)}`, node });
    } else if (node instanceof HTMLImageElement) {
      if (node.alt) parts.push({ text: tidy(node.alt), node });
    } else if (
      node instanceof Element &&
      depth < 40 &&
      !node.matches(NOT_A_MARK) &&
      !(depth && node.hasAttributes() && isNotice(node))
    ) {
      for (const child of childrenOf(node))
        if (parts.length < PARTS_OF_A_RECORD) this.#collect(child, parts, depth + 1);
    }
  }

  /** @param {Node} node */
  #partsIn(node) {
    let parts = this.#parts.get(node);
    if (!parts) {
      this.#collect(node, (parts = []), 0);
      this.#parts.set(node, parts);
    }
    return parts;
  }

  /** The texts of its record, or with no record the text just before it. @param {Element} element @param {number} reach */
  partsAround(element, reach) {
    if (reach) {
      const record = ancestorOf(element, reach);
      return record ? this.#partsIn(record).filter(({ node }) => !element.contains(node)) : [];
    }
    for (
      let before = element.previousSibling, looked = 0;
      before && looked < 6;
      before = before.previousSibling, looked++
    ) {
      if (this.#partsIn(before).length) return this.#partsIn(before);
    }
    return [];
  }

  /** A heading among the first children or grandchildren. @param {Element} section */
  #openingHeading(section) {
    if (this.#headings.has(section)) return this.#headings.get(section);
    const first = (/** @type {Element} */ parent) => {
      const children = [];
      for (let child = parent.firstElementChild; child && children.length < 5; child = child.nextElementSibling)
        children.push(child);
      return children;
    };
    const isWrapper = (/** @type {Element} */ child) => child.matches('header, hgroup, div') && !isRecord(child);
    const near = first(section).flatMap((child) => (isWrapper(child) ? first(child) : [child]));
    const heading = near.find((one) => one.matches(HEADINGS) && isRendered(one)) ?? null;
    this.#headings.set(section, heading);
    return heading;
  }

  /** @param {Element} element @returns {Part} */
  headingOver(element) {
    for (const section of lineage(element)) {
      const heading = section === element ? null : this.#openingHeading(section);
      if (
        heading &&
        heading.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING &&
        !heading.contains(element)
      ) {
        return {
          text: this.#partsIn(heading)
            .map((part) => part.text)
            .join(' '),
          node: heading,
        };
      }
    }
    return { text: '', node: element };
  }

  /** The identities of all the elements that share one role and name. @param {Named[]} kin @returns {Identity[]} */
  identify(kin) {
    const elements = kin.map(({ node }) => /** @type {Element} */ (node));
    const shared = sharedAncestors(elements);
    const reaches = elements.map((element) => this.#reachOf(element, shared));
    const texts = elements.map((element, index) => {
      const parts = reaches[index] || kin.length > 1 ? this.partsAround(element, reaches[index]) : [];
      const written = parts.filter(({ text }) => kin.length > 1 || !text.startsWith('='));
      return [...new Set(written.map((part) => part.text))];
    });
    const headings = elements.map((element) => this.headingOver(element).text);
    const spread = tally(texts.flatMap((own) => [...new Set(own.map(steadyText))]));
    const marks = texts.map((own) => {
      if (kin.length === 1) return own.slice(0, PARTS_OF_A_LONE_RECORD);
      const telling = own.filter((text) => (spread.get(steadyText(text)) ?? 0) < kin.length);
      return telling.length ? telling : own;
    });
    const wholes = kin.map(({ text }, index) => [text, headings[index], ...marks[index]].join('\n'));
    const copies = tally(wholes);
    return kin.map(({ role, text }, index) => {
      const twins = kin.length === 1 ? 'none' : copies.get(wholes[index]) === 1 ? 'distinct' : 'identical';
      return { role, name: text, heading: headings[index], reach: reaches[index], marks: marks[index], twins };
    });
  }

  /** Up to the nearest record with text; among twins, else as far as no twin is taken in.
   * @param {Element} element @param {Set<Element>} shared */
  #reachOf(element, shared) {
    let [reach, widest] = [0, 0];
    for (let at = parentOf(element); at && !shared.has(at) && at !== document.body; at = parentOf(at)) {
      widest = ++reach;
      if (isRecord(at) && this.partsAround(element, reach).length) return reach;
    }
    return shared.size && widest && this.partsAround(element, widest).length ? widest : 0;
  }

  /** Whether the element's surroundings are the identity's. A lenient match forgives counters and clocks.
   * @param {Element} element @param {Identity} identity @param {boolean} lenient */
  surrounds(element, { heading, reach, marks, twins }, lenient) {
    /** @param {Part} part @param {string} text */
    const ticked = (part, text) => shapeOf(part.text) === shapeOf(text) && isTicking(part.node);
    /** @param {Part} part @param {string} text */
    const alike = (part, text) =>
      part.text === text || (lenient && (steadyText(part.text) === steadyText(text) || ticked(part, text)));
    if (!alike(this.headingOver(element), heading)) return false;
    if (!marks.length) return true;
    const parts = this.partsAround(element, reach);
    const isAnchored = twins === 'none' || marks.some((mark) => parts.some((part) => part.text === mark));
    return isAnchored && marks.every((mark) => parts.some((part) => alike(part, mark)));
  }
}

/** @param {Node} node */
function isTicking(node) {
  return [node, node.parentNode, ...node.childNodes].some((place) => place !== null && isRestless(place));
}

/** @param {Element} element */
function isRecord(element) {
  return element.matches(RECORDS) || RECORD_CLASS.test(classesOf(element));
}

/** @param {Element} element @param {number} reach */
function ancestorOf(element, reach) {
  let level = 0;
  return closest(element, () => level++ === reach);
}

/** Whether the element's record, as the identity has it, takes in none of the others.
 * @param {Element} element @param {Identity} identity @param {Element[]} kin */
export function standsAlone(element, { reach }, kin) {
  const record = ancestorOf(element, reach);
  return record !== null && !kin.some((other) => other !== element && holds(record, other));
}

/** The ancestors where two of the elements' lines of descent meet. @param {Element[]} elements */
function sharedAncestors(elements) {
  /** @type {Set<Element>[]} */
  const [seen, shared] = [new Set(), new Set()];
  for (const element of elements.length > 1 ? elements : []) {
    const meeting = closest(element, (ancestor) => seen.has(ancestor) || !seen.add(ancestor));
    if (meeting) shared.add(meeting);
  }
  return shared;
}

/** @param {string[]} texts */
function tally(texts) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const text of texts) counts.set(text, (counts.get(text) ?? 0) + 1);
  return counts;
}
