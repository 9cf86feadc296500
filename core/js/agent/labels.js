// The elements that label an element: its `<label>`s, and those that its ARIA attributes point at.

import { forgetGeneratedText } from './generated-content.js';

/** @typedef {Map<Element, HTMLLabelElement[]>} LabelMap */

/** @type {WeakMap<Node, LabelMap>} `control.labels` searches the whole tree for each control; this does it once. */
let labelMaps = new WeakMap();

/** Drops all that is remembered for naming. Call it before each pass, as the page may have changed since the last. */
export function forgetLabels() {
  labelMaps = new WeakMap();
  forgetGeneratedText();
}

/** The control's `<label>`s, in document order. @param {Element} control @returns {HTMLLabelElement[]} */
export function labelsOf(control) {
  const root = control.getRootNode();
  let labels = labelMaps.get(root);
  if (!labels) labelMaps.set(root, (labels = mapLabels(/** @type {ParentNode} */ (root))));
  return labels.get(control) ?? [];
}

/** @param {ParentNode} root @returns {LabelMap} */
function mapLabels(root) {
  /** @type {LabelMap} */
  const labels = new Map();
  for (const label of root.querySelectorAll('label')) {
    const control = label.control;
    if (control) labels.set(control, [...(labels.get(control) ?? []), label]);
  }
  return labels;
}

/** @param {Element} element @returns {readonly Element[]} */
export function labelledBy(element) {
  // A script that sets the elements directly leaves the attribute empty.
  if (element.getAttribute('aria-labelledby') === '') return element.ariaLabelledByElements ?? [];
  return referencedBy(element, 'aria-labelledby');
}

/** The elements whose ids the attribute lists. @param {Element} element @param {string} attribute */
export function referencedBy(element, attribute) {
  const ids = element.getAttribute(attribute);
  if (!ids) return [];
  const root = element.getRootNode();
  if (!(root instanceof Document || root instanceof ShadowRoot)) return [];
  return ids.split(/\s+/).flatMap((id) => root.getElementById(id) ?? []);
}
