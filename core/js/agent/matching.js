// Finds every element that matches a query, and how well its words do.
import { seenText } from './concealment.js';
import { CONTROL_ROLES, FIELD_ROLES, controlPiece } from './controls.js';
import { elementAt, holds, parentOf, queryDeep, tidy } from './dom.js';
import { isRendered } from './geometry.js';
import { Survey, isRecord } from './identity.js';
import { hashOf, plainText } from './lines.js';
import { visibleText } from './notices.js';
import { pieceFor } from './render.js';
import { roleOf } from './role.js';
import { includesName, includesWhole } from './wording.js';

/** @typedef {import('./lines.js').Line} Line */
/** @typedef {import('./lines.js').Piece} Piece */
/** @typedef {import('./targets.js').Query} Query */
/**
 * @typedef {object} Match
 * @property {Element} element
 * @property {number} likeness Of its words to those asked for.
 * @property {Piece} [piece] How a snapshot lists it, if one does.
 * @property {Line} [line]
 */

/** A `part` is whole words. A `fragment` ends inside one: it is never acted on, but it makes a part doubtful. */
export const Likeness = { none: 0, fragment: 1, part: 2, folded: 3, exact: 4 };
export const TEST_IDS = ['data-testid', 'data-test-id', 'data-test'];

export class Matcher {
  /** @type {Set<string>} The texts in which the words were found, among others. */
  longerTexts = new Set();
  #query;
  #lines;
  #scope;
  #wanted;
  #folded;
  /** @type {Map<Node, { element: Element, piece: Piece, line: Line }>} */
  #listed = new Map();

  /** @param {Query} query @param {Line[]} lines @param {Element | null} scope Null for the whole document. */
  constructor(query, lines, scope) {
    this.#query = query;
    this.#lines = lines;
    this.#scope = scope;
    this.#wanted = tidy(query.words ?? '');
    this.#folded = fold(this.#wanted);
    for (const line of lines) {
      for (const piece of line.pieces) {
        const element = /** @type {Element} */ (piece.node);
        if (piece.form === 'ref') this.#listed.set(element, { element, piece, line });
      }
    }
  }

  /** @returns {Match[]} */
  matches() {
    const { css, testId, role, point, purpose } = this.#query;
    if (css !== undefined) return this.#among(queryDeep(document, css));
    if (testId !== undefined) {
      return this.#among(queryDeep(document, TEST_IDS.map((name) => `[${name}="${CSS.escape(testId)}"]`).join()));
    }
    if (point) return this.#among([elementAt(point.x, point.y)].filter((element) => element !== null));

    const shown = this.#kept(role ? this.#byName() : [...this.#byName(), ...this.#byText()]);
    // A snapshot lists every control that is shown, but not every row or region, and nothing hidden.
    const isComplete = !role || CONTROL_ROLES.has(role);
    if (isComplete && (shown.length || (!role && purpose !== 'inspect'))) return shown;
    const others = this.#kept(this.#byRole());
    return others.length ? others : shown;
  }

  /** @param {Match[]} matches */
  #kept(matches) {
    return matches.filter(({ element, likeness }) => likeness && (!this.#scope || holds(this.#scope, element)));
  }

  /** @param {Element[]} elements */
  #among(elements) {
    return this.#kept(elements.map((element) => this.#match(element, Likeness.exact)));
  }

  /** @param {Element} element @param {number} likeness @param {Line} [line] @returns {Match} */
  #match(element, likeness, line) {
    return { element, line, ...this.#listed.get(element), likeness };
  }

