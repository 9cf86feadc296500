// Gives a ref to a clickable element that has no role, once its content has been walked.
import { controlPiece, leadingText, shownName } from '../a11y/controls.js';
import { statesOf } from '../a11y/states.js';
import { MORE_ON_HOVER } from '../cues/hover-rules.js';
import { ticksIn } from '../cues/icons.js';
import { seenText } from '../dom/hidden-text.js';
import { STRUCK, asSeenIn, isStruckText, keyWithoutCues, makePiece, plainText, withCues, withState } from './lines.js';
import { BETWEEN_CELLS } from './rows.js';
/** @import { LineWriter, Mark, WalkContext } from './lines.js' */

/**
 * @typedef {object} Clickable
 * @property {Element} element
 * @property {boolean} isRow
 * @property {boolean} invites Whether it shows that it takes presses. A mere listener may be serving what it holds.
 * @property {string} dragPart
 */

const LINES_IN_A_CLICKABLE = 4;
const LINES_IN_A_CARD = 12;
/** More are a table, and not the layout of a button. */
const CELLS_IN_A_CONTROL = 3;
const LONGEST_CLICKABLE = 200;

/** @param {Clickable} clickable @param {LineWriter} out @param {Mark} mark Where it began.
 * @param {WalkContext} context */
export function finishClickable({ element, isRow, invites, dragPart }, out, mark, context) {
  // What is in a canvas has no box to press.
  if (element.closest('canvas')) return;
  const written = out.since(mark);
  const pieces = written.flat();
  if (!isRow && written.length <= LINES_IN_A_CLICKABLE && isOneControl(pieces)) {
    if (!pieces.length && (context.muted || !element.getBoundingClientRect().height)) return;
    out.dropSince(mark);
    const piece = controlPiece(element, 'clickable');
    const inside = pieces.map(keyWithoutCues).join(' ');
    [piece.key, piece.unwritten] = [piece.key + inside, piece.unwritten + inside];
    piece.cues = pieces.some(({ cues }) => cues.includes(MORE_ON_HOVER)) ? [MORE_ON_HOVER] : piece.cues;
    const cues = !pieces.length ? ticksIn(element, piece.text) : pieces.every(isStruckText) ? [STRUCK] : [];
    return out.add(withCues(asSeenIn(withState(piece, dragPart), context), cues), context);
  }

  const isCard = (invites || isRow) && written.length <= LINES_IN_A_CARD && !isCanvasApp(element, pieces);
  if (!pieces.length || !(isCard || dragPart)) return;
  const isWrapper = !dragPart && !isRow && !(element instanceof SVGElement);
  const name = dragPart === 'draggable' && holdsOnlyButtons(pieces) ? 'drag handle' : cardName(element, isWrapper);
  // A wrapper with no text gets no ref, only the controls in it do. An SVG does, as it can be drawn on.
  if (!name && isWrapper) return;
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
    if (
      first.every((one) => !one.role && !one.notice && !one.cues.length && !isStruckText(one)) &&
      plainText(first) === name
    )
      out.dropLine(mark.lines);
    out.insert(mark.lines, piece, context);
    out.indentFrom(mark.lines + 1);
  }
}

/** @param {Element} element @param {boolean} isWrapper Whether it gets no name from its classes. */
function cardName(element, isWrapper) {
  return leadingText(element) || shownName(element, isWrapper ? 'generic' : 'clickable');
}

/** Such an app gives all of itself the cursor of the control that the pointer is on.
 * @param {Element} element @param {Piece[]} pieces */
function isCanvasApp(element, pieces) {
  const fills = (/** @type {Element} */ canvas) =>
    canvas.clientWidth >= element.clientWidth && canvas.clientHeight >= element.clientHeight;
  return (
    element.localName === 'flutter-view' || pieces.some(({ node }) => node instanceof HTMLCanvasElement && fills(node))
  );
}

/** A title bar with no title must not take the name of its Close button. @param {Piece[]} pieces */
function holdsOnlyButtons(pieces) {
  return pieces.every(({ role, node }) => role === 'button' && node instanceof Element && !seenText(node));
}

/** @param {Piece[]} pieces */
function isOneControl(pieces) {
  if (pieces.some(({ form, role, notice }) => notice || (form === 'ref' && role !== 'heading'))) return false;
  if (pieces.filter(({ glue }) => glue === BETWEEN_CELLS).length > CELLS_IN_A_CONTROL) return false;
  return pieces.reduce((length, { text }) => length + text.length, 0) <= LONGEST_CLICKABLE;
}

/** @param {Piece[]} pieces @param {string} name */
function isAllItSays(pieces, name) {
  return pieces.every(({ role, text }) => role || text === name);
}
