// Finds the segments over which a date or a time is spread, and tells which part each is for.
import { lineage, queryDeep, rootOf } from '../dom/tree.js';
import { hasArea } from '../dom/visibility.js';

/** @typedef {'year' | 'month' | 'day' | 'hour' | 'minute' | 'second' | 'dayPeriod'} Part */

const SEGMENTS = '[role=spinbutton], select, input:is(:not([type]), [type=text], [type=number], [type=tel])';
const MOST_SEGMENTS = 7;
const DEEPEST_SEGMENT = 5;
/** @type {Record<Part, RegExp>} As code and placeholders write them. Labels are matched in the page's language. */
const NAMES = {
  dayPeriod: /\b(day ?period|meridiem|am\W?pm)\b/,
  year: /\b(year|y{2,4})\b/,
  month: /\bmonth\b/,
  day: /\b(day|dd)\b/,
  hour: /\b(hours?|hh)\b/,
  minute: /\b(minutes?|min)\b/,
  second: /\b(seconds?|ss)\b/,
};
const PARTS = /** @type {Part[]} */ (Object.keys(NAMES));

/** @param {string} words @returns {Part | undefined} */
function partNamedIn(words) {
  const spaced = words
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replace(/[_\d]/g, ' ')
    .toLowerCase();
  const languages = [document.documentElement.lang, navigator.language].filter((tag) =>
    /^[a-z]{2,3}(-[a-z]{2})?$/i.test(tag),
  );
  const names = new Intl.DisplayNames(languages, { type: 'dateTimeField' });
  const own = spaced.split(/[^\p{L}/]+/u);
  const named = PARTS.filter((part) => NAMES[part].test(spaced) || own.includes(names.of(part)?.toLowerCase() ?? ''));
  return named.length === 1 || named[0] === 'dayPeriod' ? named[0] : undefined;
}

/** What a segment's highest number says that it is for. @param {Element} segment @returns {Part | undefined} */
function partByRange(segment) {
  const most = Number(segment.ariaValueMax ?? segment.getAttribute('max'));
  if (most >= 28 && most <= 31) return 'day';
  return most === 23 ? 'hour' : most >= 2000 && most <= 9999 ? 'year' : undefined;
}

/** @param {Element} segment */
function partOf(segment) {
  const label = /** @type {HTMLInputElement} */ (segment).labels?.[0];
  const ownWords = [...(label?.childNodes ?? [])].filter((node) => node !== segment).map((node) => node.textContent);
  const [stated, hints] = [
    ['data-type', 'autocomplete', 'aria-label'],
    ['placeholder', 'name', 'id'],
  ].map((names) => names.map((name) => segment.getAttribute(name)));
  const named = [...stated, ownWords.join(' '), ...hints].map((words) => words && partNamedIn(words)).find(Boolean);
  return named || partByRange(segment);
}

/** @param {Element} box @returns {Map<Part, Element> | null} Null unless all its fields are parts of one date or time. */
export function segmentsIn(box) {
  const fields = queryDeep(box, SEGMENTS).filter((one) => hasArea(one) && one.ariaHidden !== 'true');
  if (fields.length < 2 || fields.length > MOST_SEGMENTS) return null;
  const parts = fields.map(partOf);
  // "MM" is the month beside a day, and the minute beside an hour.
  const unnamed = fields.findIndex(
    (field, nth) => !parts[nth] && /^mm$/i.test(field.getAttribute('placeholder') ?? ''),
  );
  if (unnamed >= 0) parts[unnamed] = parts[unnamed - 1] === 'hour' ? 'minute' : 'month';
  const segments = new Map(parts.flatMap((part, nth) => (part ? [[part, fields[nth]]] : [])));
  const isDate = segments.has('month') && (segments.has('day') || segments.has('year'));
  const isTime = segments.has('hour') && segments.has('minute');
  return segments.size === parts.filter(Boolean).length && (isDate || isTime) ? segments : null;
}

/** @param {Element} caption @returns {Element[]} */
function captionedBy(caption) {
  if (caption.localName === 'legend' && caption.parentElement) return [caption.parentElement];
  return caption.id ? [...rootOf(caption).querySelectorAll(`[aria-labelledby~="${CSS.escape(caption.id)}"]`)] : [];
}

/** The box with the segments that the element holds, names, is one of, or is the hidden field for.
 * @param {Element} element @param {Part[]} [needed] */
export function segmentBoxOf(element, needed = []) {
  const isField = element.matches(`${SEGMENTS}, input, textarea`);
  const boxes = isField ? [...lineage(element)].slice(1, DEEPEST_SEGMENT + 1) : [element, ...captionedBy(element)];
  return boxes.find((box) => {
    const segments = segmentsIn(box);
    const own = new Set(segments?.values());
    const isOwn = isField
      ? own.has(element) || element.ariaHidden === 'true'
      : queryDeep(box, SEGMENTS).every((one) => own.has(one) || !hasArea(one) || one.ariaHidden === 'true');
    return segments && isOwn && needed.every((part) => segments.has(part));
  });
}
