// Writes pieces and lines in snapshot notation. A handle is marked by control characters, which no page text keeps.
import { controlPiece, CONTROL_ROLES, listensForPress } from './controls.js';
import { clip } from './dom.js';
import { makePiece } from './lines.js';
import { nameOf } from './name.js';
import { visibleText } from './notices.js';
import { roleOf } from './role.js';

/** @typedef {import('./lines.js').Piece} Piece */
/** @typedef {import('./refs.js').Issuer} Issuer */

/** @param {Piece} piece @param {Issuer | null} issuer Null for what is gone, and so has no ref. */
export function writePiece(piece, issuer) {
  const { role, text, detail, form } = piece;
  if (!role) return text;
  if (role === 'busy') return '(busy)';
  const handle = form === 'ref' && issuer ? ` \x01${issuer.handleOf(piece)}\x02` : '';
  return `${role}${text && ` ${JSON.stringify(text)}`}${handle}${detail && ` ${detail}`}`;
}

/** Empty if the line has nothing to write. @param {import('./lines.js').Line} line @param {Issuer | null} issuer */
export function writeLine({ pieces, prefix, indent = '' }, issuer) {
  const written = pieces.filter((piece) => piece.form !== 'unwritten');
  const text = written.map((piece, index) => (index ? piece.glue : '') + writePiece(piece, issuer)).join('');
  return text && prefix + indent + text;
}

/** A piece with a ref for any element, also one that a snapshot does not list. @param {Element} element @returns {Piece} */
export function pieceFor(element) {
  const role = roleOf(element);
  if (CONTROL_ROLES.has(role)) return controlPiece(element, role);
  if (listensForPress(element) && (element.textContent?.length ?? 0) <= 200) return controlPiece(element, 'clickable');
  return makePiece(element, role, clip(nameOf(element), 200), 'ref');
}

/** An element in a few words, for a reason or an error. @param {Element} element */
export function mention(element) {
  const { role, text } = pieceFor(element);
  const words = text || clip(visibleText(element), 60);
  const kind = role === 'generic' || role === 'none' ? element.localName : role;
  return words ? `${kind} ${JSON.stringify(clip(words, 80))}` : `an empty <${element.localName}>`;
}
