// What the last walk found under each block, so that the next may skip what has not changed.
//
// A mutation invalidates the blocks around it. What can change with no mutation is checked on each use.
import { listenEverywhere, onEveryRoot } from '../dom/roots.js';
import { lineage } from '../dom/tree.js';
import { isPainted } from '../dom/visibility.js';
/** @import { Variant } from '../cues/variants.js' */
/** @import { Part } from '../identity/surroundings.js' */

/** @typedef {() => boolean} Check Whether something is still as the walk found it. */
/** @typedef {{ depth: number, lines: Line[], checks: Check[] }} CachedBlock */

const SIBLINGS_RESTYLED = 3;
const ITEMS_IN_A_BAR = 20;

/** @type {WeakMap<Element, CachedBlock>} */
export const walkCache = new WeakMap();
/** @type {WeakSet<Node>} Elements whose whole subtree may look different now. */
export const restyled = new WeakSet();
/** @type {WeakMap<Element, { found: CachedBlock, inherited: unknown[] }>} The same two, from one snapshot to the next. */
export const snapshotCache = new WeakMap();
/** @type {WeakSet<Node>} */
export const snapshotRestyled = new WeakSet();
/** @type {WeakMap<Node, Part[]>} The first texts of elements that hold no field. */
export const textCache = new WeakMap();
/** @type {WeakMap<Element, Variant>} */
export const variantCache = new WeakMap();
/** @type {WeakSet<Element>} Elements once found hidden, which a style rule alone may show and hide again. */
const onceHidden = new WeakSet();

/** @param {Node} node @param {Set<Node>} [done] Ancestors that this batch of changes has already reached. */
export function invalidateAncestors(node, done) {
  for (const element of lineage(node)) {
    if (done?.has(element)) return;
    done?.add(element);
    walkCache.delete(element);
    snapshotCache.delete(element);
    textCache.delete(element);
    variantCache.delete(element);
  }
}

/** Style rules reach down from an element, and on to those beside it. @param {Element} element */
export function markRestyled(element) {
  const isSheet = element.localName === 'style' || element.localName === 'link';
  /** @type {Element | null} */
  let next = isSheet ? document.documentElement : element;
  for (let count = 0; next && count <= SIBLINGS_RESTYLED; count++, next = next.nextElementSibling) {
    restyled.add(next);
    snapshotRestyled.add(next);
  }
}

/** @param {Element} element */
export function invalidate(element) {
  invalidateAncestors(element);
  markRestyled(element);
}

/** @param {Element} element @param {boolean} isHidden @returns {Check | null} */
export function visibilityCheck(element, isHidden) {
  if (isHidden) onceHidden.add(element);
  else if (!onceHidden.has(element)) return null;
  const was = isPainted(element);
  return () => isPainted(element) === was;
}

/** @param {HTMLInputElement} field @returns {Check} */
export function valueCheck(field) {
  const { value, checked, indeterminate } = field;
  return () => field.value === value && field.checked === checked && field.indeterminate === indeterminate;
}

/** A bar of icons may unfold all its labels, by style alone, while the pointer is on one. @param {Event} event */
function invalidateToolbar({ target }) {
  const bar = target instanceof Element ? target.closest('ul, menu, [role=toolbar]') : null;
  if (bar && bar.childElementCount <= ITEMS_IN_A_BAR) invalidate(bar);
}

export function invalidateOnRestyle() {
  for (const type of ['pointerover', 'pointerout']) listenEverywhere(type, invalidateToolbar);
  const invalidateTarget = (/** @type {Event} */ { target }) => target instanceof Element && invalidate(target);
  for (const type of ['transitionrun', 'transitionend', 'animationstart', 'animationend', 'focusin', 'focusout'])
    listenEverywhere(type, invalidateTarget);
  for (const type of ['resize', 'hashchange']) addEventListener(type, () => restyled.add(document.documentElement));
  // A resource's `load` event stops short of the window.
  onEveryRoot((root) => root === document && root.addEventListener('load', invalidateTarget, true));
}
