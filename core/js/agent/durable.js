// Targets that outlast a page: an element's identity, in words that say nothing of the tree.
import { cluesTo } from './clues.js';
import { holds, queryDeep, tidy } from './dom.js';
import { Survey, ancestorOf, isValue } from './identity.js';
import { Census, DIALOGS } from './kin.js';
import { Likeness, fold } from './matching.js';
import { entryOf } from './refs.js';
import { walk } from './walk.js';
import { isRecounted, serialsIn, steadyText } from './wording.js';

/** @typedef {import('./identity.js').Identity} Identity */
/** @typedef {import('./lines.js').Piece} Piece */
/** @typedef {{ role?: string, words?: string, under?: string, near?: string[] }} Description */

const BOXES_CLIMBED = 8;
const MOST_CELLS = 16;
const TEXTS_WHEN_ALONE = 4;
const ANCHORS_KEPT = 2;
const AMOUNT_OR_DATE = /\d[.,:/-]\d|[\p{Sc}%]|^\d{1,2}$|^\d+ \p{L}+$|\d,? \d{4}/u;
const GREETING = /\bgood (morning|afternoon|evening)\b/i;

/** The elements that fit a description. One that fits only with leniency is less than an exact match.
 * @param {Description} description @param {import('./lines.js').Line[]} lines @param {Element | null} scope
 * @returns {import('./matching.js').Match[]} */
export function fitting({ role, words = '', under, near = [] }, lines, scope) {
  const census = new Census(lines);
  const pieces = lines.flatMap((line) => line.pieces.filter((piece) => piece.form === 'ref' && piece.role === role));
  return pieces.flatMap((piece) => {
    const element = /** @type {Element} */ (piece.node);
    let likeness = scope && !holds(scope, element) ? Likeness.none : likenessOf(piece.text, words);
    if (likeness && under !== undefined) {
      const heading = census.survey.headingOver(element);
      if (!isRecounted(heading, under)) likeness = Math.min(likeness, likenessOf(heading, under));
    }
    if (likeness && near.length) likeness = Math.min(likeness, likenessAround(piece, near, census));
    return likeness ? [{ element, piece, likeness }] : [];
  });
}

/** In a description, `#` stands for a clock, a badge or the greeting of the hour. @param {string} text @param {string} wanted */
function likenessOf(text, wanted) {
  const [tidied, spellings] = [tidy(wanted), [text, steadyText(text), lastingText(text)]];
  if (spellings.includes(tidied)) return Likeness.exact;
  return spellings.map(fold).includes(fold(tidied)) ? Likeness.folded : Likeness.none;
}

/** @param {Piece} piece @param {string[]} near @param {Census} census */
function likenessAround(piece, near, census) {
  const { setting, marks, twins } = census.kinOf(piece).identityOf(piece.node);
  const element = /** @type {Element} */ (piece.node);
  // A plain box may be a whole list, whose other rows say nothing of this element.
  const isInBox = setting.kind !== 'record' && twins === 'none';
  const parts = isInBox ? nearestParts(element, census.survey) : census.survey.partsAround(element, setting);
  const placed = isInBox ? [] : cellsOf(parts).map(({ text, place }) => place + text);
  const texts = [...marks, ...parts.map(({ text }) => text)].map(wordsOf).concat(placed);
  return Math.min(...near.map((wanted) => Math.max(Likeness.none, ...texts.map((text) => likenessOf(text, wanted)))));
}

/** Each text of a row with the words that say where in it that stands: its column's header, or that it is the first.
 * @param {import('./identity.js').Part[]} parts */
function cellsOf(parts) {
  return parts.map(({ text, node }, index) => {
    const cell = node.parentElement?.closest('td, th');
    const heads = cell?.closest('table')?.rows[0];
    const head = cell instanceof HTMLTableCellElement && heads !== cell.parentElement && heads?.cells[cell.cellIndex];
    const header = head && (head.localName === 'th' || head.closest('thead')) && tidy(head.textContent);
    return { text: wordsOf(text), place: header ? `${header}: ` : index ? '' : 'first: ' };
  });
}

