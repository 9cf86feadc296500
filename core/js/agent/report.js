// An action's changes as data for the engine: a record for each line, as many as fit, and a count of the rest.
import { CONTROLS, CONTROL_ROLES, FIELD_ROLES } from './controls.js';
import { clip } from './dom.js';
import { valueOf } from './fields.js';
import { isInView } from './geometry.js';
import { digestOf, hashOf } from './lines.js';
import { writeLine, writePiece } from './render.js';

/** @typedef {import('./attribution.js').Change} Change */
/** @typedef {import('./lines.js').Line} Line */
/**
 * @typedef {object} LineChange
 * @property {'added' | 'altered' | 'removed'} kind
 * @property {Line} line
 * @property {Change[]} parts Its pieces that differ.
 * @property {Change[]} replaced The pieces of the line that was in its place.
 */

const CHARACTERS_ADDED = 1600;
/** Toolbars must not crowd out what the page says. */
const CHARACTERS_FOR_TEXT = 400;
const LINES_WEIGHED = 2000;
/** About what a role's quotes and a ref take. */
const NOTATION_LENGTH = 10;
const LINES_REMOVED = 5;
const LINES_OF_OTHER_CAUSES = 10;
const LONGEST_LINE = 400;
const LINKS_REMEMBERED = 500;
const LESSER_ROLES = new Set(['clickable', 'heading', 'link', 'option']);
const LINK_ROLES = new Set(['clickable', 'image', 'link', 'navigation']);
const SITE_FURNITURE =
  ':is(nav, header, footer, aside, [role=navigation], [role=banner], [role=contentinfo]):not(:is(main, [role=main], article, form) *)';

/** @param {Change[]} changes @param {'+' | '-'} sign */
function byLine(changes, sign) {
  const wanted = changes.filter((change) => change.sign === sign);
  return [...Map.groupBy(wanted, (change) => change.line)];
}

/** A line that came to a block takes the place of one that went from it. @param {Change[]} changes
 * @returns {LineChange[]} */
export function changedLines(changes) {
  const gone = Map.groupBy(byLine(changes, '-').reverse(), ([line]) => line.owner);
  const came = byLine(changes, '+').map(([line, parts]) => {
    const replaced = gone.get(line.owner)?.pop()?.[1] ?? [];
    const isAltered = replaced.length > 0 || parts.every(({ moved }) => moved);
    return /** @type {LineChange} */ ({ kind: isAltered ? 'altered' : 'added', line, parts, replaced });
  });
  const left = new Set([...gone.values()].flat().map(([line]) => line));
  const went = byLine(changes, '-').filter(([line, parts]) => left.has(line) && !parts.every(({ altered }) => altered));
  return [
    ...came,
    ...went.map(([line, parts]) => /** @type {LineChange} */ ({ kind: 'removed', line, parts, replaced: [] })),
  ];
}

/** @param {Line} line */
function isOnlyLinks({ pieces }) {
  return pieces.every(({ role }) => LINK_ROLES.has(role));
}

/** A project's "Issues" is not the site's, so where a link leads counts too. @param {Line} line */
function linkDigest(line) {
  const paths = line.pieces.map(({ node }) => (node instanceof HTMLAnchorElement ? node.pathname : ''));
  return hashOf(paths.join(), digestOf([line]));
}

/** For the next page, on which the same links are the site's menus. @param {Line[]} lines */
export function linkDigests(lines) {
  const links = lines.filter(isOnlyLinks).slice(0, LINKS_REMEMBERED);
  return links.map(linkDigest);
}

/** What to do next is in dialogs, messages, fields and buttons, so those are the last to be left out.
 * @param {Line} line */
function weightOf(line) {
  const { pieces, urgent, owner } = line;
  const controls = pieces.filter(({ role }) => CONTROL_ROLES.has(role) || role === 'heading');
  const isOperated = controls.some(({ role, detail }) => !LESSER_ROLES.has(role) && !/\bdisabled\b/.test(detail));
  const submits = controls.some(
    ({ node }) => node instanceof Element && node.matches(':default[type=submit], button:default'),
  );
  const content = isOperated ? 4 : isOnlyLinks(line) ? 0 : 1;
  return (urgent ? 8 : owner.closest(SITE_FURNITURE) ? -8 : 0) + content + (submits || isInView(owner) ? 2 : 0);
}

/** @param {Line} line */
function lengthOf({ pieces }) {
  let length = 3;
  for (const { role, text, detail } of pieces)
    length += text.length + detail.length + (role ? role.length + NOTATION_LENGTH : 1);
  return Math.min(length, LONGEST_LINE);
}

