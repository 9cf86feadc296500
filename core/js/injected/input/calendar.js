// Reads a calendar that the page has opened for a field: which month it shows, and what to click.
import { CONTROLS } from '../a11y/controls.js';
import { nameOf } from '../a11y/name.js';
import { valueOf } from '../a11y/states.js';
import { classesOf, contains, lineage, queryDeep } from '../dom/tree.js';
import { hasArea, isRendered } from '../dom/visibility.js';
import { offer } from '../identity/candidates.js';

const SHORTEST_MONTH = 28;
const MONTH_BUTTONS = { back: /prev|earlier|[‹<←]/i, on: /next|later|[›>→]/i };
const YEAR_BUTTON = /year|decade|super|double|[«»]|<<|>>/i;

/** Each run of cells that count from 1 to a month's end. @returns {Element[][]} */
function months() {
  const isDay = (/** @type {Element} */ one) => !one.firstElementChild && /^\s*\d\d?\s*$/.test(one.textContent ?? '');
  /** @type {Element[][]} */
  const runs = [];
  for (const cell of queryDeep(document, 'td, a, button, span, div, abbr, li').filter(isDay).filter(hasArea)) {
    const day = Number(cell.textContent);
    if (day === 1) runs.push([cell]);
    else if (runs.at(-1)?.length === day - 1) runs.at(-1)?.push(cell);
  }
  return runs.filter((run) => run.length >= SHORTEST_MONTH);
}

/** The month that a text names, from 1, or else 0. @param {string} text */
export function monthNamedIn(text) {
  /** @type {string[]} */
  const words = text.toLowerCase().match(/\d+[月월]|\p{L}+/gu) ?? [];
  const languages = [document.documentElement.lang, navigator.language, 'en'].filter((tag) =>
    /^[a-z]{2,3}(-[a-z]{2})?$/i.test(tag),
  );
  for (const month of /** @type {const} */ (['long', 'short'])) {
    for (const format of languages.map((language) => new Intl.DateTimeFormat(language, { month }))) {
      const names = Array.from({ length: 12 }, (_, index) => format.format(new Date(2000, index, 15)));
      const found = names.findIndex((name) => words.includes(name.toLowerCase().replace('.', '')));
      if (found >= 0) return found + 1;
    }
  }
  return 0;
}

/** What it shows, with only the chosen option of a list. @param {Element} element @returns {string} */
function wordsIn(element) {
  if (element.matches('select, input')) return valueOf(element) ?? '';
  const parts = [...element.childNodes].map((node) =>
    node instanceof Element ? (isRendered(node) ? wordsIn(node) : '') : node instanceof Text ? node.data : '',
  );
  return parts.join(' ');
}

/** @param {Element} one @param {Element} other */
function distance(one, other) {
  const [a, b] = [one, other].map((element) => element.getBoundingClientRect());
  return Math.hypot(a.x - b.x, a.y - b.y);
}

/** @param {Element[]} wrappers @param {RegExp} way */
function monthButton(wrappers, way) {
  const turns = (/** @type {Element} */ one) => {
    const words = `${nameOf(one)} ${one.getAttribute('title') ?? ''} ${classesOf(one)}`;
    return way.test(words) && !YEAR_BUTTON.test(words) && !/^\s*\d+\s*$/.test(one.textContent ?? '') && hasArea(one);
  };
  return wrappers
    .map((wrapper) => [...wrapper.querySelectorAll(`${CONTROLS}, a, th, [class*=prev], [class*=next]`)].find(turns))
    .find(Boolean);
}

/** What to click next, and how many months away the day is. Nothing if no calendar can be read.
 * @param {Element} field @param {Api.Day} wanted */
export function calendarStep(field, { year, month, day }) {
  const [days] = months().sort((one, other) => distance(one[0], field) - distance(other[0], field));
  const around = days ? [...lineage(days[0])].filter((one) => contains(one, days[SHORTEST_MONTH - 1])) : [];
  const wrappers = around.slice(0, 5).filter((one) => one !== document.body && !contains(one, field));
  for (const heading of wrappers.map(wordsIn)) {
    const [shownYear, shownMonth] = [Number(/\b\d{4}(?!\d)/.exec(heading)?.[0]), monthNamedIn(heading)];
    if (!shownYear || !shownMonth) continue;
    const away = (year - shownYear) * 12 + month - shownMonth;
    const control = away ? monthButton(wrappers, away < 0 ? MONTH_BUTTONS.back : MONTH_BUTTONS.on) : days[day - 1];
    return offer(control, away);
  }
  return null;
}

/** Whether the field shows the date, in any format. @param {Element} field @param {Api.Day} wanted */
export function holdsDay(field, { year, month, day }) {
  const text = valueOf(field) ?? '';
  const numbers = (text.match(/\d+/g) ?? []).map(Number);
  const take = (/** @type {number} */ number) => numbers.includes(number) && numbers.splice(numbers.indexOf(number), 1);
  return Boolean((take(year) || take(year % 100)) && take(day) && (take(month) || monthNamedIn(text) === month));
}

export function isCalendarOpen() {
  return months().length > 0;
}
