// Ranks the elements that match a target, and answers with the best.
import { CONTROL_ROLES, FIELD_ROLES, TICK_ROLES } from '../a11y/controls.js';
import { segmentsIn } from '../a11y/date-segments.js';
import { roleOf } from '../a11y/role.js';
import { checkedOf, isTextField } from '../a11y/states.js';
import { contains, lineage } from '../dom/tree.js';
import { isRendered, topModal } from '../dom/visibility.js';
import { hashOf } from '../snapshot/lines.js';
import { pieceFor } from '../snapshot/render.js';
import { walk } from '../snapshot/walk.js';
import { candidate } from './candidates.js';
import { matchDurable } from './durable-targets.js';
import { HandleIssuer, elementOf } from './handles.js';
import { EDITING, Matcher, elementsAt } from './matcher.js';
import { MatchQuality, isLoose } from './text-match.js';
/** @import { Match } from './matcher.js' */

/** Each outweighs all those after it. Any element can be clicked, so for a click the text counts more than the role. */
const Weight = { shown: 1000, fitToEdit: 100, quality: 10, fitToPress: 4, uncovered: 2, stated: 1 };

/** Null if the query's selector is not valid. @param {number | null} within @param {Api.SearchRequest} query */
export function search(within, query) {
  if ((query.css != null && !isSelector(query.css)) || (query.xpath != null && !elementsAt(query.xpath))) return null;
  const lines = walk(true);
  const scope = within === null ? null : elementOf(within);
  const isScopeGone = within !== null && !scope;
  const isDurable = query.under != null || query.near != null;
  const matcher = isDurable ? null : new Matcher(query, lines, scope);
  const matches = isScopeGone ? [] : (matcher?.matches() ?? matchDurable(query, lines, scope));
  const modal = topModal();
  const byRank = Map.groupBy(matches, (match) => rankOf(match, query.purpose, modal));
  const rank = Math.max(0, ...byRank.keys());
  const tied = [...new Map(byRank.get(rank)?.map((match) => [match.element, match])).values()];
  const best = query.words == null ? tied : innermostOf(tied);
  const issuer = new HandleIssuer(lines);
  const isFragment = (/** @type {Match} */ { quality }) => quality === MatchQuality.fragment;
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
    healed: isDurable && best.some(({ quality }) => quality < MatchQuality.exact),
    loose: best.some(({ quality }) => isLoose(quality)),
    candidates,
    identities: issuer.issued,
    longer: longerTexts.map((text) => /** @type {[number, string]} */ ([hashOf(text), text.toWellFormed()])),
  };
}

/** Higher is better. @param {Match} match @param {Api.Purpose} purpose @param {Element | undefined} modal */
function rankOf({ element, piece, quality, isGuessed }, purpose, modal) {
  // A box with no label is named after the text beside it, and a click on those words is for that text.
  const yields = Boolean(isGuessed) && purpose === 'press';
  // A listed control that is not drawn is operated through its label.
  const isShown = purpose === 'inspect' || piece !== undefined || isRendered(element);
  const isFit = !yields && suits(element, piece?.role ?? roleOf(element), purpose);
  const isUncovered = !modal || contains(modal, element);
  return (
    Number(isShown) * Weight.shown +
    Number(isFit) * (EDITING.has(purpose) ? Weight.fitToEdit : Weight.fitToPress) +
    Math.max(yields ? Math.min(quality, MatchQuality.folded) : quality, MatchQuality.part) * Weight.quality +
    Number(isUncovered) * Weight.uncovered +
    Number(!yields) * Weight.stated
  );
}

/** @param {Element} element @param {string} role @param {Api.Purpose} purpose */
function suits(element, role, purpose) {
  if (purpose === 'type') return isTextField(element) || (role === 'group' && segmentsIn(element) !== null);
  if (purpose === 'tick') return TICK_ROLES.has(role) || checkedOf(element) !== null;
  if (purpose === 'choose')
    return element instanceof HTMLSelectElement || role === 'combobox' || (role === 'listbox' && !isPopup(element));
  return (purpose === 'read_value' ? FIELD_ROLES : CONTROL_ROLES).has(role);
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

/** @param {string} selector */
export function isSelector(selector) {
  try {
    document.createDocumentFragment().querySelector(selector);
    return true;
  } catch {
    return false;
  }
}
