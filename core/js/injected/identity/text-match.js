// How well a text matches the words of a target. No DOM is needed.

/** A `part` is whole words. A `fragment` ends inside one: it is never acted on, but it makes a part doubtful. */
export const MatchQuality = { none: 0, fragment: 1, part: 2, folded: 3, exact: 4 };
/** Two letters of scripts that put spaces between words. */
const IN_ONE_WORD = /^[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}\p{N}]{2}$/u;
const NEGATED =
  /((\bnot|n['’]t|\bnever)( yet)?( be| been)?|\b(nothing|no changes)|\b(nothing|none( of \w+ ?\w*)?|no \p{L}+( \p{L}+)?) (is|are|was|were|ha(s|ve) been)) $/u;
const LONGEST_NEGATION = 50;

/** A label's colon or asterisk is no part of what it is called. @param {string} text */
export function fold(text) {
  return text
    .normalize()
    .toLowerCase()
    .replace(/[\s:*]+$/, '');
}

/** @param {string} text @param {string} wanted @param {string} folded `wanted`, folded once for all texts. */
export function matchText(text, wanted, folded = fold(wanted)) {
  if (text === wanted) return MatchQuality.exact;
  const foldedText = fold(text);
  if (foldedText === folded && folded) return MatchQuality.folded;
  if (!includesWhole(foldedText, folded)) return MatchQuality.none;
  return includesName(foldedText, folded) ? MatchQuality.part : MatchQuality.fragment;
}

/** Whether the words are less than all that it is called. @param {number} quality */
export function isLoose(quality) {
  return quality === MatchQuality.fragment || quality === MatchQuality.part;
}

/** "Saved" is not in "Unsaved", "not saved" or "nothing was saved", nor "10" in "110" or "10.50". The part may run
 * over a line's end, and a denial does not. @param {string} text @param {string} part
 * @param {(before: string, after: string) => boolean} [standsAlone] A further test, of what is on either side. */
export function includesWhole(text, part, standsAlone = () => true) {
  const running = text.replaceAll('\n', ' ');
  for (let at = running.indexOf(part); at >= 0 && part; at = running.indexOf(part, at + 1)) {
    const end = at + part.length;
    const [before, after] = [text.slice(Math.max(0, at - LONGEST_NEGATION), at), text.slice(end, end + 2)];
    const splitsWord = IN_ONE_WORD.test(before.slice(-1) + part[0]);
    const splitsNumber = /^\d[.,]?\d/.test(part.slice(-1) + after);
    if (!splitsWord && !splitsNumber && !NEGATED.test(before) && standsAlone(before, after)) return true;
  }
  return false;
}

/** The same for a name, which must end a word too: "Ann" is not in "Annabel", nor "ann@a.com" in "ann@a.com.au".
 * @param {string} text @param {string} part */
function includesName(text, part) {
  const joins = (/** @type {string} */ pair) => IN_ONE_WORD.test(pair.replace(/(?<=^.)[.@_-](?=.$)/, ''));
  const standsAlone = (/** @type {string} */ before, /** @type {string} */ after) =>
    ![before.slice(-2) + part[0], part.slice(-1) + after, part.slice(-1) + after.slice(0, 1)].some(joins);
  return includesWhole(text, part, standsAlone);
}
