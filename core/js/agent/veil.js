// Draws secrets as dots for a picture, by a style sheet that no observer of the page hears of.
import { isSecret, parentOf } from './dom.js';
import { isTextField, valueOf } from './fields.js';
import { liveRoots } from './roots.js';

/** @type {{ element: Element, start: number, end: number }[]} Whose each part of the text is. */
let parts = [];
/** @type {Set<Element>} */
let veiled = new Set();
/** @type {Map<Document | ShadowRoot, CSSStyleSheet>} */
const sheets = new Map();

function textFields() {
  return liveRoots().flatMap((root) => [...root.querySelectorAll('input, textarea')].filter(isTextField));
}

/** All of the document's text in one, as a secret may run over several nodes. @param {boolean} isWanted */
function shownText(isWanted) {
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

/** @param {[number, number][]} places Where secrets stand in the text, in order. @returns {boolean} Whether there are any. */
function veil(places) {
  unveil();
  let next = 0;
  const showing = parts.filter(({ start, end }) => {
    while (next < places.length && places[next][1] <= start) next++;
    return next < places.length && places[next][0] < end;
  });
  parts = [];
  const uncovered = textFields().filter(
    (field) => isSecret(field) && valueOf(field) && !field.matches('[type=password]'),
  );
  veiled = new Set([...uncovered, ...showing.map(({ element }) => element)].filter((one) => one.checkVisibility()));
  for (const [root, elements] of Map.groupBy(
    veiled,
    (one) => /** @type {Document | ShadowRoot} */ (one.getRootNode()),
  )) {
    const sheet = new CSSStyleSheet();
    const paths = elements.map(pathTo).flatMap((path) => [path, `${path}::placeholder`]);
    // What is important in a layer outranks all that is in none.
    sheet.replaceSync(`@layer { ${paths.join(', ')} { -webkit-text-security: disc !important } }`);
    root.adoptedStyleSheets.push(sheet);
    sheets.set(root, sheet);
  }
  return veiled.size > 0;
}

/** @returns {boolean} Whether all that was veiled has stayed so. */
function unveil() {
  const isDots = (/** @type {Element} */ one) =>
    getComputedStyle(one).getPropertyValue('-webkit-text-security') === 'disc';
  const hasHeld = [...veiled].every((element) => element.isConnected && isDots(element));
  for (const [root, sheet] of sheets) root.adoptedStyleSheets = root.adoptedStyleSheets.filter((one) => one !== sheet);
  sheets.clear();
  veiled.clear();
  return hasHeld;
}

/** @type {import('./methods.js').Methods} */
export const veilMethods = { shownText, veil, unveil };
