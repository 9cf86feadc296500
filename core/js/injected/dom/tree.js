// The flat tree, as it is rendered: through open and closed shadow roots and their slots.
/** @import { Root } from './roots.js' */

/** @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();

/** @param {ShadowRoot} root */
export function rememberRoot(root) {
  if (root.mode === 'closed') closedRoots.set(root.host, root);
}

/** @param {Element} element @returns {ShadowRoot | null} */
export function shadowOf(element) {
  return element.shadowRoot ?? closedRoots.get(element) ?? null;
}

/** @param {Node} node @param {{ tag: string, shadow: ShadowRoot | null }} [known] What need not be asked again.
 * @returns {Node[]} */
export function childrenOf(node, known) {
  const element = /** @type {HTMLSlotElement} */ (node);
  const assigned = (known?.tag ?? element.localName) === 'slot' ? element.assignedNodes?.() : null;
  if (assigned?.length) return assigned;
  const parent = (known ? known.shadow : shadowOf(element)) ?? node;
  // This is five times as fast as iterating over `childNodes`.
  const children = [];
  for (let child = parent.firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

/** @param {Node} node @returns {Element | null} */
export function parentOf(node) {
  const parent = node.parentElement;
  if (!parent) return node.parentNode instanceof ShadowRoot ? node.parentNode.host : null;
  const root = shadowOf(parent);
  if (!root) return parent;
  // `assignedSlot` does not tell of a closed root's slots.
  const slot = /** @type {Element} */ (node).assignedSlot;
  return slot ?? [...root.querySelectorAll('slot')].find((one) => one.assignedNodes().includes(node)) ?? parent;
}

/** The node if it is an element, or else its parent. @param {Node} node */
export function nearestElement(node) {
  return node instanceof Element ? node : parentOf(node);
}

/** The node, if it is an element, and then its ancestors. @param {Node} node @returns {Generator<Element>} */
export function* lineage(node) {
  for (let at = nearestElement(node); at; at = parentOf(at)) yield at;
}

/** @param {Node} node @param {(element: Element) => unknown} test @returns {Element | null} */
export function closest(node, test) {
  let at = nearestElement(node);
  while (at && !test(at)) at = parentOf(at);
  return at;
}

/** @param {Node} outer @param {Node} inner */
export function contains(outer, inner) {
  return outer === inner || outer.contains(inner) || closest(inner, (element) => element === outer) !== null;
}

/** The elements under `scope` that match, in it and in every shadow root below it.
 * @param {Document | Element | ShadowRoot} scope @param {string} selector @returns {Element[]} */
export function queryDeep(scope, selector) {
  const hosts = [...(scope instanceof Element ? [scope] : []), ...scope.querySelectorAll('*')];
  const roots = hosts.map(shadowOf).filter((root) => root !== null);
  return [...scope.querySelectorAll(selector), ...roots.flatMap((root) => queryDeep(root, selector))];
}

/** @param {(root: Document | ShadowRoot) => Element | null} pick @returns {Element | null} */
function innermost(pick) {
  let found = pick(document);
  for (let root = found && shadowOf(found); root; root = found && shadowOf(found)) {
    const inner = pick(root);
    if (!inner || inner === found) break;
    found = inner;
  }
  return found;
}

/** @returns {Element | null} */
export function focusedElement() {
  const element = innermost((root) => root.activeElement);
  return element === document.body && !document.body?.isContentEditable ? null : element;
}

/** @param {number} x @param {number} y */
export function elementAt(x, y) {
  return innermost((root) => root.elementFromPoint(x, y));
}

/** @param {Node} node */
export function rangeOver(node) {
  const range = new Range();
  range.selectNodeContents(node);
  return range;
}

/** @param {Node} node One that is on the page. */
export function rootOf(node) {
  return /** @type {Root} */ (node.getRootNode());
}

/** @param {Element} element */
export function classesOf(element) {
  return element.getAttribute('class') ?? '';
}
