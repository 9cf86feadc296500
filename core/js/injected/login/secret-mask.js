// Masks secrets as dots for a screenshot, by an adopted style sheet that no MutationObserver sees.
import { isTextField, valueOf } from '../a11y/states.js';
import { liveRoots, queryAll } from '../dom/roots.js';
import { isSecret, textSecurityOf } from '../dom/secret-fields.js';
import { parentOf, rootOf } from '../dom/tree.js';
/** @import { Root } from '../dom/roots.js' */

/** @type {{ element: Element, start: number, end: number }[]} The element of each part of the text. */
let parts = [];
/** @type {Set<Element>} */
let masked = new Set();
/** @type {Map<Root, CSSStyleSheet>} */
const sheets = new Map();

function textFields() {
  return queryAll('input, textarea').filter(isTextField);
}

/** All of the document's text in one, as a secret may run over several nodes. @param {boolean} isWanted */
export function shownText(isWanted) {
  let text = '';
  parts = [];
  const add = (/** @type {Element | null} */ element, /** @type {string} */ words) => {
    if (element) parts.push({ element, start: text.length, end: text.length + words.length });
    text += words;
  };
  for (const root of isWanted ? liveRoots() : []) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const parent = parentOf(walker.currentNode);
      add(parent?.closest('select') ?? parent, walker.currentNode.textContent ?? '');
    }
  }
  for (const field of isWanted ? textFields() : [])
    add(field, `\n${valueOf(field)}\n${field.getAttribute('placeholder')}\n`);
  return text.toWellFormed();
}

/** @param {Element} element @returns {string} */
function pathTo(element) {
  const parent = element.parentNode;
  if (!parent || parent instanceof Document) return ':root';
  const step = `:nth-child(${[...parent.children].indexOf(element) + 1})`;
  return `${parent instanceof Element ? pathTo(parent) : ':host'} > ${step}`;
}

/** @param {[number, number][]} places Where secrets stand in the text, in order.
 * @param {boolean} isTrial Whether to leave them as they are. @returns {boolean} Whether any is to be seen. */
export function maskSecrets(places, isTrial) {
  unmaskSecrets();
  let next = 0;
  const showing = parts.filter(({ start, end }) => {
    while (next < places.length && places[next][1] <= start) next++;
    return next < places.length && places[next][0] < end;
  });
  parts = [];
  const uncovered = textFields().filter(
    (field) => isSecret(field) && valueOf(field) && !field.matches('[type=password]'),
  );
  const visible = [...uncovered, ...showing.map(({ element }) => element)].filter((one) => one.checkVisibility());
  if (isTrial) return visible.length > 0;
  masked = new Set(visible);
  for (const [root, elements] of Map.groupBy(masked, rootOf)) {
    const sheet = new CSSStyleSheet();
    const paths = elements.map(pathTo).flatMap((path) => [path, `${path}::placeholder`]);
    // `!important` in a cascade layer outranks every rule outside layers.
    sheet.replaceSync(`@layer { ${paths.join(', ')} { -webkit-text-security: disc !important } }`);
    root.adoptedStyleSheets.push(sheet);
    sheets.set(root, sheet);
  }
  return masked.size > 0;
}

/** @returns {boolean} Whether everything stayed masked until now. */
export function unmaskSecrets() {
  const hasHeld = [...masked].every((element) => element.isConnected && textSecurityOf(element) === 'disc');
  for (const [root, sheet] of sheets) root.adoptedStyleSheets = root.adoptedStyleSheets.filter((one) => one !== sheet);
  sheets.clear();
  masked.clear();
  return hasHeld;
}