/** Those that fit in the budget, in their order. @param {LineChange[]} changes */
function mostTelling(changes) {
  const candidates = changes.filter(({ line }, nth) => nth < LINES_WEIGHED || line.urgent);
  const costed = candidates.map((change) => ({ change, length: lengthOf(change.line) }));
  if (costed.reduce((sum, { length }) => sum + length, 0) <= CHARACTERS_ADDED) return candidates;
  const weighed = costed.map((one) => ({ ...one, weight: weightOf(one.change.line) }));
  const heaviestFirst = weighed.toSorted((a, b) => b.weight - a.weight);
  let room = CHARACTERS_ADDED;
  /** @type {Set<LineChange>} */
  const kept = new Set();
  const take = (/** @type {typeof costed} */ wanted, /** @type {number} */ reserve) => {
    for (const { change, length } of wanted.filter((one) => !kept.has(one.change))) {
      if (length > room - reserve) break;
      room -= length;
      kept.add(change);
    }
  };
  const inView = weighed.filter(
    ({ change: { line }, weight }) => weight > 0 && !isOnlyLinks(line) && isInView(line.owner),
  );
  take(heaviestFirst, CHARACTERS_FOR_TEXT);
  take(inView, 0);
  take(heaviestFirst, 0);
  return candidates.filter((change) => kept.has(change));
}

/** A cut must not split a handle's mark. @param {string} text */
function shorten(text) {
  const cut = clip(text, LONGEST_LINE);
  return cut.lastIndexOf('\x01') > cut.lastIndexOf('\x02') ? `${cut.slice(0, cut.lastIndexOf('\x01'))}…` : cut;
}

/** Controls that came, went or changed in a line that stays are written alone.
 * @param {LineChange} change @param {import('./refs.js').Issuer | null} issuer */
function write({ kind, line, parts, replaced }, issuer) {
  const refs = kind === 'removed' ? null : issuer;
  const isReworded = parts.some(({ piece, moved }) => !piece.role || moved) || replaced.some(({ altered }) => !altered);
  const isRedrawn = line.pieces.length > parts.length && parts.some(({ inNewBlock }) => inNewBlock);
  const whole = line.prefix || isReworded || isRedrawn ? writeLine(line, refs) : '';
  return shorten(whole || parts.map(({ piece }) => writePiece(piece, refs)).join(' '));
}

/** @param {Change[]} results */
function partOf(results) {
  const isField = (/** @type {Change} */ { piece }) => FIELD_ROLES.has(piece.role);
  const isNewControl = (/** @type {Change} */ { sign, altered, piece }) =>
    sign === '+' && !altered && piece.form === 'ref' && piece.role !== 'heading';
  const isEmptied = (/** @type {Change} */ { altered, piece }) =>
    altered && !valueOf(/** @type {Element} */ (piece.node));
  if (!results.length) return 'incidental';
  if (results.some(isNewControl)) return 'new_control';
  if (!results.every(isField)) return 'content';
  return results.every(isEmptied) ? 'emptied_field' : 'field';
}

/** @param {LineChange} change */
function placeOf({ line, parts }) {
  // With nothing to choose from, a dialog only tells.
  const isAlertBox = line.urgent && line.owner.closest('[role=alertdialog]')?.querySelectorAll(CONTROLS).length === 1;
  if (isAlertBox || parts.every(({ piece }) => piece.notice)) return 'message';
  return line.urgent ? 'dialog' : line.owner.closest(SITE_FURNITURE) ? 'menu' : 'content';
}

/** @param {LineChange} change @param {'own' | 'doubtful' | 'unexplained'} cause @param {Set<Change>} results
 * @param {import('./refs.js').Issuer | null} issuer */
export function recordOf(change, cause, results, issuer) {
  const part = partOf([...change.parts, ...change.replaced].filter((one) => results.has(one)));
  return { kind: change.kind, line: write(change, issuer), part, place: placeOf(change), cause };
}

/**
 * @param {{ own: Change[], doubtful: Change[], unexplained: Change[], noise: Change[] }} changes
 * @param {Set<Change>} results
 * @param {import('./refs.js').Issuer} issuer
 * @param {Set<number> | null} menus Of a new page: the digests of the links that the last page had too.
 */
export function listChanges({ own, doubtful, unexplained, noise }, results, issuer, menus) {
  // The title is worth a line only when little else changed.
  const lines = changedLines(own.filter(({ piece }) => piece.role !== 'title' || (!menus && own.length <= 2)));
  const isContent = (/** @type {LineChange} */ { line }) =>
    line.urgent || !(line.owner.closest(SITE_FURNITURE) || (isOnlyLinks(line) && menus?.has(linkDigest(line))));
  const [came, went] = [false, true].map((isGone) => lines.filter(({ kind }) => (kind === 'removed') === isGone));
  const [added, removed] = [mostTelling(menus ? came.filter(isContent) : came), went.slice(0, LINES_REMOVED)];
  const changes = [...added, ...removed].map((change) => recordOf(change, 'own', results, issuer));
  let uncaused = changedLines(noise).length;
  for (const [cause, some] of /** @type {const} */ ([
    ['doubtful', doubtful],
    ['unexplained', unexplained],
  ])) {
    const [others, all] = [changedLines(some), new Set(some)];
    changes.push(...others.splice(0, LINES_OF_OTHER_CAUSES).map((change) => recordOf(change, cause, all, issuer)));
    uncaused += others.length;
  }
  return { changes, omitted: { added: came.length - added.length, removed: went.length - removed.length, uncaused } };
}
