// Adjacent digits that are not one number to a person: cents, powers and footnotes.

const CURRENCY = /\p{Sc}|\b(?:[A-Z]{3}|kr|zł)\b/u;
/** Cents are set smaller than this share of the size of the digits before them. */
const SMALLER = 0.85;

/** The text node before this one, in the same block. @param {Node} text */
function textBefore(text) {
  let scope = text.parentElement;
  while (scope?.parentElement && getComputedStyle(scope).display.startsWith('inline')) scope = scope.parentElement;
  if (!scope) return null;
  const filter = (/** @type {Node} */ node) => (node.nodeValue ? NodeFilter.FILTER_ACCEPT : NodeFilter.FILTER_SKIP);
  const walker = document.createTreeWalker(scope, NodeFilter.SHOW_TEXT, filter);
  walker.currentNode = text;
  return walker.previousNode();
}

/** The box of one character. @param {Node} text @param {number} at */
function boxAt(text, at) {
  const range = new Range();
  range.setStart(text, at);
  range.setEnd(text, at + 1);
  return range.getBoundingClientRect();
}

/** What to write before a text whose digits are raised or set smaller than those that they follow, so that
 * `$49<sup>99</sup>` reads `$49.99` and `10<sup>6</sup>` reads `10^6`. @param {Node} text */
export function digitSeparator(text) {
  const own = text.nodeValue ?? '';
  const earlier = /^\d/.test(own) ? textBefore(text) : null;
  const lead = earlier?.nodeValue ?? '';
  if (!earlier || !/\d$/.test(lead) || earlier.parentNode === text.parentNode) return '';
  const [whole, part] = [boxAt(earlier, lead.length - 1), boxAt(text, 0)];
  const isOnItsLine = part.top < whole.bottom && part.bottom > whole.top;
  const isRaised = whole.bottom - part.bottom > whole.height / 4;
  if (!isOnItsLine || !(isRaised || part.height < whole.height * SMALLER)) return '';
  const range = new Range();
  range.setStart(earlier, 0);
  range.setEnd(text, 0);
  const around = range.commonAncestorContainer.textContent ?? '';
  if (/^\d\d(?!\d)/.test(own) && CURRENCY.test(around) && !/[.,]\d\d$/.test(lead))
    return /\.\d{3}$/.test(lead) ? ',' : '.';
  return isRaised ? '^' : ' ';
}
