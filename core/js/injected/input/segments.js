// Readies each segment of a date or a time for its keys, and reads them all back.
import { segmentBoxOf, segmentsIn } from '../a11y/date-segments.js';
import { valueOf } from '../a11y/states.js';
import { tidy } from '../dom/text.js';
import { contains, focusedElement } from '../dom/tree.js';
import { monthNamedIn } from './calendar.js';
import { setOption, startEdit } from './editing.js';
/** @import { Part } from '../a11y/date-segments.js' */

/** @type {{ boxes: Element[], values: [Part, number][] } | null} The box comes first, and then those around it. */
let plan = null;

/** A page that draws the box anew leaves one of those around it. */
function segments() {
  const box = plan?.boxes.find((one) => one.isConnected);
  return box ? segmentsIn(box) : null;
}

/** The year and the month go first, since they decide which days there are.
 * @param {Element} target @param {Api.When} when
 * @returns {number | null} How many segments there are to fill: none if they are for other parts. Null for a plain field. */
export function planSegments(target, { date, time }) {
  /** @type {[Part, number][]} */
  const values = [];
  if (date) values.push(['year', date.year], ['month', date.month], ['day', date.day]);
  if (time) values.push(['hour', time.hour], ['minute', time.minute]);
  if (time?.second) values.push(['second', time.second]);
  const needed = values.map(([part]) => part);
  const box = segmentBoxOf(target, needed);
  const found = box && segmentsIn(box);
  if (!found) return segmentBoxOf(target) ? 0 : null;
  if (time && found.has('second') && !time.second) values.push(['second', 0]);
  if (time && found.has('dayPeriod')) {
    values[needed.indexOf('hour')][1] = time.hour % 12 || 12;
    values.push(['dayPeriod', Number(time.hour >= 12)]);
  }
  plan = { boxes: [box, box.parentElement ?? box], values };
  return values.length;
}

/** The page's own words for morning and afternoon. */
function dayPeriods() {
  const language = /^[a-z]{2,3}(-[a-z]{2})?$/i.exec(document.documentElement.lang)?.[0];
  const format = new Intl.DateTimeFormat(language, { hour: 'numeric', hour12: true });
  const at = (/** @type {number} */ hour) => format.formatToParts(new Date(2000, 0, 1, hour));
  return [9, 21].map(
    (hour) =>
      at(hour)
        .find(({ type }) => type === 'dayPeriod')
        ?.value.toLowerCase() ?? '',
  );
}

/** @param {Part} part @param {string} text */
function numberIn(part, text) {
  const folded = text.trim().toLowerCase();
  if (part === 'dayPeriod')
    return /^[ap]\.? ?m\.?$/.test(folded) ? Number(folded[0] === 'p') : dayPeriods().indexOf(folded);
  const digits = /\d+/.exec(text)?.[0];
  return digits ? Number(digits) : (part === 'month' && monthNamedIn(text)) || NaN;
}

/** @param {Element} segment */
function textOf(segment) {
  return tidy(segment.matches('input, select') ? (valueOf(segment) ?? '') : segment.textContent);
}

/** @param {Element} segment @param {Part} part @param {number} value */
function asWritten(segment, part, value) {
  const isShortYear = part === 'year' && segment instanceof HTMLInputElement && segment.maxLength === 2;
  return isShortYear ? value % 100 : value;
}

/** @param {Element} segment @param {Part} part @param {number} value */
function holds(segment, part, value) {
  const shown = numberIn(part, textOf(segment));
  const isStated = Number.isNaN(shown) && segment.ariaValueNow !== null;
  return (isStated ? Number(segment.ariaValueNow) : shown) === asWritten(segment, part, value);
}

/** A list is set at once. @param {number} index @returns {string | null} The keys to type, or null if it has gone. */
export function enterSegment(index) {
  const [part, value] = plan?.values[index] ?? [];
  const segment = part && segments()?.get(part);
  if (!segment || value === undefined) return null;
  if (holds(segment, part, value) || segment.matches(':disabled')) return '';
  if (segment instanceof HTMLSelectElement) {
    const option = [...segment.options].find(({ label, disabled }) => !disabled && numberIn(part, label) === value);
    if (option) setOption(segment, option.index);
    return '';
  }
  if (!startEdit(segment, 'all')) return '';
  if (part !== 'dayPeriod') return `${asWritten(segment, part, value)}`.padStart(2, '0');
  const word = dayPeriods()[value].toUpperCase();
  return segment instanceof HTMLInputElement && segment.role !== 'spinbutton' ? word : word.slice(0, 1);
}

export function leaveSegments() {
  const focused = focusedElement();
  if (focused instanceof HTMLElement && plan?.boxes.some((box) => contains(box, focused))) focused.blur();
}

export function readSegments() {
  const found = segments();
  if (!plan || !found) return null;
  const isKept = plan.values.every(([part, value]) => {
    const segment = found.get(part);
    return segment !== undefined && holds(segment, part, value);
  });
  return { shown: [...found.values()].map(textOf).join(' ').toWellFormed(), isKept };
}
