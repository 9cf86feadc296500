// Finds the cell of a table or grid in which a row and a column cross. It goes by where cells are drawn, so spans and
// headers in a table of their own need no rules.
import { leadingText } from '../a11y/controls.js';
import { seenText } from '../dom/hidden-text.js';
import { tidy } from '../dom/text.js';
import { closest, queryDeep } from '../dom/tree.js';
import { isRendered } from '../dom/visibility.js';
import { isValue } from './identity.js';
import { Surroundings } from './surroundings.js';
import { fold } from './text-match.js';

const CELLS = 'td, th, [role=cell], [role=gridcell], [role=columnheader], [role=rowheader]';
const HEADERS = 'th:not([scope=row]), thead td, [role=columnheader], :is(tr, [role=row]):first-child > *';
const ROWS = 'tr, [role=row]';
const TABLES = 'table, [role=table], [role=grid], [role=treegrid]';

/** @param {Element} cell @param {string} selector */
function around(cell, selector) {
  return closest(cell, (outer) => outer.matches(selector));
}

/** @param {string} row The whole text of any cell in the row. @param {string} column The column's header.
 * @returns {Element[]} */
export function cellsAt(row, column) {
  const [cells, surroundings, label] = [queryDeep(document, CELLS), new Surroundings(), fold(tidy(row))];
  const isLabel = (/** @type {{ text: string }} */ { text }) => fold(isValue(text) ? text.slice(1) : text) === label;
  const namesRow = (/** @type {Element} */ cell) =>
    surroundings.partsIn(cell).some(isLabel) || isLabel({ text: surroundings.wordsIn(cell) });
  const labels = cells.filter((cell) => namesRow(cell) && isRendered(cell) && !cell.querySelector(CELLS));
  const under = (/** @type {string} */ name) => {
    const headers = headersNamed(fold(tidy(name)), cells);
    return new Set(labels.flatMap((cell) => headersOver(cell, headers).flatMap((header) => crossing(cell, header))));
  };
  const whole = under(column);
  // Stacked headers, as `extract` joins them.
  const stacked = whole.size ? [whole] : column.split(' / ').map(under);
  return [...stacked.reduce((found, more) => found.intersection(more))];
}

/** A header may add a count, a unit or a sort arrow to its name. @param {string} name @param {Element[]} cells */
function headersNamed(name, cells) {
  const headers = cells.filter((cell) => cell.matches(HEADERS) && isRendered(cell));
  const named = (/** @type {RegExp} */ extra) => headers.filter((it) => fold(seenText(it).replace(extra, '')) === name);
  const leading = headers.filter((it) => fold(leadingText(it)) === name);
  return [named(/$/), named(/[^\p{L}\p{N})]*$/u), named(/ ?\(.*/), leading].find((found) => found.length) ?? [];
}

/** Those of the cell's own table, or else of a table of headers that lies right on top of it.
 * @param {Element} cell @param {Element[]} headers */
function headersOver(cell, headers) {
  const table = around(cell, TABLES);
  const own = headers.filter((one) => around(one, TABLES) === table && around(one, ROWS) !== around(cell, ROWS));
  if (own.length || !table || table.querySelector('thead th, [role=columnheader]')?.clientHeight) return own;
  const holder = closest(table, (outer) => outer.querySelectorAll(TABLES).length > 1);
  const hasNoBody = (/** @type {Element} */ one) => !around(one, TABLES)?.querySelector('tbody td, [role=gridcell]');
  return holder?.querySelectorAll(TABLES).length === 2
    ? headers.filter((it) => holder.contains(it) && hasNoBody(it))
    : [];
}

/** Several if the header spans several columns. @param {Element} label @param {Element} header */
function crossing(label, header) {
  const [across, down] = [label, header].map((one) => one.getBoundingClientRect());
  const overlaps = (/** @type {number[]} */ [from, to], /** @type {number[]} */ [start, end]) =>
    Math.min(to, end) - Math.max(from, start) > Math.min(to - from, end - start) / 2;
  const crosses = (/** @type {Element} */ cell) => {
    const { left, right, top, bottom } = cell.getBoundingClientRect();
    return overlaps([left, right], [down.left, down.right]) && overlaps([top, bottom], [across.top, across.bottom]);
  };
  const table = around(label, TABLES);
  const within = (/** @type {Element | null} */ box) =>
    box ? queryDeep(box, CELLS).filter((cell) => around(cell, TABLES) === table && crosses(cell)) : [];
  // A cell that spans rows belongs to the first of them.
  const inRow = label instanceof HTMLTableCellElement && label.rowSpan > 1 ? [] : within(around(label, ROWS));
  return inRow.length ? inRow : within(table);
}
