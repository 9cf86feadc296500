// Compares words: when one text holds another, and how one may change and still stand for the same thing.
import { shapeOf } from './lines.js';

const CLOCK_OR_BADGE =
  /[([]\s*\d+\+?\s*[)\]]|\b\d{1,2}:\d\d:\d\d\b|\b\d+ ?(?:s|secs?|seconds?)\b|\b\d+ ?\p{L}+ ago\b|\bjust now\b/giu;
/** A whole number that names something, as in "Order 12" or "#12". In "Total: 12" and "Buy 3 items" it counts. */
const SERIAL = /(?:#|(\p{L}+)[ -]?)(\d+)(?![\d.,:%]*[\d%]| \p{Ll})/gu;
const COUNTING_WORD = /^(count|counter|is|of|total|score|price|quantity|qty|page|(tick|click|like|vote)s?)$/i;
const NEGATION = /\b(un|dis|en|de)(?=\p{L}{3})|\b(on|off|more|less)\b/gu;
const TOGGLES = [/^(play|pause|resume)/, /^(show|hide)/, /^(open|close)/, /^(expand|collapse)/, /^(start|stop)/];

/** The text without its badges and timestamps. @param {string} text */
export function steadyText(text) {
  return /\d|now/.test(text) ? text.replace(CLOCK_OR_BADGE, '#') : text;
}

/** The numbers that name something. @param {string} text */
export function serialsIn(text) {
  const serials = [...steadyText(text).matchAll(SERIAL)].filter(([, word]) => !COUNTING_WORD.test(word ?? ''));
  return serials.map(([serial]) => serial).join();
}

/** Whether two texts differ in amounts at most. @param {string} one @param {string} other */
export function isRecounted(one, other) {
  const singular = (/** @type {string} */ text) => shapeOf(steadyText(text)).replace(/(# \p{L}+)s\b/gu, '$1');
  return singular(one) === singular(other) && serialsIn(one) === serialsIn(other);
}

/** Whether two names are the two faces of one toggle, as "Follow" and "Unfollow" are.
 * @param {string} one @param {string} other */
export function isToggled(one, other) {
  const [before, after] = [one.toLowerCase(), other.toLowerCase()];
  const isSameVerb = (/** @type {RegExp} */ verbs) =>
    verbs.test(before) && verbs.test(after) && isRecounted(before.replace(verbs, ''), after.replace(verbs, ''));
  return isRecounted(before.replace(NEGATION, ''), after.replace(NEGATION, '')) || TOGGLES.some(isSameVerb);
}

/** "Saved" is not in "Unsaved" or "not saved", nor "10" in "110" or "10.50".
 * @param {string} text @param {string} part */
export function includesWhole(text, part) {
  const joins = /^[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}\p{N}]{2}$/u;
  for (let at = text.indexOf(part); at >= 0 && part; at = text.indexOf(part, at + 1)) {
    const splitsNumber = /^\d[.,]?\d/.test(text.substr(at + part.length - 1, 3));
    const isDenied = /(\bnot|n['’]t|\bnever)( yet)?( be| been)? $/.test(text.slice(Math.max(0, at - 16), at));
    if (!joins.test(`${text[at - 1] ?? ' '}${part[0]}`) && !splitsNumber && !isDenied) return true;
  }
  return false;
}
