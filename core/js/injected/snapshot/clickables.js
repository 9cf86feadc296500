// Gives a ref to a clickable element that has no role, once its content has been walked.
import { controlPiece, leadingText, shownName } from '../a11y/controls.js';
import { statesOf } from '../a11y/states.js';
import { seenText } from '../dom/hidden-text.js';
import { asSeenIn, makePiece, plainText, withState } from './lines.js';
import { BETWEEN_CELLS } from './rows.js';
/** @import { LineWriter, WalkContext } from './lines.js' */

/**
 * @typedef {object} Clickable
 * @property {Element} element
 * @property {boolean} isRow
 * @property {boolean} invites Whether it shows that it takes presses. A mere listener may be serving what it holds.
 * @property {string} dragPart
 */

const LINES_IN_A_CLICKABLE = 4;
const LINES_IN_A_CARD = 12;
const LONGEST_CLICKABLE = 200;

/** @param {Clickable} clickable @param {LineWriter} out @param {ReturnType<LineWriter['mark']>} mark Where it began.
 * @param {WalkContext} context */
export function finishClickable({ element, isRow, invites, dragPart }, out, mark, context) {
  const written = out.since(mark);
  const pieces = written.flat();
  if (!isRow && written.length <= LINES_IN_A_CLICKABLE && isOneControl(pieces)) {
    if (!pieces.length && (context.muted || !element.getBoundingClientRect().height)) return;
    out.dropSince(mark);
    const piece = controlPiece(element, 'clickable');
    const inside = pieces.map((inner) => inner.key).join(' ');
    [piece.key, piece.unwritten] = [piece.key + inside, piece.unwritten + inside];
    return out.add(asSeenIn(withState(piece, dragPart), context), context);
  }

  const isCard = (invites || isRow) && written.length <= LINES_IN_A_CARD;
  if (!pieces.length || !(isCard || dragPart)) return;
  const name = dragPart === 'draggable' && holdsOnlyButtons(pieces) ? 'drag handle' : cardName(element);
  // A wrapper with no text gets no ref, only the controls in it do. An SVG does, as it can be drawn on.
  if (!name && !dragPart && !isRow && !(element instanceof SVGElement)) return;
  // A wrapper that only repeats a control would make that control's name ambiguous.
  const standsForIt = (/** @type {Piece} */ { node, text, role }) =>
    node === element || (!isRow && !dragPart && text === name && role !== 'heading' && isAllItSays(pieces, name));
  if (pieces.some((piece) => piece.form === 'ref' && standsForIt(piece))) return;

  const piece = withState(makePiece(element, 'clickable', name, 'ref', { states: statesOf(element) }), dragPart);
  asSeenIn(piece, context);
  if (isRow) written[0].push(Object.assign(piece, { glue: BETWEEN_CELLS }));
  else if (context.block !== element || written.length === 1) out.add(piece, context);
  else {
    const [first] = written;
    if (first.every(({ role, notice }) => !role && !notice) && plainText(first) === name) out.dropLine(mark.lines);
    out.insert(mark.lines, piece, context);
    out.indentFrom(mark.lines + 1);
  }
}

/** @param {Element} element */
function cardName(element) {
  return leadingText(element) || shownName(element, 'clickable');
}

/** A title bar with no title must not take the name of its Close button. @param {Piece[]} pieces */
function holdsOnlyButtons(pieces) {
  return pieces.every(({ role, node }) => role === 'button' && node instanceof Element && !seenText(node));
}

/** @param {Piece[]} pieces */
function isOneControl(pieces) {
  if (pieces.some(({ form, role, notice }) => notice || (form === 'ref' && role !== 'heading'))) return false;
  return pieces.reduce((length, { text }) => length + text.length, 0) <= LONGEST_CLICKABLE;
}

/** @param {Piece[]} pieces @param {string} name */
function isAllItSays(pieces, name) {
  return pieces.every(({ role, text }) => role || text === name);
}
