// Describes an element to the engine: its handle, and the words that an error or a reason needs.
import { makePiece } from '../snapshot/lines.js';
import { nameAndMention, pieceFor, writeLine, writePiece } from '../snapshot/render.js';
import { walk } from '../snapshot/walk.js';
import { HandleIssuer } from './handles.js';
import { isValue } from './identity.js';
/** @import { NamedNode } from './duplicates.js' */

const LONGEST_CONTEXT = 120;

/** @param {NamedNode} named @param {HandleIssuer} issuer @param {Line} [line] The line that it is on. */
export function candidate({ node, role, text }, issuer, line) {
  const piece = makePiece(node, role, text, 'ref');
  const handle = issuer.handleOf(piece);
  const { anchors, marks, heading } = issuer.issued[handle];
  const mark = [...anchors, ...marks].find((one) => !isValue(one));
  const isInText = line && (line.pieces.length > 1 || !text);
  const around = isInText ? writeLine(line, null) : (mark ?? heading);
  const [name, mention] = nameAndMention(/** @type {Element} */ (node));
  const written = writePiece(piece, issuer);
  return { handle, written, around: around.slice(0, LONGEST_CONTEXT).toWellFormed(), name, mention };
}

/** An element under the ref that a snapshot would give it. @param {Element} element @param {Line[]} lines */
export function introduce(element, lines = walk()) {
  const isOwn = (/** @type {Piece} */ piece) => piece.node === element && piece.form === 'ref';
  const piece = lines.find((line) => line.pieces.some(isOwn))?.pieces.find(isOwn) ?? pieceFor(element);
  const issuer = new HandleIssuer(lines);
  return { control: candidate(piece, issuer), identities: issuer.issued };
}

/** The same with something about it, or null if there is no element. @template const T
 * @param {Element | null | undefined} element @param {T} about @returns {[ReturnType<typeof introduce>, T] | null} */
export function offer(element, about) {
  return element ? [introduce(element), about] : null;
}
