// The words on a page that look random, each with what stands before it. The engine says which are tokens.
import { controlName } from '../a11y/controls.js';
import { liveRoots } from '../dom/roots.js';
import { parentOf } from '../dom/tree.js';

const LONG_WORD = /[!-~]{20,}/g;
const LOOKS_RANDOM = /\d|[a-z][A-Z]/;
const LONGEST_LEAD = 200;
const LONGEST_WORD = 4096;
const MOST_WORDS = 5000;

/** @param {Node} node @param {boolean} withHidden @returns {[string, string] | null} Its own label, and its text. */
function textOf(node, withHidden) {
  if (node instanceof Text) return parentOf(node)?.matches('script, style, textarea') ? null : ['', node.data];
  if (node instanceof HTMLMetaElement) return withHidden ? [node.name, node.content] : null;
  if (!(node instanceof HTMLInputElement || node instanceof HTMLTextAreaElement) || node.value.length < 20) return null;
  if (node.type === 'hidden') return withHidden ? [node.name, node.value] : null;
  return [controlName(node), node.value];
}

/** @param {string[] | null} among Without them, all that are not in hidden fields. @returns {[string, string][]} */
export function randomWords(among) {
  /** @type {[string, string][]} */
  const found = [];
  const isWanted = (/** @type {string} */ word) =>
    word.length <= LONGEST_WORD && LOOKS_RANDOM.test(word) && (among?.some((one) => word.includes(one)) ?? true);
  let lead = '';
  for (const root of liveRoots()) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT);
    while (walker.nextNode() && found.length < MOST_WORDS) {
      const [label, text] = textOf(walker.currentNode, among !== null) ?? ['', ''];
      if (!text.trim()) continue;
      for (const { 0: word, index } of text.length < 20 ? [] : text.matchAll(LONG_WORD)) {
        const before = `${lead} ${label} ${text.slice(Math.max(0, index - LONGEST_LEAD), index)}`;
        if (isWanted(word)) found.push([before.slice(-LONGEST_LEAD).toWellFormed(), word]);
      }
      lead = `${lead} ${text.trim().slice(-LONGEST_LEAD)}`.slice(-LONGEST_LEAD);
    }
  }
  return found;
}