/** @param {Element} element @param {Survey} survey */
function nearestParts(element, survey) {
  for (let reach = 1; reach <= BOXES_CLIMBED; reach++) {
    const parts = survey.partsAround(element, { kind: 'pane', reach });
    if (parts.some(({ text, node }) => !isValue(text) && !node.parentElement?.closest('label'))) return parts;
  }
  return [];
}

/** @param {string} mark */
function wordsOf(mark) {
  return isValue(mark) ? mark.slice(1) : mark;
}

/** How to find an element on another day: by its identity if a snapshot lists it, and else by a selector.
 * @param {Element} element @param {number} handle @param {boolean} wantsSelector Whether to give one in any case. */
export function durable(element, handle, wantsSelector) {
  const entry = entryOf(handle);
  const selector = wantsSelector || !entry?.isListed ? selectorOf(element, handle) : null;
  if (!entry?.isListed) return { selector };
  const { role, name, heading, twins, anchors, setting } = entry.identity;
  const isInRow = setting.kind === 'record' && !ancestorOf(element, setting.reach)?.matches(DIALOGS);
  const parts = isInRow ? new Survey().partsAround(element, setting) : [];
  const near = markingTexts(entry.identity, isInRow ? parts.map(({ text }) => text) : null);
  const words = twins === 'none' ? steadyText(name) : name;
  const under = twins === 'alike' ? heading : lastingText(heading);
  const place = twins === 'none' || anchors.length ? {} : placeAmongLikes(element, { role, words, under, near });
  const target = place && { role, name: words, under, near: near.length ? near : undefined, ...place };
  const cells = cellsOf(parts.slice(0, MOST_CELLS));
  const telling = twins === 'none' ? cells : cells.filter(({ text }) => anchors.map(wordsOf).includes(text));
  return { target, selector, cells: telling, hasTwins: twins !== 'none' };
}

/** Those that say which thing it is for. Amounts and dates change, so they count only where nothing else would do.
 * @param {Identity} identity @param {string[] | null} row All the texts of its row or card, if it is in one. */
function markingTexts({ marks, anchors, ordinal, twins }, row) {
  const isSteady = (/** @type {string} */ mark) => !isValue(mark) && mark !== ordinal && lastingText(mark) === mark;
  const isNaming = (/** @type {string} */ mark) => isSteady(mark) && !AMOUNT_OR_DATE.test(mark);
  if (twins === 'none') {
    const naming = row?.filter(isNaming) ?? marks.filter((it) => isSteady(it) && (!/\d/.test(it) || serialsIn(it)));
    return [...new Set(naming)].slice(0, TEXTS_WHEN_ALONE);
  }
  if (!anchors.length) return marks.filter(isSteady);
  const own = anchors.some(isNaming) ? anchors.filter(isNaming).slice(0, ANCHORS_KEPT) : anchors.slice(0, 1);
  return [...new Set([marks.find(isNaming) ?? own[0], ...own])].map(wordsOf).filter(Boolean);
}

/** @param {string} text */
function lastingText(text) {
  return steadyText(text).replace(GREETING, '#');
}

/** Null if the description does not even find it. @param {Element} element @param {Description} description */
function placeAmongLikes(element, description) {
  const likes = fitting(description, walk(true), null).filter(({ likeness }) => likeness === Likeness.exact);
  const nth = likes.findIndex((like) => like.element === element);
  if (nth < 0) return null;
  return likes.length === 1 ? {} : { nth, of: likes.length };
}

/** @param {Element} element @param {number} handle */
function selectorOf(element, handle) {
  const targets = cluesTo(element, handle).own.map(({ target }) => /** @type {Record<string, string>} */ (target));
  const isSole = (/** @type {string} */ css) => queryDeep(document, css).length === 1;
  return targets.find(({ css, test_id, text }) => test_id || text || (css && isSole(css))) ?? null;
}
