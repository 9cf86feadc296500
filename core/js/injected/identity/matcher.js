// Finds every element that matches a query, and how well its words do.
import { CONTROL_ROLES, FIELD_ROLES, controlPiece, isCalledInMarkup } from '../a11y/controls.js';
import { roleOf } from '../a11y/role.js';
import { seenText } from '../dom/hidden-text.js';
import { tidy, visibleText } from '../dom/text.js';
import { closest, contains, elementAt, nearestElement, queryDeep } from '../dom/tree.js';
import { isRendered } from '../dom/visibility.js';
import { hashOf, plainText } from '../snapshot/lines.js';
import { pieceFor } from '../snapshot/render.js';
import { cellsAt } from './cells.js';
import { hasOwnName } from './own-input.js';
import { Surroundings, isRecord } from './surroundings.js';
import { MatchQuality, fold, isLoose, matchText } from './text-match.js';

/**
 * @typedef {object} Match
 * @property {Element} element
 * @property {number} quality Of its words to those asked for.
 * @property {boolean} [isGuessed] Whether they matched a name that the page did not give it.
 * @property {Piece} [piece] How a snapshot lists it, if one does.
 * @property {Line} [line]
 */

export const EDITING = new Set(['type', 'tick', 'choose', 'read_value']);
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

  /** @param {Api.SearchRequest} query @param {Line[]} lines @param {Element | null} scope Null for the whole document. */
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
    const { css, xpath, cell, testId, role, point, purpose } = this.#query;
    if (css != null) return this.#among(queryDeep(document, css));
    if (xpath != null) return this.#among(elementsAt(xpath) ?? []);
    if (cell) return this.#among(cellsAt(...cell));
    if (testId != null) {
      return this.#among(queryDeep(document, TEST_IDS.map((name) => `[${name}="${CSS.escape(testId)}"]`).join()));
    }
    if (point) return this.#among([elementAt(point.x, point.y)].filter((element) => element !== null));

    const shown = this.#kept(role ? this.#byName() : [...this.#byName(), ...this.#byText()]);
    if (!shown.length && (role || EDITING.has(purpose))) shown.push(...this.#kept(this.#byMarkup()));
    // A snapshot lists every control that is shown, but not every row or region, and nothing hidden.
    const isComplete = !role || CONTROL_ROLES.has(role);
    if (isComplete && (shown.length || (!role && purpose !== 'inspect'))) return shown;
    const others = this.#kept(this.#byRole());
    return others.length ? others : shown;
  }

  /** @param {Match[]} matches */
  #kept(matches) {
    return matches.filter(({ element, quality }) => quality && (!this.#scope || contains(this.#scope, element)));
  }

  /** @param {Element[]} elements */
  #among(elements) {
    return this.#kept(elements.map((element) => this.#match(element, MatchQuality.exact)));
  }

  /** @param {Element} element @param {number} quality @param {Line} [line] @returns {Match} */
  #match(element, quality, line) {
    return { element, line, ...this.#listed.get(element), quality };
  }

  /** @param {string} text */
  #quality(text) {
    const { words, exact, barred } = this.#query;
    if (words == null || text === this.#wanted) return MatchQuality.exact;
    const quality = exact ? MatchQuality.none : matchText(text, this.#wanted, this.#folded);
    if (!isLoose(quality)) return quality;
    if (barred?.includes(hashOf(text))) return MatchQuality.none;
    this.longerTexts.add(text);
    return quality;
  }

  /** A count that touches a name, as in "Inbox3", is no part of its last word. @param {Piece} piece */
  #qualityOfName({ node, text }) {
    const quality = this.#quality(text);
    if (quality !== MatchQuality.fragment || !/^\d/.test(fold(text).replace(this.#folded, ''))) return quality;
    const inside = document.createTreeWalker(node, NodeFilter.SHOW_TEXT);
    while (inside.nextNode())
      if (fold(tidy(inside.currentNode.nodeValue ?? '')) === this.#folded) return MatchQuality.part;
    return quality;
  }

  #byName() {
    const { role } = this.#query;
    const listed = [...this.#listed.values()].filter(({ piece }) => !role || piece.role === role);
    return listed.flatMap((one) => {
      const byAlias = role ? MatchQuality.none : Math.min(this.#quality(aliasOf(one.piece)), MatchQuality.folded);
      const quality = Math.max(this.#qualityOfName(one.piece), byAlias);
      const isGuessed = !role && quality > byAlias && CONTROL_ROLES.has(one.piece.role) && !hasOwnName(one.element);
      const match = { ...one, quality, isGuessed };
      if (one.piece.role !== 'clickable' || quality >= MatchQuality.folded) return [match];
      const cells = this.#cellsNamedIn(one.element);
      return cells.length ? cells : [isLoose(quality) ? this.#narrowed(match) : match];
    });
  }

  #byMarkup() {
    const { role } = this.#query;
    const listed = [...this.#listed.values()].filter(({ piece }) => !role || piece.role === role);
    const named = listed.filter(({ piece }) => isCalledInMarkup(piece, this.#wanted));
    return named.map((one) => ({ ...one, quality: MatchQuality.part }));
  }

  /** What was taken for one control may be a grid with one listener. @param {Element} clickable @returns {Match[]} */
  #cellsNamedIn(clickable) {
    if (!clickable.firstElementChild || !fold(tidy(clickable.textContent)).includes(this.#folded)) return [];
    const parts = [...clickable.querySelectorAll('*')].filter((part) => !part.firstElementChild);
    return parts.flatMap((part) => {
      const quality = this.#quality(seenText(part));
      const isOwnPart = quality >= MatchQuality.folded && closest(part, (one) => this.#listed.has(one)) === clickable;
      const cell = isOwnPart && isRendered(part) && cellAround(part, clickable);
      return cell ? [{ element: cell, piece: controlPiece(cell, 'clickable'), quality }] : [];
    });
  }

  /** What was taken for one control may be a list, so the part that has the words is the one to aim at.
   * @param {Match} match */
  #narrowed(match) {
    const parts = [...match.element.children];
    const named = parts.length > 1 ? parts.filter((part) => this.#quality(seenText(part))) : [];
    if (named.length !== 1) return match;
    return { ...match, element: named[0], piece: controlPiece(named[0], 'clickable') };
  }

  /** On each line, the smallest elements that hold the words. */
  #byText() {
    return this.#lines.flatMap((line) => {
      const texts = line.pieces.filter((piece) => !piece.role || piece.role === 'image');
      if (!texts.length) return [];
      const ofLine = this.#quality(plainText(line.pieces));
      const holders = texts.filter((piece) => this.#quality(piece.text));
      if (holders.length) {
        const least = texts.length === line.pieces.length ? ofLine : MatchQuality.none;
        return holders.map(({ node, text }) =>
          this.#match(nearestElement(node) ?? line.owner, Math.max(this.#quality(text), least), line),
        );
      }
      const isInControl = line.pieces.some((piece) => piece.form === 'ref' && this.#quality(piece.text));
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
    const surroundings = new Surroundings();
    return elements.map((element) => {
      const piece = this.#listed.get(element)?.piece ?? pieceFor(element);
      // One whole text of a row or card names it, so Bob's row is not Bobby's.
      const isNamed = isRecord(element) && surroundings.partsIn(element).some(({ text }) => text === this.#wanted);
      const byName = Math.max(this.#quality(piece.text), isNamed ? MatchQuality.folded : MatchQuality.none);
      if (byName || CONTROL_ROLES.has(piece.role)) return this.#match(element, byName);
      return this.#match(element, Math.min(this.#quality(visibleText(element)), MatchQuality.part));
    });
  }
}

/** The part or its wrapper, if that is one of several like it. @param {Element} part @param {Element} whole */
function cellAround(part, whole) {
  let cell = part;
  while (cell.parentElement && cell.parentElement !== whole && cell.parentElement.childNodes.length === 1)
    cell = cell.parentElement;
  const alike = [...(cell.parentElement?.children ?? [])].filter(({ localName }) => localName === cell.localName);
  const isBox = getComputedStyle(cell).display !== 'inline';
  return alike.length >= (isBox ? 2 : 3) ? cell : null;
}

/** Null if the expression is not valid, or gives no nodes. @param {string} xpath */
export function elementsAt(xpath) {
  try {
    const nodes = document.evaluate(xpath, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    const all = Array.from({ length: nodes.snapshotLength }, (_, index) => nodes.snapshotItem(index));
    return all.flatMap((node) => (node instanceof Attr ? node.ownerElement : node && nearestElement(node)) ?? []);
  } catch {
    return null;
  }
}

/** What a person sees on it besides its name: a field's placeholder, or a renamed button's own text.
 * @param {Piece} piece */
function aliasOf({ node, role, value }) {
  if (FIELD_ROLES.has(role)) return /** @type {Element} */ (node).getAttribute('placeholder') ?? '';
  return value;
}
