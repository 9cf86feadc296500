// The text that CSS puts before and after an element's own.
import { styleInfo } from '../dom/style-cache.js';

/** What matters in a computed `content`: strings, brackets, and the slash before alternative text. */
const CONTENT_TOKEN = /"(?:[^"\\]|\\.)*"|[()/]/gs;
const ESCAPE = /\\(?:([0-9a-f]{1,6}) ?|(.))/gis;
/** Icon fonts draw these code points as pictures; as text they say nothing. */
const PRIVATE_USE = /\p{Co}/gu;
const NO_TEXT = { before: '', after: '' };

/** @type {WeakMap<Element, { before: string, after: string }>} */
let known = new WeakMap();

export function forgetGeneratedText() {
  known = new WeakMap();
}

/** Remembered, because this is most of a name's cost, and a link's text is also its cell's and its row's.
 * @param {Element} element */
export function generatedText(element) {
  const info = styleInfo(element);
  let text = info.generatesText === false ? NO_TEXT : known.get(element);
  if (!text) {
    const [before, after] = [pseudoText(element, '::before'), pseudoText(element, '::after')];
    info.generatesText = before !== null || after !== null;
    known.set(element, (text = { before: before ?? '', after: after ?? '' }));
  }
  return text;
}

/** Null if no rule gives it any. @param {Element} element @param {'::before' | '::after'} pseudo */
function pseudoText(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  const content = style.content;
  if (!content.includes('"')) return null;
  const display = style.display;
  if (display === 'none' || (style.visibility !== 'visible' && styleInfo(element).isVisible)) return '';
  const { text, isAlternative } = readContent(content);
  const standsApart = display !== 'inline' || (isAlternative && text !== '');
  return standsApart ? ` ${text} ` : text;
}

/** The strings of a computed `content`, in which the browser has already resolved `attr()`. @param {string} content */
function readContent(content) {
  let text = '';
  let isAlternative = false;
  let openBrackets = 0;
  for (const [token] of content.matchAll(CONTENT_TOKEN)) {
    if (token === '(') openBrackets++;
    else if (token === ')') openBrackets--;
    else if (openBrackets > 0)
      continue; // The argument of `url()` or `counters()` is not text.
    else if (token === '/') [text, isAlternative] = ['', true];
    else text += unquote(token);
  }
  return { text: text.replace(PRIVATE_USE, ''), isAlternative };
}

/** @param {string} literal */
function unquote(literal) {
  return literal.slice(1, -1).replace(ESCAPE, (_, hex, plain) => plain ?? String.fromCodePoint(parseInt(hex, 16)));
}