  /** @param {string} text */
  #likeness(text) {
    if (this.#query.words === undefined || text === this.#wanted) return Likeness.exact;
    if (this.#query.exact || !this.#folded) return Likeness.none;
    const folded = fold(text);
    if (folded === this.#folded) return Likeness.folded;
    if (!includesWhole(folded, this.#folded) || this.#query.barred?.includes(hashOf(text))) return Likeness.none;
    this.longerTexts.add(text);
    return includesName(folded, this.#folded) ? Likeness.part : Likeness.fragment;
  }

  /** A count that touches a name, as in "Inbox3", is no part of its last word. @param {Piece} piece */
  #likenessOfName({ node, text }) {
    const likeness = this.#likeness(text);
    if (likeness !== Likeness.fragment || !/^\d/.test(fold(text).replace(this.#folded, ''))) return likeness;
    const inside = document.createTreeWalker(node, NodeFilter.SHOW_TEXT);
    while (inside.nextNode()) if (fold(tidy(inside.currentNode.nodeValue ?? '')) === this.#folded) return Likeness.part;
    return likeness;
  }

  #byName() {
    const { role } = this.#query;
    const listed = [...this.#listed.values()].filter(({ piece }) => !role || piece.role === role);
    return listed.map((one) => {
      const byAlias = role ? Likeness.none : Math.min(this.#likeness(aliasOf(one.piece)), Likeness.folded);
      const match = { ...one, likeness: Math.max(this.#likenessOfName(one.piece), byAlias) };
      return one.piece.role === 'clickable' && isLoose(match) ? this.#narrowed(match) : match;
    });
  }

  /** What was taken for one control may be a list, so the part that has the words is the one to aim at.
   * @param {Match} match */
  #narrowed(match) {
    const parts = [...match.element.children];
    const named = parts.length > 1 ? parts.filter((part) => this.#likeness(seenText(part))) : [];
    if (named.length !== 1) return match;
    return { ...match, element: named[0], piece: controlPiece(named[0], 'clickable') };
  }

  /** On each line, the smallest elements that hold the words. */
  #byText() {
    return this.#lines.flatMap((line) => {
      const texts = line.pieces.filter((piece) => !piece.role || piece.role === 'image');
      if (!texts.length) return [];
      const ofLine = this.#likeness(plainText(line.pieces));
      const holders = texts.filter((piece) => this.#likeness(piece.text));
      if (holders.length) {
        const least = texts.length === line.pieces.length ? ofLine : Likeness.none;
        return holders.map(({ node, text }) => {
          const holder = node instanceof Element ? node : (parentOf(node) ?? line.owner);
          return this.#match(holder, Math.max(this.#likeness(text), least), line);
        });
      }
      const isInControl = line.pieces.some((piece) => piece.form === 'ref' && this.#likeness(piece.text));
      return ofLine && !isInControl ? [this.#match(line.owner, ofLine, line)] : [];
    });
  }

  /** Searches the tree itself. What is no control may be picked by its text, as a row is. */
  #byRole() {
    const { role, purpose } = this.#query;
    const hasRole = (/** @type {Element} */ element) =>
      role
        ? roleOf(element) === role || (role === 'form' && element.localName === role)
        : CONTROL_ROLES.has(roleOf(element));
    const elements = queryDeep(document, '*').filter(
      (one) => hasRole(one) && (purpose === 'inspect' || isRendered(one)),
    );
    const survey = new Survey();
    return elements.map((element) => {
      const piece = this.#listed.get(element)?.piece ?? pieceFor(element);
      // One whole text of a row or card names it, so Bob's row is not Bobby's.
      const isNamed = isRecord(element) && survey.partsIn(element).some(({ text }) => text === this.#wanted);
      const byName = Math.max(this.#likeness(piece.text), isNamed ? Likeness.folded : Likeness.none);
      if (byName || CONTROL_ROLES.has(piece.role)) return this.#match(element, byName);
      return this.#match(element, Math.min(this.#likeness(visibleText(element)), Likeness.part));
    });
  }
}

/** Whether the words are less than all that it is called. @param {Match} match */
export function isLoose({ likeness }) {
  return likeness === Likeness.fragment || likeness === Likeness.part;
}

/** A label's colon or asterisk is no part of what it is called. @param {string} text */
export function fold(text) {
  return text
    .normalize()
    .toLowerCase()
    .replace(/[\s:*]+$/, '');
}

/** What a person sees on it besides its name: a field's placeholder, or a renamed button's own text.
 * @param {Piece} piece */
function aliasOf({ node, role, detail }) {
  if (FIELD_ROLES.has(role)) return /** @type {Element} */ (node).getAttribute('placeholder') ?? '';
  return /^= "(.*?)"/.exec(detail)?.[1] ?? '';
}
