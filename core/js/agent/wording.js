// Compares words: when one text holds another, and how one may change and still stand for the same thing.
import { shapeOf } from './lines.js';

const CLOCK_OR_BADGE =
  /[([]\s*\d+\+?\s*[)\]]|\b\d{1,2}:\d\d:\d\d\b|\b\d+ ?(?:s|secs?|seconds?)\b|\b\d+ ?\p{L}+ ago\b|\bjust now\b/giu;
/** A whole number that names something, as in "Order 12" or "#12". In "Total: 12" and "Buy 3 items" it counts. */
const SERIAL = /(?:#|(\p{L}+)[ -]?)(\d+)(?![\d.,:%]*[\d%]| \p{Ll})/gu;
const COUNTING_WORD = /^(count|counter|is|of|total|score|price|quantity|qty|page|(tick|click|like|vote)s?)$/i;
const NEGATION = /\b(un|dis|en|de)(?=\p{L}{3})|\b(on|off|more|less)\b/gu;
const TOGGLES = [/^(play|pause|resume)/, /^(show|hide)/, /^(open|close)/, /^(expand|collapse)/, /^(start|stop)/];
/** Two letters of scripts that put spaces between words. */
const IN_ONE_WORD = /^[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}\p{N}]{2}$/u;
const DENIAL =
  /((\bnot|n['’]t|\bnever)( yet)?( be| been)?|\b(nothing|no changes)|\b(nothing|none( of \w+ ?\w*)?|no \p{L}+( \p{L}+)?) (is|are|was|were|ha(s|ve) been)) $/u;
const LONGEST_DENIAL = 50;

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

/** "Saved" is not in "Unsaved", "not saved" or "nothing was saved", nor "10" in "110" or "10.50". The part may run
 * over a line's end, and a denial does not. @param {string} text @param {string} part
 * @param {(before: string, after: string) => boolean} [standsAlone] A further test, of what is on either side. */
export function includesWhole(text, part, standsAlone = () => true) {
  const running = text.replaceAll('\n', ' ');
  for (let at = running.indexOf(part); at >= 0 && part; at = running.indexOf(part, at + 1)) {
    const end = at + part.length;
    const [before, after] = [text.slice(Math.max(0, at - LONGEST_DENIAL), at), text.slice(end, end + 2)];
    const splitsWord = IN_ONE_WORD.test(before.slice(-1) + part[0]);
    const splitsNumber = /^\d[.,]?\d/.test(part.slice(-1) + after);
    if (!splitsWord && !splitsNumber && !DENIAL.test(before) && standsAlone(before, after)) return true;
  }
  return false;
}

/** The same for a name, which must end a word too: "Ann" is not in "Annabel", nor "ann@a.com" in "ann@a.com.au".
 * @param {string} text @param {string} part */
export function includesName(text, part) {
  const joins = (/** @type {string} */ pair) => IN_ONE_WORD.test(pair.replace(/(?<=^.)[.@_-](?=.$)/, ''));
  const standsAlone = (/** @type {string} */ before, /** @type {string} */ after) =>
    ![before.slice(-2) + part[0], part.slice(-1) + after, part.slice(-1) + after.slice(0, 1)].some(joins);
  return includesWhole(text, part, standsAlone);
}
