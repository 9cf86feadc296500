// Turns a target into the elements that it best describes.
import { candidate, introduction } from './candidates.js';
import { CONTROL_ROLES, FIELD_ROLES, TICK_ROLES } from './controls.js';
import { holds, lineage } from './dom.js';
import { fitting } from './durable.js';
import { checkedOf, isTextField } from './fields.js';
import { isRendered } from './geometry.js';
import { findAgain } from './healing.js';
import { hashOf } from './lines.js';
import { Likeness, Matcher, isLoose } from './matching.js';
import { Issuer, elementOf } from './refs.js';
import { pieceFor } from './render.js';
import { roleOf } from './role.js';
import { liveRoots } from './roots.js';
import { walk } from './walk.js';

/** @typedef {import('./matching.js').Match} Match */
/** @typedef {'press' | 'type' | 'tick' | 'choose' | 'hold' | 'see' | 'inspect'} Purpose */
/**
 * @typedef {object} Query
 * @property {string} [css]
 * @property {string} [testId]
 * @property {string} [role]
 * @property {string} [words] A name, or a text.
 * @property {boolean} [exact]
 * @property {number[]} [barred] The hashes of texts in which the words are not to be found. If it is given, the answer
 * has each longer text that they were found in.
 * @property {string} [under] With this or `near`, the query is a durable description.
 * @property {string[]} [near]
 * @property {{ x: number, y: number }} [point]
 * @property {number} [within]
 * @property {number} listed How many of the best matches to describe.
 * @property {Purpose} purpose
 */

/** Each outweighs all those after it. Any element can be clicked, so there the words come before the kind. */
const Weight = { shown: 1000, fitToEdit: 100, likeness: 10, fitToPress: 4, uncovered: 1 };
const EDITING = new Set(['type', 'tick', 'choose', 'hold']);

/** Null if the query's selector is not valid. @param {Query} query */
export function search(query) {
  if (query.css !== undefined && !isSelector(query.css)) return null;
  const lines = walk(true);
  const scope = query.within === undefined ? null : elementOf(query.within);
  const isScopeGone = query.within !== undefined && !scope;
  const isDurable = query.under !== undefined || query.near !== undefined;
  const matcher = isDurable ? null : new Matcher(query, lines, scope);
  const matches = isScopeGone ? [] : (matcher?.matches() ?? fitting(query, lines, scope));
  const modal = topModal();
  const byRank = Map.groupBy(matches, (match) => rankOf(match, query.purpose, modal));
  const rank = Math.max(0, ...byRank.keys());
  const tied = [...new Map(byRank.get(rank)?.map((match) => [match.element, match])).values()];
  const best = query.words === undefined ? tied : innermostOf(tied);
  const issuer = new Issuer(lines);
  const isFragment = (/** @type {Match} */ { likeness }) => likeness === Likeness.fragment;
  const candidates = best.slice(0, query.listed).map((match) => ({
    ...candidate(match.piece ?? pieceFor(match.element), issuer, match.line),
    fragment: isFragment(match),
  }));
  const longerTexts = query.barred && matcher ? [...matcher.longerTexts] : [];
  return {
    rank,
    count: best.length,
    fragments: best.filter(isFragment).length,
    shown: rank >= Weight.shown,
    healed: isDurable && best.some(({ likeness }) => likeness < Likeness.exact),
    loose: best.some(isLoose),
    candidates,
    identities: issuer.issued,
    longer: longerTexts.map((text) => [hashOf(text), text.toWellFormed()]),
  };
}

/** @param {Element} element */
export function introduce(element) {
  return introduction(element, walk());
}

/** @param {Parameters<typeof findAgain>[0]} ref */
export function resolve(ref) {
  return findAgain(ref);
}

/** Higher is better. @param {Match} match @param {Purpose} purpose @param {Element | undefined} modal */
function rankOf({ element, piece, likeness }, purpose, modal) {
  // A listed control that is not drawn is operated through its label.
  const isShown = purpose === 'inspect' || piece !== undefined || isRendered(element);
  const isFit = suits(element, piece?.role ?? roleOf(element), purpose);
  const isUncovered = !modal || holds(modal, element);
  return (
    Number(isShown) * Weight.shown +
    Number(isFit) * (EDITING.has(purpose) ? Weight.fitToEdit : Weight.fitToPress) +
    Math.max(likeness, Likeness.part) * Weight.likeness +
    Number(isUncovered) * Weight.uncovered
  );
}

/** @param {Element} element @param {string} role @param {Purpose} purpose */
function suits(element, role, purpose) {
  if (purpose === 'type') return isTextField(element);
  if (purpose === 'tick') return TICK_ROLES.has(role) || checkedOf(element) !== null;
  if (purpose === 'choose')
    return element instanceof HTMLSelectElement || role === 'combobox' || (role === 'listbox' && !isPopup(element));
  return (purpose === 'hold' ? FIELD_ROLES : CONTROL_ROLES).has(role);
}

/** An open list has the name of the control that opened it. @param {Element} list */
function isPopup(list) {
  return (
    Boolean(list.id) && document.querySelector(`[role=combobox][aria-controls~="${CSS.escape(list.id)}"]`) !== null
  );
}

/** Words that are in one element are also in those around it. @param {Match[]} matches */
function innermostOf(matches) {
  const outer = new Set(matches.flatMap(({ element }) => [...lineage(element)].slice(1)));
  return matches.filter(({ element }) => !outer.has(element));
}

function topModal() {
  return liveRoots()
    .flatMap((root) => [...root.querySelectorAll(':modal, [aria-modal=true]')])
    .findLast(isRendered);
}

/** @param {string} selector */
export function isSelector(selector) {
  try {
    document.createDocumentFragment().querySelector(selector);
    return true;
  } catch {
    return false;
  }
}
