// Every element that matches a selector, hidden ones too.
import { tidy } from './dom.js';
import { attributesOf, passwordsHeld } from './markup.js';
import { Matcher } from './matching.js';
import { outlineOf } from './outline.js';
import { Issuer } from './refs.js';
import { pieceFor } from './render.js';
import { isSelector } from './targets.js';

/** More than the engine tells, so that it can mask a password before it cuts the text. */
const LONGEST_TEXT = 4000;

/** @param {Element} scope @param {{ css: string, listed: number, attributes: string[] }} wanted
 * @param {import('./lines.js').Line[]} lines */
export function selectAll(scope, { css, listed, attributes }, lines) {
  const isValid = isSelector(css);
  const matches = isValid ? new Matcher({ css, listed, purpose: 'inspect' }, lines, scope).matches() : [];
  const [issuer, passwords] = [new Issuer(lines), passwordsHeld()];
  const elements = matches.slice(0, listed).map(({ element, piece }) => {
    const tokens = outlineOf(element, LONGEST_TEXT);
    const isWordless =
      /\S/.test(element.textContent) && !tokens.some((one) => typeof one === 'string' && /\S/.test(one));
    const isDrawn = tokens.length > 0 && element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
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

/** @param {import('./outline.js').Token[]} tokens */
function textOf(tokens) {
  /** @type {string[]} */
  const gaps = [];
  const texts = tokens.map((token) => {
    if (token === null) return gaps.pop();
    if (typeof token === 'string') return token;
    gaps.push(token.block ? ' ' : '');
    return gaps.at(-1);
  });
  return texts.join('');
}
