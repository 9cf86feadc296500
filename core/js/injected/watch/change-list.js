// An action's changes as data for the engine: a record for each line, as many as fit, and a count of the rest.
import { CONTROLS, CONTROL_ROLES, FIELD_ROLES } from '../a11y/controls.js';
import { valueOf } from '../a11y/states.js';
import { clip } from '../dom/text.js';
import { isInView } from '../dom/visibility.js';
import { digestOf, hashOf, plainText } from '../snapshot/lines.js';
import { writeLine, writePiece } from '../snapshot/render.js';
import { ROW_PREFIX } from '../snapshot/rows.js';
/** @import { HandleIssuer } from '../identity/handles.js' */
/** @import { Cause } from './attribution.js' */

/**
 * @typedef {object} LineChange
 * @property {'added' | 'altered' | 'removed'} kind
 * @property {Line} line
 * @property {Change[]} parts Its pieces that differ.
 * @property {Change[]} replaced The pieces of the line that was in its place.
 */
/** @typedef {Api.FrameReport['changes'][number]} ChangeRecord */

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
const SITE_CHROME =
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
  return came.concat(went.map(([line, parts]) => ({ kind: 'removed', line, parts, replaced: [] })));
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
  const isOperated = controls.some(({ role, states }) => !LESSER_ROLES.has(role) && !states.includes('disabled'));
  const submits = controls.some(
    ({ node }) => node instanceof Element && node.matches(':default[type=submit], button:default'),
  );
  const content = isOperated ? 4 : isOnlyLinks(line) ? 0 : 1;
  return (urgent ? 8 : owner.closest(SITE_CHROME) ? -8 : 0) + content + (submits || isInView(owner) ? 2 : 0);
}

/** @param {Line} line */
function lengthOf({ pieces }) {
  let length = 3;
  for (const { role, text, detail } of pieces)
    length += text.length + detail.length + (role ? role.length + NOTATION_LENGTH : 1);
  return Math.min(length, LONGEST_LINE);
}

/** Those that fit in the budget, in their order. @param {LineChange[]} changes */
function mostImportant(changes) {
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

/** Never cuts between the control characters around a handle. @param {string} text */
function shorten(text) {
  const cut = clip(text, LONGEST_LINE);
  return cut.lastIndexOf('\x01') > cut.lastIndexOf('\x02') ? `${cut.slice(0, cut.lastIndexOf('\x01'))}…` : cut;
}

/** Controls that came, went or changed in a line that stays are written alone.
 * @param {LineChange} change @param {HandleIssuer | null} issuer */
function write({ kind, line, parts, replaced }, issuer) {
  const refs = kind === 'removed' ? null : issuer;
  const isReworded = parts.some(({ piece, moved }) => !piece.role || moved) || replaced.some(({ altered }) => !altered);
  const isRedrawn = line.pieces.length > parts.length && parts.some(({ inNewBlock }) => inNewBlock);
  const whole = line.prefix || isReworded || isRedrawn ? writeLine(line, refs) : '';
  const pieces = whole ? line.pieces.filter(({ form }) => form !== 'unwritten') : parts.map(({ piece }) => piece);
  const written = whole || pieces.map((piece) => writePiece(piece, refs)).join(' ');
  const { role, text, value, isSecret } = pieces[0];
  const words = plainText(pieces.map((piece) => ({ ...piece, text: `${piece.text} ${piece.value}`.trim() })));
  /** @type {Api.LineContent} */
  const content = {
    lead: role && !line.prefix ? [role, text] : null,
    prose: clip(plainText(pieces.filter((piece) => /^(|link|heading)$/.test(piece.role))), LONGEST_LINE),
    value: isSecret ? '' : value,
    words: clip(words, LONGEST_LINE),
    is_plain: pieces.every((piece) => !piece.role) && written.endsWith(words),
    handles: refs ? pieces.filter(({ form }) => form === 'ref').map((piece) => refs.handleOf(piece)) : [],
    is_row: line.prefix === ROW_PREFIX,
    has_secret: pieces.some(({ isSecret }) => isSecret),
  };
  return { line: shorten(written), content };
}

/** @param {Change[]} results @returns {ChangeRecord['part']} */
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

/** @param {LineChange} change @returns {ChangeRecord['place']} */
function regionOf({ line, parts }) {
  // An alert dialog with a single button counts as a message.
  const isAlertBox = line.urgent && line.owner.closest('[role=alertdialog]')?.querySelectorAll(CONTROLS).length === 1;
  if (isAlertBox || parts.every(({ piece }) => piece.notice)) return 'message';
  return line.urgent ? 'dialog' : line.owner.closest(SITE_CHROME) ? 'menu' : 'content';
}

/** @param {LineChange} change @param {'own' | 'doubtful' | 'unexplained'} cause @param {Set<Change>} results
 * @param {HandleIssuer | null} issuer */
export function recordOf(change, cause, results, issuer) {
  const part = partOf([...change.parts, ...change.replaced].filter((one) => results.has(one)));
  return { kind: change.kind, ...write(change, issuer), part, place: regionOf(change), cause };
}

/**
 * @param {Record<Cause, Change[]>} byCause
 * @param {Set<Change>} results
 * @param {HandleIssuer} issuer
 * @param {Set<number> | null} menus Of a new page: the digests of the links that the last page had too.
 */
export function listChanges(byCause, results, issuer, menus) {
  const { own, noise } = byCause;
  // The title is worth a line only when little else changed.
  const lines = changedLines(own.filter(({ piece }) => piece.role !== 'title' || (!menus && own.length <= 2)));
  const isContent = (/** @type {LineChange} */ { line }) =>
    line.urgent || !(line.owner.closest(SITE_CHROME) || (isOnlyLinks(line) && menus?.has(linkDigest(line))));
  const [came, went] = [false, true].map((isGone) => lines.filter(({ kind }) => (kind === 'removed') === isGone));
  const [added, removed] = [mostImportant(menus ? came.filter(isContent) : came), went.slice(0, LINES_REMOVED)];
  const changes = [...added, ...removed].map((change) => recordOf(change, 'own', results, issuer));
  let uncaused = changedLines(noise).length;
  for (const cause of /** @type {const} */ (['doubtful', 'unexplained'])) {
    const [others, all] = [changedLines(byCause[cause]), new Set(byCause[cause])];
    changes.push(...others.splice(0, LINES_OF_OTHER_CAUSES).map((change) => recordOf(change, cause, all, issuer)));
    uncaused += others.length;
  }
  return { changes, omitted: { added: came.length - added.length, removed: went.length - removed.length, uncaused } };
}
