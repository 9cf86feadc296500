// What the last walk found under each block, so that the next may skip what has not changed.
//
// A mutation makes the memo forget the blocks around it. What can change with no mutation is checked on each use.
import { lineage } from './dom.js';
import { listenEverywhere, onEveryRoot } from './roots.js';

/** @typedef {() => boolean} Check Whether something is still as the walk found it. */
/** @typedef {{ depth: number, lines: import('./lines.js').Line[], checks: Check[] }} Memo */

const SIBLINGS_RESTYLED = 3;
const ITEMS_IN_A_BAR = 20;
const SEEN = { opacityProperty: true, visibilityProperty: true };

/** @type {WeakMap<Element, Memo>} */
export const memo = new WeakMap();
/** @type {WeakSet<Node>} Elements whose whole subtree may look different now. */
export const restyled = new WeakSet();
/** @type {WeakMap<Element, { found: Memo, context: unknown[] }>} The same two, for one snapshot after another. */
export const lasting = new WeakMap();
/** @type {WeakSet<Node>} */
export const restyledSinceSnapshot = new WeakSet();
/** @type {WeakMap<Node, import('./identity.js').Part[]>} The first texts of elements that hold no field. */
export const knownTexts = new WeakMap();
/** @type {WeakSet<Element>} Elements once found hidden, which a style rule alone may show and hide again. */
const fickle = new WeakSet();

/** @param {Node} node @param {Set<Node>} [done] Ancestors that this batch of changes has already reached. */
export function forgetAround(node, done) {
  for (const element of lineage(node)) {
    if (done?.has(element)) return;
    done?.add(element);
    memo.delete(element);
    lasting.delete(element);
    knownTexts.delete(element);
  }
}

/** Style rules reach down from an element, and on to those beside it. @param {Element} element */
export function markRestyled(element) {
  const isSheet = element.localName === 'style' || element.localName === 'link';
  /** @type {Element | null} */
  let next = isSheet ? document.documentElement : element;
  for (let count = 0; next && count <= SIBLINGS_RESTYLED; count++, next = next.nextElementSibling) {
    restyled.add(next);
    restyledSinceSnapshot.add(next);
  }
}

/** @param {Element} element */
export function lookAgainAt(element) {
  forgetAround(element);
  markRestyled(element);
}

/** @param {Element} element @param {boolean} isHidden @returns {Check | null} */
export function visibilityCheck(element, isHidden) {
  if (isHidden) fickle.add(element);
  else if (!fickle.has(element)) return null;
  const was = element.checkVisibility(SEEN);
  return () => element.checkVisibility(SEEN) === was;
}

/** @param {HTMLInputElement} field @returns {Check} */
export function valueCheck(field) {
  const { value, checked, indeterminate } = field;
  return () => field.value === value && field.checked === checked && field.indeterminate === indeterminate;
}

/** A bar of icons may unfold all its labels, by style alone, while the pointer is on one. @param {Event} event */
function lookAgainAtBar({ target }) {
  const bar = target instanceof Element ? target.closest('ul, menu, [role=toolbar]') : null;
  if (bar && bar.childElementCount <= ITEMS_IN_A_BAR) lookAgainAt(bar);
}

export function forgetOnRestyle() {
  for (const type of ['pointerover', 'pointerout']) listenEverywhere(type, lookAgainAtBar);
  for (const type of ['transitionrun', 'transitionend', 'animationstart', 'animationend', 'focusin', 'focusout']) {
    listenEverywhere(type, (/** @type {Event} */ { target }) => target instanceof Element && lookAgainAt(target));
  }
  for (const type of ['resize', 'hashchange']) addEventListener(type, () => restyled.add(document.documentElement));
  // A resource's `load` event stops short of the window.
  const hearLoad = (/** @type {Event} */ { target }) => target instanceof Element && lookAgainAt(target);
  onEveryRoot((root) => root === document && root.addEventListener('load', hearLoad, true));
}
