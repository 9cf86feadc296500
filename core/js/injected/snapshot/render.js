// Writes pieces and lines in snapshot notation. A handle is marked by control characters, which no page text keeps.
import { CONTROL_ROLES, controlPiece, listensForPress, shownName } from '../a11y/controls.js';
import { roleOf } from '../a11y/role.js';
import { isSlider } from '../a11y/widgets.js';
import { seenText } from '../dom/hidden-text.js';
import { clip } from '../dom/text.js';
import { quoted, writeDetail, writeText } from './escape.js';
import { isStruckText, makePiece } from './lines.js';
import { BETWEEN_CELLS, ROW_PREFIX } from './rows.js';
/** @import { HandleIssuer } from '../identity/handles.js' */

/** @param {Piece} piece @param {HandleIssuer | null} issuer Null for what is gone, and so has no ref. */
export function writePiece(piece, issuer) {
  const { role, text, detail, form } = piece;
  if (!role) return decorate(writeText(text, 'line', false), piece);
  if (role === 'busy') return '(busy)';
  const handle = form === 'ref' && issuer ? ` \x01${issuer.handleOf(piece)}\x02` : '';
  return decorate(`${role}${text && ` ${quoted(text)}`}${handle}${detail && ` ${writeDetail(piece)}`}`, piece);
}

/** Adds what only style shows. @param {string} written @param {Piece} piece The last of what is written. */
function decorate(written, piece) {
  const text = isStruckText(piece) ? `~~${written}~~` : written;
  return piece.cues.length ? `${text && `${text} `}(${piece.cues.join(', ')})` : text;
}

/** Whether the second text is written as one with the first. @param {Piece} piece @param {Piece | undefined} next */
function runsInto(piece, next) {
  return next?.role === '' && next.glue !== BETWEEN_CELLS && !piece.cues.length && next.unwritten === piece.unwritten;
}

/** Empty if the line has nothing to write. @param {Line} line @param {HandleIssuer | null} issuer */
export function writeLine({ pieces, prefix, indent = '' }, issuer) {
  const written = pieces.filter((piece) => piece.form !== 'unwritten');
  let text = '';
  for (let at = 0; at < written.length;) {
    const [first, before] = [written[at], written[at - 1]];
    if (before) text += first.glue;
    at++;
    if (first.role) {
      text += writePiece(first, issuer);
      continue;
    }
    // Adjacent texts are escaped as one, however the page has split them among its nodes.
    let run = first.text;
    for (; runsInto(written[at - 1], written[at]); at++) run += written[at].glue + written[at].text;
    const after = before ? (first.glue === ' ' ? 'element' : 'other') : prefix ? 'other' : 'line';
    text += decorate(writeText(run, after, prefix === ROW_PREFIX), written[at - 1]);
  }
  return text && prefix + indent + text;
}

/** A piece with a ref for any element, also one that a snapshot does not list. @param {Element} element @returns {Piece} */
export function pieceFor(element) {
  const role = roleOf(element);
  if (CONTROL_ROLES.has(role)) return controlPiece(element, role);
  const isOperated = listensForPress(element) || isSlider(element);
  if (isOperated && (element.textContent?.length ?? 0) <= 200) return controlPiece(element, 'clickable');
  return makePiece(element, role, shownName(element, role), 'ref');
}

/** An element's name or else its text, and that with its role. @param {Element} element @returns {[string, string]} */
export function nameAndMention(element) {
  const { role, text } = pieceFor(element);
  const name = clip(text || clip(seenText(element), 60), 80);
  const kind = role === 'generic' || role === 'none' ? element.localName : role;
  return [name, name ? `${kind} ${quoted(name)}` : `an empty <${element.localName}>`];
}

/** An element in a few words, for a reason or an error. @param {Element} element */
export function mention(element) {
  return nameAndMention(element)[1];
}
