// Writes an action's changes as a short diff in snapshot notation.
import { CONTROL_ROLES } from './controls.js';
import { clip } from './dom.js';
import { isInView } from './geometry.js';
import { writeLine, writePiece } from './render.js';

/** @typedef {import('./attribution.js').Change} Change */
/** @typedef {import('./lines.js').Line} Line */

const CHARACTERS_ADDED = 1600;
/** Toolbars must not crowd out what the page says. */
const CHARACTERS_FOR_TEXT = 400;
const LINES_WEIGHED = 2000;
/** About what a role's quotes and a ref take. */
const NOTATION_LENGTH = 10;
const LINES_REMOVED = 5;
const LONGEST_LINE = 400;
const LESSER_ROLES = new Set(['clickable', 'heading', 'link', 'option']);
const SITE_FURNITURE =
  ':is(nav, header, footer, aside, [role=navigation], [role=banner], [role=contentinfo]):not(:is(main, [role=main], article, form) *)';

/** @param {Change[]} changes @param {'+' | '-'} sign */
function linesOf(changes, sign) {
  return Map.groupBy(
    changes.filter((change) => change.sign === sign),
    (change) => change.line,
  );
}

/** A cut must not split a handle's mark. @param {string} text */
function shorten(text) {
  const cut = clip(text, LONGEST_LINE);
  return cut.lastIndexOf('\x01') > cut.lastIndexOf('\x02') ? `${cut.slice(0, cut.lastIndexOf('\x01'))}…` : cut;
}

/** Of a new page its own content, not what every page of the site has; the title only when little else changed.
 * @param {Change[]} changes @param {boolean} isNewPage */
export function worthTelling(changes, isNewPage) {
  if (!isNewPage) return changes.filter(({ piece }) => piece.role !== 'title' || changes.length <= 2);
  const isContent = (/** @type {Line} */ { urgent, owner }) => urgent || !owner.closest(SITE_FURNITURE);
  return changes.filter(
    ({ piece, line }) => piece.role !== 'title' && (piece.role !== 'form' || piece.text) && isContent(line),
  );
}

/** What to do next is in dialogs, messages, fields and buttons, so those are the last to be left out.
 * @param {Line} line */
function weightOf({ pieces, urgent, owner }) {
  const controls = pieces.filter(({ role }) => CONTROL_ROLES.has(role) || role === 'heading');
  const isOperated = controls.some(({ role, detail }) => !LESSER_ROLES.has(role) && !/\bdisabled\b/.test(detail));
  const submits = controls.some(
    ({ node }) => node instanceof Element && node.matches(':default[type=submit], button:default'),
  );
  return (urgent ? 8 : 0) + (isOperated ? 4 : Number(controls.length > 0)) + (submits || isInView(owner) ? 2 : 0);
}

/** @param {Line} line */
function lengthOf({ pieces }) {
  let length = 3;
  for (const { role, text, detail } of pieces)
    length += text.length + detail.length + (role ? role.length + NOTATION_LENGTH : 1);
  return Math.min(length, LONGEST_LINE);
}

/** The lines that fit in the budget. @param {Line[]} lines */
function mostTelling(lines) {
  const costed = lines.slice(0, LINES_WEIGHED).map((line) => ({ line, length: lengthOf(line) }));
  if (costed.reduce((sum, { length }) => sum + length, 0) <= CHARACTERS_ADDED) return new Set(lines);
  const weighed = costed.map((one) => ({ ...one, weight: weightOf(one.line) })).sort((a, b) => b.weight - a.weight);
  let room = CHARACTERS_ADDED;
  /** @type {Set<Line>} */
  const kept = new Set();
  const take = (/** @type {typeof costed} */ wanted, /** @type {number} */ reserve) => {
    for (const { line, length } of wanted.filter((one) => !kept.has(one.line))) {
      if (length > room - reserve) break;
      room -= length;
      kept.add(line);
    }
  };
  take(weighed, CHARACTERS_FOR_TEXT);
  take(
    costed.filter(({ line }) => isInView(line.owner)),
    0,
  );
  take(weighed, 0);
  return kept;
}

/** `+` came, `-` went, and `~` took the place of what was there. @param {Change[]} changes
 * @param {import('./refs.js').Issuer | null} issuer */
export function writeChanges(changes, issuer) {
  const [added, removed] = [linesOf(changes, '+'), linesOf(changes, '-')];
  const [ownersNow, ownersThen] = [added, removed].map((lines) => new Set([...lines.keys()].map((line) => line.owner)));
  const gone = [...removed].filter(
    ([line, parts]) => !ownersNow.has(line.owner) && !parts.every(({ altered }) => altered),
  );
  const came = [...added.keys()];
  const shown = mostTelling(came);

  /** @param {Line} line @param {Change[]} parts @param {import('./refs.js').Issuer | null} refs */
  const write = (line, parts, refs) => {
    const isWhole = line.prefix || parts.some(({ piece }) => !piece.role);
    return shorten(isWhole ? writeLine(line, refs) : parts.map(({ piece }) => writePiece(piece, refs)).join(' '));
  };
  const written = [...added]
    .filter(([line]) => shown.has(line))
    .map(([line, parts]) => `${ownersThen.has(line.owner) ? '~' : '+'} ${write(line, parts, issuer)}`);
  if (came.length > shown.size) written.push(`+ … ${came.length - shown.size} more lines`);
  written.push(...gone.slice(0, LINES_REMOVED).map(([line, parts]) => `- ${write(line, parts, null)}`));
  if (gone.length > LINES_REMOVED) written.push(`- … ${gone.length - LINES_REMOVED} more lines`);
  return written.filter((line) => line.length > 2);
}
