// Which of several siblings have in bold what the others have in plain type, as unread mail does.
import { styleInfo } from '../dom/style-cache.js';
import { NESTED_LIST, PARTS_READ } from './variants.js';

/** @typedef {Map<string, boolean>} Weights For each place in an item that has text, whether all of that is bold. */

/** A medium weight is hard to tell from a normal one. */
const BOLD = 600;

/** @param {Element} item @returns {Weights} */
export function weightsIn(item) {
  /** @type {Weights} */
  const weights = new Map();
  let room = PARTS_READ;
  const read = (/** @type {Element} */ part, /** @type {string} */ place) => {
    const { isVisible, style } = styleInfo(part);
    let nth = 0;
    for (let child = isVisible ? part.firstChild : null; child; child = child.nextSibling) {
      if (child instanceof Text && /[\p{L}\p{N}]/u.test(child.data))
        weights.set(place, (weights.get(place) ?? true) && Number(style.fontWeight) >= BOLD);
      if (!(child instanceof Element) || NESTED_LIST.test(child.localName) || !child.textContent.trim()) continue;
      if (room-- <= 0) return;
      read(child, /^(b|strong)$/.test(child.localName) ? place : `${place}/${child.localName}${nth++}`);
    }
    // A bold word in a sentence is no state.
    if (!place.includes('/td') && weights.get(place) === false)
      for (const inner of weights.keys()) if (inner.startsWith(`${place}/`)) weights.delete(inner);
  };
  read(item, '');
  return weights;
}

/** For each, whether it is the bolder. @param {Weights[]} items */
export function bolder(items) {
  const distinct = [...new Set(items)];
  const plain = new Set(distinct.flatMap((weights) => [...weights.keys()].filter((place) => !weights.get(place))));
  const bold = new Set(
    distinct.filter((weights) => [...weights].some(([place, isBold]) => isBold && plain.has(place))),
  );
  return bold.size < distinct.length ? items.map((weights) => bold.has(weights)) : [];
}
