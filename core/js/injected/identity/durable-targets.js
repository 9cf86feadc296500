// Durable targets, which a recording replays: an element's identity in words that do not depend on the DOM's structure.
import { isCalledInMarkup } from '../a11y/controls.js';
import { tidy } from '../dom/text.js';
import { contains, queryDeep } from '../dom/tree.js';
import { piecesOf, plainText } from '../snapshot/lines.js';
import { walk } from '../snapshot/walk.js';
import { DIALOGS, DuplicateIndex } from './duplicates.js';
import { entryOf } from './handles.js';
import { isValue } from './identity.js';
import { clues } from './locators.js';
import { Surroundings, ancestorOf } from './surroundings.js';
import { differOnlyInCounts, idNumbersIn, stableText } from './text-changes.js';
import { MatchQuality, fold } from './text-match.js';
/** @import { Setting } from './identity.js' */
/** @import { Match } from './matcher.js' */
/** @import { Part } from './surroundings.js' */

/** @typedef {Pick<Api.SearchRequest, 'role' | 'words' | 'under' | 'near' | 'around'> & { exact?: boolean }} Description */

const BOXES_CLIMBED = 8;
const MOST_CELLS = 16;
const TEXTS_WHEN_ALONE = 4;
const ANCHORS_KEPT = 2;
const AMOUNT_OR_DATE = /\d[.,:/-]\d|[\p{Sc}%]|^\d{1,2}$|^\d+ \p{L}+$|\d,? \d{4}/u;
const LIST_ITEMS = 'li, tr, [role=row], [role=listitem], [role=treeitem], [role=option], [role=tab]';
const DURATION = /^[\d.,]+ ?(ms|s)$/;
const MOST_TWINS_BY_ORDER = 20;
const LONGEST_HINT = 60;
const GREETING = /\bgood (morning|afternoon|evening)\b/i;

/** The elements that fit a description. One that fits only with leniency is less than an exact match.
 * @param {Description} description @param {Line[]} lines @param {Element | null} scope
 * @returns {Match[]} */
export function matchDurable({ role, words, under, near, around, exact }, lines, scope) {
  const duplicates = new DuplicateIndex(lines);
  const pieces = piecesOf(lines).filter((piece) => piece.form === 'ref' && piece.role === role);
  const matches = pieces.flatMap((piece) => {
    const element = /** @type {Element} */ (piece.node);
    if (scope && !contains(scope, element)) return [];
    let quality = qualityOf(piece.text, words ?? '');
    if (!quality && words && isCalledInMarkup(piece, words)) quality = MatchQuality.folded;
    if (quality && under != null) {
      const heading = duplicates.surroundings.headingOver(element);
      if (!differOnlyInCounts(heading, under)) quality = Math.min(quality, qualityOf(heading, under));
    }
    if (quality && near?.length) quality = Math.min(quality, qualityAround(piece, near, duplicates));
    return quality === MatchQuality.exact || (quality && !exact) ? [{ element, piece, quality }] : [];
  });
  return (around ?? []).reduce((left, text) => {
    const isUnder = (/** @type {Element} */ one) => qualityOf(duplicates.surroundings.headingOver(one), text);
    const beside = left.filter(({ element, piece }) => isUnder(element) || qualityAround(piece, [text], duplicates));
    // While the page still has the text, an element that is away from it is another one.
    return beside.length || hasText(lines, text) ? beside : left;
  }, matches);
}

/** @param {Line[]} lines @param {string} wanted */
function hasText(lines, wanted) {
  const isProse = (/** @type {Piece} */ { role }) => !role || role === 'heading';
  const texts = lines.flatMap(({ pieces }) => [plainText(pieces), ...pieces.filter(isProse).map(({ text }) => text)]);
  return texts.some((text) => qualityOf(text, wanted));
}

/** In a description, `#` stands for a clock, a badge or the greeting of the hour.
 * @param {string} text @param {string} wanted */
function qualityOf(text, wanted) {
  const [tidied, spellings] = [tidy(wanted), [text, stableText(text), durableText(text)]];
  if (spellings.includes(tidied)) return MatchQuality.exact;
  return spellings.map(fold).includes(fold(tidied)) ? MatchQuality.folded : MatchQuality.none;
}

