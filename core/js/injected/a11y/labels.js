// The elements that label an element: its `<label>`s, and those that its ARIA attributes point at.
import { cachedQuery } from '../dom/query-cache.js';
import { rootOf } from '../dom/tree.js';
import { forgetGeneratedText } from './generated-content.js';

/** @type {WeakMap<Node, Map<Element | null, HTMLLabelElement[]>>} `control.labels` would search the tree for each control. */
let labelMaps = new WeakMap();

/** Drops all that is remembered for naming. Call it before each pass, as the page may have changed since the last. */
export function forgetLabels() {
  labelMaps = new WeakMap();
  forgetGeneratedText();
}

/** The control's `<label>`s, in document order. @param {Element} control @returns {HTMLLabelElement[]} */
export function labelsOf(control) {
  const root = rootOf(control);
  let labels = labelMaps.get(root);
  if (!labels) {
    const all = /** @type {readonly HTMLLabelElement[]} */ (cachedQuery(root, 'label'));
    labelMaps.set(root, (labels = Map.groupBy(all, (label) => label.control)));
  }
  return labels.get(control) ?? [];
}

/** @param {Element} element @returns {readonly Element[]} */
export function labelledBy(element) {
  // A script that sets the elements directly leaves the attribute empty.
  if (element.getAttribute('aria-labelledby') === '') return element.ariaLabelledByElements ?? [];
  return referencedBy(element, 'aria-labelledby');
}

/** The elements whose ids the attribute lists. @param {Element} element @param {string} attribute @returns {Element[]} */
export function referencedBy(element, attribute) {
  const ids = element.getAttribute(attribute);
  if (!ids) return [];
  const root = element.getRootNode();
  if (!(root instanceof Document || root instanceof ShadowRoot)) return [];
  return ids.split(/\s+/).flatMap((id) => root.getElementById(id) ?? []);
}
