// Puts cues on the pieces that a walk has written. The caches may hold those, so they and their lines are copied.
import { MORE_ON_HOVER } from '../cues/hover-rules.js';
import { HIGHLIGHTED } from '../cues/peers.js';
import { parentOf } from '../dom/tree.js';
import { BETWEEN_CELLS } from './rows.js';
import { withCues } from './lines.js';
/** @import { Cues } from '../cues/peers.js' */
/** @import { LineWriter, Mark } from './lines.js' */

const CHOSEN = new Set(['checked', 'current', 'pressed', 'selected']);

/** @typedef {{ piece: Piece, line: number, at: number }} Written */

/** Gives each peer's cues to its first words.
 * @param {LineWriter} out @param {Mark} mark Where their parent began. @param {Element} parent @param {Cues} cues */
export function addPeerCues(out, mark, parent, cues) {
  const peerOf = (/** @type {Written} */ { piece }) => {
    let at = /** @type {Element | null} */ (piece.node);
    while (at && at !== parent && !cues.has(at)) at = parentOf(at);
    return at;
  };
  for (const [peer, written] of Map.groupBy(writtenSince(out, mark), peerOf)) {
    const own = peer && cues.get(peer);
    if (!own) continue;
    const isStated = written.some(({ piece }) => piece.states.some((state) => CHOSEN.has(state)));
    const isOneControl = written.filter(({ piece }) => /[\p{L}\p{N}]/u.test(piece.text)).length === 1;
    const wanted = isStated ? own.filter((cue) => cue !== HIGHLIGHTED && (cue !== 'bold' || !isOneControl)) : own;
    const { piece, line, at } = firstWords(written, peer);
    if (wanted.length) out.replace(line, at, withCues(piece, wanted));
  }
}

/** Says at the end of what has been written that the pointer brings out more. The pointer also takes that cue away,
 * so it is no part of the key. @param {LineWriter} out @param {Mark} mark @returns {boolean} Whether there was any. */
export function addHoverCue(out, mark) {
  const last = writtenSince(out, mark).at(-1);
  if (last && !last.piece.cues.includes(MORE_ON_HOVER))
    out.replace(last.line, last.at, { ...last.piece, cues: [...last.piece.cues, MORE_ON_HOVER] });
  return last !== undefined;
}

/** @param {LineWriter} out @param {Mark} mark */
function writtenSince({ lines }, mark) {
  /** @type {Written[]} */
  const written = [];
  for (let line = mark.lines - Number(mark.open !== null); line < lines.length; line++) {
    for (const [at, piece] of lines[line].pieces.entries()) {
      if (piece.form !== 'unwritten' && (line >= mark.lines || at >= mark.pieces)) written.push({ piece, line, at });
    }
  }
  return written;
}

/** The peer's own piece, or else the end of its first text. @param {Written[]} written @param {Element} peer */
function firstWords(written, peer) {
  let nth = written.findIndex(
    ({ piece }) => piece.node === peer && piece.form === 'ref' && piece.glue !== BETWEEN_CELLS,
  );
  if (nth < 0) nth = written.findIndex(({ piece }) => piece.text && /[\p{L}\p{N}]/u.test(piece.node.textContent ?? ''));
  if (nth < 0) return written[0];
  const goesOn = (/** @type {Written | undefined} */ next) =>
    next?.line === written[nth].line && !next.piece.role && next.piece.glue !== BETWEEN_CELLS;
  while (!written[nth].piece.role && goesOn(written[nth + 1])) nth++;
  return written[nth];
}
