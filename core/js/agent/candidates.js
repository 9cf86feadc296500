// Presents an element to the engine: its handle, and the words that an error or a reason needs.
import { isValue } from './identity.js';
import { makePiece } from './lines.js';
import { Issuer } from './refs.js';
import { mention, pieceFor, writeLine, writePiece } from './render.js';

/** @typedef {import('./lines.js').Line} Line */

const LONGEST_CONTEXT = 120;

/** @param {import('./kin.js').Named} named @param {Issuer} issuer @param {Line} [line] The line that it is on. */
export function candidate({ node, role, text }, issuer, line) {
  const piece = makePiece(node, role, text, 'ref');
  const handle = issuer.handleOf(piece);
  const { anchors, marks, heading } = issuer.issued[handle];
  const mark = [...anchors, ...marks].find((one) => !isValue(one));
  const isInText = line && (line.pieces.length > 1 || !text);
  const around = isInText ? writeLine(line, null) : (mark ?? heading);
  return {
    handle,
    written: writePiece(piece, issuer),
    around: around.slice(0, LONGEST_CONTEXT).toWellFormed(),
    mention: mention(/** @type {Element} */ (node)),
  };
}

/** An element under the ref that a snapshot would give it. @param {Element} element @param {Line[]} lines */
export function introduction(element, lines) {
  const isOwn = (/** @type {import('./lines.js').Piece} */ piece) => piece.node === element && piece.form === 'ref';
  const piece = lines.find((line) => line.pieces.some(isOwn))?.pieces.find(isOwn) ?? pieceFor(element);
  const issuer = new Issuer(lines);
  return { control: candidate(piece, issuer), identities: issuer.issued };
}
