// Finds the elements that match a target, and keeps the best of them.
import { CONTROL_ROLES, FIELD_ROLES, TICK_ROLES } from './controls.js';
import { closest, holds, parentOf, queryDeep, tidy } from './dom.js';
import { checkedOf, isTextField } from './fields.js';
import { isRendered } from './geometry.js';
import { plainText } from './lines.js';
import { visibleText } from './notices.js';
import { includesWhole } from './reading.js';
import { Issuer, elementOf, findAgain } from './refs.js';
import { mention, pieceFor, writeLine, writePiece } from './render.js';
import { roleOf } from './role.js';
import { walk } from './walk.js';

/** @typedef {import('./lines.js').Line} Line */
/** @typedef {import('./lines.js').Piece} Piece */
/** @typedef {'press' | 'type' | 'tick' | 'choose' | 'hold' | 'see' | 'inspect'} Purpose */
/**
 * @typedef {object} Query
 * @property {string} [css]
 * @property {string} [testId]
 * @property {string} [role]
 * @property {string} [words] A name, or a text.
 * @property {boolean} [exact]
 * @property {{ x: number, y: number }} [point]
 * @property {number} [within]
 * @property {number} listed How many of the best matches to describe.
 * @property {Purpose} purpose
 */
/** @typedef {{ piece: Piece, likeness: number, line?: Line }} Match */

const [PART, FOLDED, EXACT] = [1, 2, 3];
const TEST_IDS = ['data-testid', 'data-test-id', 'data-test'];

/** A label's colon or asterisk is no part of what it is called. @param {string} text */
function fold(text) {
  return text
    .normalize()
    .toLowerCase()
    .replace(/[\s:*]+$/, '');
}

/** @param {Query} query @returns {(text: string) => number} */
function likenessTo({ words, exact }) {
  if (words === undefined) return () => EXACT;
  const [wanted, folded] = [tidy(words), fold(tidy(words))];
  return (text) => {
    if (text === wanted) return EXACT;
    if (exact) return 0;
    return fold(text) === folded ? FOLDED : includesWhole(fold(text), folded) ? PART : 0;
  };
}

/** @param {Piece} piece @param {Purpose} purpose */
function suits({ node, role }, purpose) {
  const element = /** @type {Element} */ (node);
  if (purpose === 'type') return isTextField(element);
  if (purpose === 'tick') return TICK_ROLES.has(role) || checkedOf(element) !== null;
  if (purpose === 'choose') return element instanceof HTMLSelectElement;
  return (purpose === 'hold' ? FIELD_ROLES : CONTROL_ROLES).has(role);
}

/** Higher is better. Any element can be clicked, so there the words decide; only a field can be filled.
 * @param {Match} match @param {Purpose} purpose @param {Element | null} modal */
function rankOf({ piece, likeness }, purpose, modal) {
  const element = /** @type {Element} */ (piece.node);
  const isReachable = !modal || holds(modal, element);
  const weight = ['type', 'tick', 'choose', 'hold'].includes(purpose) ? 100 : 4;
  const isShown =
    purpose === 'inspect' ||
    isRendered(element) ||
    (piece.form === 'ref' && CONTROL_ROLES.has(piece.role) && piece.glue !== '');
  return Number(isShown) * 1000 + likeness * 10 + Number(suits(piece, purpose)) * weight + Number(isReachable);
}

/** The smallest element that holds the matching text of a line. @param {Line} line @param {(text: string) => number} like
 * @returns {Match[]} */
function textMatches(line, like) {
  const texts = line.pieces.filter((piece) => !piece.role || piece.role === 'image');
  const single = texts.filter((piece) => like(piece.text));
  const whole = like(plainText(line.pieces));
  const inControl = line.pieces.some((piece) => piece.form === 'ref' && like(piece.text));
  const holder = (/** @type {Node} */ node) => (node instanceof Element ? node : (parentOf(node) ?? line.owner));
  if (single.length)
    return single.map((piece) => ({
      piece: unlisted(holder(piece.node)),
      likeness: Math.max(like(piece.text), texts.length === line.pieces.length ? whole : 0),
      line,
    }));
  return whole && texts.length && !inControl ? [{ piece: unlisted(line.owner), likeness: whole, line }] : [];
}

/** A piece for an element that the walk did not list; it is marked by having no glue. @param {Element} element */
function unlisted(element) {
  return { ...pieceFor(element), glue: '' };
}

