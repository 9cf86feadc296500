// Writes an action's changes as a short diff in snapshot notation.
import { clip } from './dom.js';
import { isInView } from './geometry.js';
import { writeLine, writePiece } from './render.js';

/** @typedef {import('./attribution.js').Change} Change */
/** @typedef {import('./lines.js').Line} Line */

const LINES_ADDED = 30;
const LINES_REMOVED = 5;
const LONGEST_LINE = 400;
const SITE_FURNITURE =
  ':is(nav, header, footer, aside, [role=navigation], [role=banner], [role=contentinfo]):not(main *, article *, form *)';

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
  return changes.filter(({ piece, line }) => piece.role !== 'title' && isContent(line));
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
  const weight = (/** @type {Line} */ line) => (line.urgent ? 2 : Number(isInView(line.owner)));
  const shown = new Set(
    came.length > LINES_ADDED
      ? came
          .slice(0, 2000)
          .map((line) => ({ line, weight: weight(line) }))
          .sort((a, b) => b.weight - a.weight)
          .slice(0, LINES_ADDED)
          .map(({ line }) => line)
      : came,
  );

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
