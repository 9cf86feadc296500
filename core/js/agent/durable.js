// Targets that outlast a page: an element's identity, in words that say nothing of the tree.
import { cluesTo } from './clues.js';
import { holds, queryDeep, tidy } from './dom.js';
import { ancestorOf, isValue } from './identity.js';
import { Census, DIALOGS } from './kin.js';
import { Likeness, fold } from './matching.js';
import { entryOf } from './refs.js';
import { walk } from './walk.js';
import { isRecounted, steadyText } from './wording.js';

/** @typedef {import('./identity.js').Identity} Identity */
/** @typedef {import('./lines.js').Piece} Piece */
/** @typedef {{ role?: string, words?: string, under?: string, near?: string[] }} Description */

const BOXES_CLIMBED = 8;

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

/** In a description, `#` stands for a clock or a badge. @param {string} text @param {string} wanted */
function likenessOf(text, wanted) {
  const [tidied, spellings] = [tidy(wanted), [text, steadyText(text)]];
  if (spellings.includes(tidied)) return Likeness.exact;
  return spellings.map(fold).includes(fold(tidied)) ? Likeness.folded : Likeness.none;
}

/** A row, card or dialog must have every text. A plain box may have lost all but one.
 * @param {Piece} piece @param {string[]} near @param {Census} census */
function likenessAround(piece, near, census) {
  const { setting, marks, twins } = census.kinOf(piece).identityOf(piece.node);
  const element = /** @type {Element} */ (piece.node);
  // A plain box may be a whole list, whose other rows say nothing of this element.
  const isInBox = setting.kind !== 'record' && twins === 'none';
  const parts = isInBox ? nearestParts(element, census.survey) : census.survey.partsAround(element, setting);
  const texts = [...marks, ...parts.map(({ text }) => text)].map(wordsOf);
  const found = near.map((wanted) => Math.max(Likeness.none, ...texts.map((text) => likenessOf(text, wanted))));
  const least = Math.min(...found);
  return least || (isInBox && found.some(Boolean) ? Likeness.folded : Likeness.none);
}

/** @param {Element} element @param {import('./identity.js').Survey} survey */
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
  const { role, name, heading, twins, anchors } = entry.identity;
  const near = markingTexts(element, entry.identity);
  const words = twins === 'none' ? steadyText(name) : name;
  const under = twins === 'alike' ? heading : steadyText(heading);
  const place = twins === 'none' || anchors.length ? {} : placeAmongLikes(element, { role, words, under, near });
  const target = place && { role, name: words, under, near: near.length ? near : undefined, ...place };
  return { target, selector, anchors: anchors.map(wordsOf), hasTwins: twins !== 'none' };
}

/** As few as tell it from its twins, since the rest of a row may change. @param {Element} element
 * @param {Identity} identity */
function markingTexts(element, { marks, anchors, ordinal, setting, twins }) {
  const steady = marks.filter((mark) => !isValue(mark) && mark !== ordinal && steadyText(mark) === mark);
  if (twins !== 'none') {
    const anchor = anchors.find((one) => !isValue(one)) ?? anchors[0];
    return anchor ? [...new Set([steady[0] ?? anchor, anchor])].map(wordsOf).filter(Boolean) : steady;
  }
  if (setting.kind === 'pane') return steady.filter((mark) => !/\d/.test(mark));
  return ancestorOf(element, setting.reach)?.matches(DIALOGS) ? steady : steady.slice(0, 1);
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
