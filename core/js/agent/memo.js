// What the last walk found under each block, so that the next may skip what is out of view and untouched.
import { lineage } from './dom.js';

/** @type {WeakMap<Element, { depth: number, lines: import('./lines.js').Line[] }>} */
export const memo = new WeakMap();
/** @type {WeakSet<Node>} Elements whose whole subtree may look different now. */
export const restyled = new WeakSet();

/** @param {Node} node @param {Set<Node>} [done] Ancestors that this batch of changes has already reached. */
export function forgetAround(node, done) {
  for (const element of lineage(node)) {
    if (done?.has(element)) return;
    done?.add(element);
    memo.delete(element);
  }
}

/** Style rules reach down from an element, and on to the one beside it. @param {Element} element */
export function markRestyled(element) {
  restyled.add(element);
  if (element.nextElementSibling) restyled.add(element.nextElementSibling);
}