/** @param {Piece} piece @param {string[]} near @param {DuplicateIndex} duplicates */
function qualityAround(piece, near, duplicates) {
  const { setting, marks, twins } = duplicates.groupOf(piece).identityOf(piece.node);
  const element = /** @type {Element} */ (piece.node);
  // A plain box may be a whole list, whose other rows say nothing of this element.
  const isInBox = setting.kind !== 'record' && twins === 'none';
  const { surroundings } = duplicates;
  const parts = isInBox ? nearestParts(element, surroundings) : surroundings.partsAround(element, setting);
  const unplaced = [...marks, ...parts.map(({ text }) => text)].map((text) => ({ text: markText(text), place: '' }));
  const cells = isInBox ? unplaced : [...unplaced, ...cellsOf(parts)];
  const isRecord = setting.kind === 'record';
  const bestFor = (/** @type {string} */ wanted) =>
    Math.max(0, ...cells.map((cell) => qualityOfCell(cell, wanted, isRecord)));
  return Math.min(...near.map(bestFor));
}

/** A record's text is data, so "Sugar" is not "sugar". Only its column's header is a label, which may be restyled.
 * @param {{ text: string, place: string }} cell @param {string} wanted @param {boolean} isRecord */
function qualityOfCell({ text, place }, wanted, isRecord) {
  const quality = qualityOf(place + text, wanted);
  const isOtherRecord = isRecord && qualityOf(text, tidy(wanted).slice(place.length)) !== MatchQuality.exact;
  return quality < MatchQuality.exact && isOtherRecord ? MatchQuality.none : quality;
}

/** Each text of a row, with its position: its column's header, or `first`.
 * @param {Part[]} parts */
function cellsOf(parts) {
  return parts.map(({ text, node }, index) => {
    const cell = node.parentElement?.closest('td, th');
    const heads = cell?.closest('table')?.rows[0];
    const head = cell instanceof HTMLTableCellElement && heads !== cell.parentElement && heads?.cells[cell.cellIndex];
    const header = head && (head.localName === 'th' || head.closest('thead')) && tidy(head.textContent);
    return { text: markText(text), place: header ? `${header}: ` : index ? '' : 'first: ' };
  });
}

/** @param {Element} element @param {Surroundings} surroundings */
function nearestParts(element, surroundings) {
  for (let reach = 1; reach <= BOXES_CLIMBED; reach++) {
    const parts = surroundings.partsAround(element, { kind: 'pane', reach });
    if (parts.some(({ text, node }) => !isValue(text) && !node.parentElement?.closest('label'))) return parts;
  }
  return [];
}

/** @param {string} mark */
function markText(mark) {
  return isValue(mark) ? mark.slice(1) : mark;
}

/** How to find an element in a later session: by its identity if a snapshot lists it, and else by a selector.
 * `target` demands all that is around it, for a twin or a risky step. `lenient` is for any other element, and
 * `byOrder` for a twin whose own text turns out to differ in each run.
 * @param {Element} element @param {number} handle @param {boolean} wantsSelector Whether to give one in any case. */
export function durable(element, handle, wantsSelector) {
  const entry = entryOf(handle);
  const selector = wantsSelector || !entry?.isListed ? selectorOf(element, handle) : null;
  if (!entry?.isListed) return { selector };
  const { role, name, heading, twins, setting, count } = entry.identity;
  // How long something took is different in every run.
  const [marks, anchors] = [entry.identity.marks, entry.identity.anchors].map((all) =>
    all.filter((it) => !DURATION.test(it)),
  );
  const isInRow = setting.kind === 'record' && !ancestorOf(element, setting.reach)?.matches(DIALOGS);
  const parts = isInRow ? new Surroundings().partsAround(element, setting) : [];
  const near = markingTexts({ ...entry.identity, marks, anchors }, isInRow ? parts.map(({ text }) => text) : null);
  // In a form that stands alone, what the fields hold names no record.
  const isEntry = (/** @type {Part} */ { text }) => isValue(text) && twins === 'none' && !element.closest(LIST_ITEMS);
  const cells = cellsOf(parts.slice(0, MOST_CELLS)).filter((_, nth) => !isEntry(parts[nth]));
  if (twins === 'none') {
    const own = { role, name: stableText(name) };
    const { strict, lenient } = contextWhenAlone(element, setting, durableText(heading), near);
    return { target: { ...own, ...strict }, lenient: { ...own, ...lenient }, selector, cells, hasTwins: false };
  }
  const under = twins === 'alike' ? heading : durableText(heading);
  const place = anchors.length ? {} : indexAmongMatches(element, { role, words: name, under, near });
  const target = place && { role, name, under, near: near.length ? near : undefined, ...place };
  const telling = cells.filter(({ text }) => anchors.map(markText).includes(text));
  const isNumbered = count <= MOST_TWINS_BY_ORDER && near.some((text) => /\d/.test(text));
  const order = isNumbered && indexAmongMatches(element, { role, words: name, under });
  return { target, byOrder: order ? { role, name, under, ...order } : null, selector, cells: telling, hasTwins: true };
}

