// Joins a table row's cells into one line, unless the table is only there for layout.
import { statesOf } from '../a11y/states.js';
import { makePiece } from './lines.js';

export const BETWEEN_CELLS = ' | ';
export const ROW_PREFIX = 'row: ';
const LINES_IN_A_CELL = 6;

/** The lines of its cells as one, or null if they are too much for that.
 * @param {Element} row @param {Line[][]} cells @param {number} depth @returns {Line | null} */
export function joinRow(row, cells, depth) {
  if (!cells.some((cell) => cell.length) || !cells.every(isData)) return null;
  const pieces = cells.flatMap((cell) => cellPieces(cell, row));
  const states = statesOf(row).join(' ');
  if (states) pieces.push(makePiece(row, '', `(${states})`, 'plain'));
  const urgent = cells.some((cell) => cell.some((line) => line.urgent));
  return { pieces, owner: row, depth, prefix: ROW_PREFIX, urgent };
}

/** @param {Line[]} cell */
function isData(cell) {
  const isLayout = (/** @type {Line} */ line) => line.prefix === ROW_PREFIX || line.pieces[0].role === 'iframe';
  return cell.length <= LINES_IN_A_CELL && !cell.some(isLayout);
}

/** An empty cell keeps its place, so that the columns line up. @param {Line[]} cell @param {Element} row */
function cellPieces(cell, row) {
  const pieces = [];
  for (const line of cell) {
    line.pieces[0].glue = ' ';
    for (const piece of line.pieces) pieces.push(piece);
  }
  let opener = pieces.find((piece) => piece.form !== 'unwritten');
  if (!opener) pieces.unshift((opener = makePiece(row, '', '', 'plain')));
  opener.glue = BETWEEN_CELLS;
  return pieces;
}

/** The cells of the nearest row of headers above it, if that has several. @param {Element} row */
export function headersOver(row) {
  const rows = row instanceof HTMLTableRowElement ? row.closest('table')?.rows : undefined;
  const index = rows ? /** @type {HTMLTableRowElement} */ (row).rowIndex : 0;
  const candidates = rows && index > 0 ? [rows[index - 1], rows[index - 2], rows[0]] : [];
  const isHeader = (/** @type {HTMLTableRowElement | undefined} */ one) =>
    one && one.cells.length > 1 && [...one.cells].every(({ localName }) => localName === 'th');
  return [...(candidates.find(isHeader)?.cells ?? [])];
}