/** @param {Query} query @param {Line[]} lines @returns {Match[]} */
function matchesOf(query, lines) {
  const { css, testId, role, point, purpose } = query;
  const like = likenessTo(query);
  const listed = lines.flatMap((line) =>
    line.pieces.filter((piece) => piece.form === 'ref').map((piece) => ({ piece, line })),
  );
  const byNode = new Map(listed.map((one) => [one.piece.node, one]));
  const among = (/** @type {Element[]} */ elements) =>
    elements.map((element) => ({ ...(byNode.get(element) ?? { piece: unlisted(element) }), likeness: EXACT }));

  if (css !== undefined) return among(queryDeep(document, css));
  if (testId !== undefined)
    return among(queryDeep(document, TEST_IDS.map((name) => `[${name}="${CSS.escape(testId)}"]`).join()));
  if (point) return among([document.elementFromPoint(point.x, point.y)].filter((element) => element !== null));

  const named = listed
    .filter(({ piece }) => !role || piece.role === role)
    .map((one) => {
      const { node, text, role: itsRole } = one.piece;
      const other = FIELD_ROLES.has(itsRole)
        ? /** @type {Element} */ (node).getAttribute('placeholder')
        : /^= "(.*?)"/.exec(one.piece.detail)?.[1];
      return { ...one, likeness: Math.max(like(text), other && !role ? Math.min(like(other), FOLDED) : 0) };
    });
  /** @type {Match[]} */
  const found = named.filter((match) => match.likeness);
  if (!role) found.push(...lines.flatMap((line) => textMatches(line, like)));
  if (found.length && (!role || CONTROL_ROLES.has(role))) return found;
  if (!role && purpose !== 'inspect') return found;

  const hasRole = (/** @type {Element} */ element) =>
    role
      ? roleOf(element) === role || (role === 'form' && element.localName === role)
      : CONTROL_ROLES.has(roleOf(element));
  const others = queryDeep(document, '*').filter(
    (element) => hasRole(element) && (purpose === 'inspect' || isRendered(element)),
  );
  const likeOf = (/** @type {Piece} */ piece) =>
    like(piece.text) ||
    (CONTROL_ROLES.has(piece.role) ? 0 : Math.min(like(visibleText(/** @type {Element} */ (piece.node))), PART));
  const rest = among(others)
    .map((match) => ({ ...match, likeness: likeOf(match.piece) }))
    .filter((match) => match.likeness);
  return rest.length ? rest : found;
}

/** @param {Match} match @param {Issuer} issuer */
function candidate({ piece, line }, issuer) {
  const handle = issuer.handleOf(piece);
  const own = writePiece({ ...piece, detail: '' }, issuer);
  const around =
    line && line.pieces.length > 1
      ? writeLine(line, null)
      : (issuer.issued[handle].marks[0] ?? issuer.issued[handle].heading);
  return {
    handle,
    written: own,
    around: around.slice(0, 120).toWellFormed(),
    mention: mention(/** @type {Element} */ (piece.node)),
  };
}

/** @param {string} selector */
function isSelector(selector) {
  try {
    document.createDocumentFragment().querySelector(selector);
    return true;
  } catch {
    return false;
  }
}

/** Null if the query's selector is not valid. @param {Query} query */
export function search(query) {
  if (query.css !== undefined && !isSelector(query.css)) return null;
  const lines = walk(true);
  const scope = query.within === undefined ? undefined : elementOf(query.within);
  const modal = [...document.querySelectorAll(':modal, [aria-modal=true]')].findLast(isRendered) ?? null;
  const inScope = matchesOf(query, lines).filter(
    ({ piece }) => scope === undefined || (scope && holds(scope, piece.node)),
  );
  const ranked = inScope.map((match) => ({ match, rank: rankOf(match, query.purpose, modal) }));
  const rank = ranked.reduce((best, one) => Math.max(best, one.rank), 0);
  const best = new Map(ranked.filter((one) => one.rank === rank).map(({ match }) => [match.piece.node, match]));
  // Words that are in one element are also in those around it.
  for (const node of query.words === undefined ? [] : best.keys()) {
    const parent = parentOf(node);
    if (parent) closest(parent, (outer) => void best.delete(outer));
  }
  const issuer = new Issuer(lines);
  const candidates = [...best.values()].slice(0, query.listed).map((match) => candidate(match, issuer));
  return { rank, count: best.size, shown: rank >= 1000, candidates, identities: issuer.issued };
}

/** @param {Element} element */
export function introduce(element) {
  const issuer = new Issuer(walk());
  return { control: candidate({ piece: pieceFor(element), likeness: 0 }, issuer), identities: issuer.issued };
}

/** @param {{ identity: import('./identity.js').Identity | null, handle: number | null }} ref */
export function resolve({ identity, handle }) {
  const found = findAgain(identity, handle);
  if ('intact' in found) return { intact: mention(found.intact) };
  if ('healed' in found) {
    const issuer = new Issuer(found.lines);
    return { healed: candidate({ piece: found.healed, likeness: 0 }, issuer), identities: issuer.issued };
  }
  const node = handle === null ? null : elementOf(handle);
  const { control, identities } = node && isRendered(node) ? introduce(node) : {};
  return { twins: found.twins, successor: control, identities };
}
