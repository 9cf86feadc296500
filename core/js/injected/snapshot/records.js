// Which lines make up one card or item together.
import { lineage } from '../dom/tree.js';
import { isRecord } from '../identity/surroundings.js';
import { ROW_PREFIX } from './rows.js';

const LEVELS_SEARCHED = 8;

/** For each line, a number that the other lines of its card share. A row is whole by itself.
 * @param {Line[]} lines @returns {(number | undefined)[]} */
export function recordNumbers(lines) {
  /** @type {Map<Element, number>} */
  const numbers = new Map();
  const around = lines.map(({ owner }) => [...lineage(owner).take(LEVELS_SEARCHED)]);
  return lines.map(({ prefix }, nth) => {
    const isShared = (/** @type {Element} */ box) => around[nth - 1]?.includes(box) || around[nth + 1]?.includes(box);
    const record = prefix === ROW_PREFIX ? undefined : around[nth].find((box) => isShared(box) && isCard(box));
    if (record && !numbers.has(record)) numbers.set(record, numbers.size);
    return record && numbers.get(record);
  });
}

/** It says that it is one, or the box beside it is built the same way. @param {Element} box */
function isCard(box) {
  const isTwin = (/** @type {Element | null} */ other) =>
    other?.localName === box.localName &&
    other.classList[0] === box.classList[0] &&
    other.firstElementChild?.localName === box.firstElementChild?.localName;
  if (box.localName === 'body' || !box.firstElementChild) return false;
  return isRecord(box) || isTwin(box.previousElementSibling) || isTwin(box.nextElementSibling);
}