/** The surroundings of an element with no twin. `lenient` demands a text only if it names a record. The heading, and a
 * text of its form, may yet tell it from a twin that comes later.
 * @param {Element} element @param {Setting} setting @param {string} heading @param {string[]} texts */
function contextWhenAlone(element, setting, heading, texts) {
  const parts = new Surroundings().partsAround(element, setting);
  const holderOf = (/** @type {string} */ text) => parts.find((part) => part.text === text)?.node.parentElement;
  const isOfOtherItem = (/** @type {string} */ text) =>
    holderOf(text)?.closest(LIST_ITEMS)?.contains(element) === false;
  const own = texts.filter((text) => !isOfOtherItem(text) && text !== heading);
  const isTitle = (/** @type {string} */ text) =>
    idNumbersIn(text) || (text === parts[0]?.text && holderOf(text)?.matches('b, strong'));
  const isLabel = (/** @type {string} */ text) => holderOf(text)?.closest('label, legend');
  const naming = own.filter((text) => (setting.kind === 'record' && !isLabel(text)) || isTitle(text));
  const isOfForm = (/** @type {string} */ text) => holderOf(text)?.closest('form')?.contains(element);
  const inForm = own.filter((text) => !naming.includes(text) && text.length <= LONGEST_HINT && isOfForm(text));
  const [under, hint] = idNumbersIn(heading) ? [heading, ''] : ['', heading];
  const around = [hint, ...inForm.slice(0, 1)].filter(Boolean);
  return { strict: contextOf(heading, own, []), lenient: contextOf(under, naming, around) };
}

/** A durable target has at least one of these fields. @param {string} under @param {string[]} near
 * @param {string[]} around */
function contextOf(under, near, around) {
  const isBare = !under && !near.length;
  return {
    under: under || undefined,
    near: near.length ? near : undefined,
    around: around.length || isBare ? around : undefined,
  };
}

/** The texts that say which item it belongs to. Amounts and dates change, so they are the last resort.
 * @param {Identity} identity @param {string[] | null} row All the texts of its row or card, if it is in one. */
function markingTexts({ marks, anchors, ordinal, twins }, row) {
  const isStable = (/** @type {string} */ mark) => !isValue(mark) && mark !== ordinal && durableText(mark) === mark;
  const isNaming = (/** @type {string} */ mark) => isStable(mark) && !AMOUNT_OR_DATE.test(mark);
  if (twins === 'none') {
    const naming = row?.filter(isNaming) ?? marks.filter((it) => isStable(it) && (!/\d/.test(it) || idNumbersIn(it)));
    return [...new Set(naming)].slice(0, TEXTS_WHEN_ALONE);
  }
  if (!anchors.length) return marks.filter(isStable);
  const own = anchors.some(isNaming) ? anchors.filter(isNaming).slice(0, ANCHORS_KEPT) : anchors.slice(0, 1);
  return [...new Set([marks.find(isNaming) ?? own[0], ...own])].map(markText).filter(Boolean);
}

/** @param {string} text */
function durableText(text) {
  return stableText(text).replace(GREETING, '#');
}

/** Its index among the elements that fit the description, or null if it does not fit itself.
 * @param {Element} element @param {Description} description */
function indexAmongMatches(element, description) {
  const matches = matchDurable(description, walk(true), null).filter(({ quality }) => quality === MatchQuality.exact);
  const nth = matches.findIndex((like) => like.element === element);
  if (nth < 0) return null;
  return matches.length === 1 ? {} : { nth, of: matches.length };
}

/** @param {Element} element @param {number} handle */
function selectorOf(element, handle) {
  const targets = clues(element, handle).own.map(({ target }) => target);
  const isSole = (/** @type {string} */ css) => queryDeep(document, css).length === 1;
  return targets.find(({ css, test_id, text }) => test_id || text || (css && isSole(css))) ?? null;
}
