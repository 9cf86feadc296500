// Reads only those rows of a long table that an answer has room for, and counts the others.
import { isPainted } from '../dom/visibility.js';

const LONG_TABLE_ROWS = 1000;
/** These may be its headers, so they are always read. */
const LEADING_ROWS = 10;
/** A cursor also counts what comes before the table, so its row may be an earlier one. */
const ROWS_BEFORE_CURSOR = 300;
const ROW_GROUP = 'tbody, table, [role=rowgroup], [role=table], [role=grid], [role=treegrid]';

export class RowWindow {
  /** The rows of long tables that have been passed so far. */
  #passed = 0;
  #cursor;
  #room;

  /** @param {Api.RowWindow} window */
  constructor({ cursor, chars }) {
    this.#cursor = cursor;
    this.#room = chars;
  }

  /** Takes note of text that was read. @param {number} chars */
  spend(chars) {
    if (this.#passed > this.#cursor) this.#room -= chars;
  }

  /** Each run of rows that need not be read is given as its length.
   * @param {Element} element @param {Node[]} children @returns {Iterable<Node | number>} */
  select(element, children) {
    const isLong = children.length > LONG_TABLE_ROWS && element.childElementCount > LONG_TABLE_ROWS;
    return isLong && element.matches(ROW_GROUP) && !spansRows(element) ? this.#rowsAmong(children) : children;
  }

  /** @param {Node[]} children */
  *#rowsAmong(children) {
    let [place, unread] = [0, 0];
    for (const child of children) {
      if (!(child instanceof Element)) continue;
      if (isFilledRow(child)) {
        const isWanted = ++this.#passed > this.#cursor - ROWS_BEFORE_CURSOR && this.#room >= 0;
        if (place++ >= LEADING_ROWS && !isWanted) {
          unread++;
          continue;
        }
      }
      if (unread) yield unread;
      unread = 0;
      yield child;
    }
    if (unread) yield unread;
  }
}

/** A cell that reaches down is a part of rows that it is not in. @param {Element} group */
function spansRows(group) {
  return group.querySelector('[rowspan]:not([rowspan="1"]), [aria-rowspan]') !== null;
}

/** Any other element has to be read to know whether it counts. @param {Element} element */
function isFilledRow(element) {
  return (element.localName === 'tr' || element.role === 'row') && isPainted(element) && /\S/.test(element.textContent);
}
