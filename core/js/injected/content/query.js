// Every element that matches a selector, hidden ones too.
import { tidy } from '../dom/text.js';
import { isPainted } from '../dom/visibility.js';
import { HandleIssuer } from '../identity/handles.js';
import { Matcher } from '../identity/matcher.js';
import { isSelector } from '../identity/search.js';
import { pieceFor } from '../snapshot/render.js';
import { attributesOf, passwordsHeld } from './markup.js';
import { outlineOf } from './outline.js';
/** @import { Token } from './outline.js' */

/** More than the engine returns, so that it can mask a password before it cuts the text. */
const LONGEST_TEXT = 4000;

/** @param {Element} scope @param {Line[]} lines @param {string} css @param {number} listed @param {string[]} attributes */
export function selectAll(scope, lines, css, listed, attributes) {
  const isValid = isSelector(css);
  const matches = isValid ? new Matcher({ css, listed, exact: false, purpose: 'inspect' }, lines, scope).matches() : [];
  const [issuer, passwords] = [new HandleIssuer(lines), passwordsHeld()];
  const elements = matches.slice(0, listed).map(({ element, piece }) => {
    const tokens = outlineOf(element, LONGEST_TEXT);
    const isWordless =
      /\S/.test(element.textContent) && !tokens.some((one) => typeof one === 'string' && /\S/.test(one));
    const isDrawn = tokens.length > 0 && isPainted(element);
    const hidden = !isDrawn || (isWordless && !element.matches('select, textarea'));
    return {
      handle: issuer.handleOf(piece ?? pieceFor(element)),
      tag: element.localName,
      text: tidy(hidden ? (element.textContent ?? '') : textOf(tokens)).slice(0, LONGEST_TEXT),
      hidden,
      attributes: attributesOf(element, passwords).filter(([name]) => attributes.includes(name.toLowerCase())),
    };
  });
  return { isValid, count: matches.length, elements, identities: issuer.issued };
}

/** @param {Token[]} tokens */
function textOf(tokens) {
  /** @type {string[]} */
  const gaps = [];
  const texts = tokens.map((token) => {
    if (token === null) return gaps.pop();
    if (typeof token !== 'object') return token;
    gaps.push(token.block ? ' ' : '');
    return gaps.at(-1);
  });
  return texts.join('');
}
