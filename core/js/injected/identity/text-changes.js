// How a text may change and still stand for the same thing: clocks, counters and toggles. No DOM is needed.

const CLOCK_OR_BADGE =
  /[([]\s*\d+\+?\s*[)\]]|\b\d{1,2}:\d\d:\d\d\b|\b\d+ ?(?:s|secs?|seconds?)\b|\b\d+ ?\p{L}+ ago\b|\bjust now\b/giu;
/** A whole number that names something, as in "Order 12" or "#12". In "Total: 12" and "Buy 3 items" it counts. */
const ID_NUMBER = /(?:#|(\p{L}+)[ -]?)(\d+)(?![\d.,:%]*[\d%]| \p{Ll})/gu;
const COUNTING_WORD = /^(count|counter|is|of|total|score|price|quantity|qty|page|(tick|click|like|vote)s?)$/i;
const TOGGLE_AFFIX = /\b(un|dis|en|de)(?=\p{L}{3})|\b(on|off|more|less)\b/gu;
const TOGGLES = [/^(play|pause|resume)/, /^(show|hide)/, /^(open|close)/, /^(expand|collapse)/, /^(start|stop)/];

/** The text without its badges and timestamps. @param {string} text */
export function stableText(text) {
  return /\d|now/.test(text) ? text.replace(CLOCK_OR_BADGE, '#') : text;
}

/** The numbers that name something. @param {string} text */
export function idNumbersIn(text) {
  const serials = [...stableText(text).matchAll(ID_NUMBER)].filter(([, word]) => !COUNTING_WORD.test(word ?? ''));
  return serials.map(([serial]) => serial).join();
}

/** Whether two texts are the same apart from their amounts. @param {string} one @param {string} other */
export function differOnlyInCounts(one, other) {
  const singular = (/** @type {string} */ text) => withoutNumbers(stableText(text)).replace(/(# \p{L}+)s\b/gu, '$1');
  return singular(one) === singular(other) && idNumbersIn(one) === idNumbersIn(other);
}

/** Whether two names are the two labels of one toggle, as "Follow" and "Unfollow" are.
 * @param {string} one @param {string} other */
export function areToggleLabels(one, other) {
  const [before, after] = [one.toLowerCase(), other.toLowerCase()];
  const isSameVerb = (/** @type {RegExp} */ verbs) =>
    verbs.test(before) && verbs.test(after) && differOnlyInCounts(before.replace(verbs, ''), after.replace(verbs, ''));
  return (
    differOnlyInCounts(before.replace(TOGGLE_AFFIX, ''), after.replace(TOGGLE_AFFIX, '')) || TOGGLES.some(isSameVerb)
  );
}

/** Whether two names are one verb, as "Following" and "Unfollow" are. @param {string} one @param {string} other */
export function areFormsOfOneVerb(one, other) {
  const stemOf = (/** @type {string} */ word) =>
    word
      .toLowerCase()
      .replace(/^(un|dis)|(ing|ed|e)$/g, '')
      .replace(/(.)\1$/, '$1');
  return stemOf(one).length >= 3 && stemOf(one) === stemOf(other);
}

/** The text with its numbers taken out. @param {string} text */
export function withoutNumbers(text) {
  return text.replace(/\p{Nd}+(?:[.,]\p{Nd}+)*/gu, '#');
}
