// The elements that a handler on the whole document serves, as far as its code or jQuery names them by a selector.
import { apply } from './natives.js';

const PICKS_BY_SELECTOR = /(?<![!\w$.])[\w$.?]+\.(?:closest|matches)\(\s*(["'`])((?:(?!\1)[^$\\]){1,200})\1\s*\)/g;
const PICKS_BY_CLASS = /(?<![!\w$.])[\w$.?]+\.classList\.contains\(\s*["'`]([\w-]{1,80})["'`]\s*\)/g;
/** A bare tag, such as `div`, would make most of a page clickable. */
const SPECIFIC = /[.#[]/;
const LONGEST_HANDLER = 5000;
const MOST_SELECTORS = 200;
const sourceOf = Function.prototype.toString;
/** @type {Set<string>} */
const named = new Set();

/** @param {unknown} target */
function isWholePage(target) {
  return target === window || target === document || target === document.body;
}

/** @param {unknown} target What listens for presses. @param {unknown} handler */
export function noteDelegate(target, handler) {
  if (!isWholePage(target) || typeof handler !== 'function' || named.size >= MOST_SELECTORS) return;
  const source = apply(sourceOf, handler, []).slice(0, LONGEST_HANDLER);
  for (const [, , selector] of source.matchAll(PICKS_BY_SELECTOR)) named.add(selector);
  for (const [, name] of source.matchAll(PICKS_BY_CLASS)) named.add(`.${name}`);
}

/** @returns {string[]} */
function namedToJQuery() {
  const { jQuery } = /** @type {any} */ (window);
  const handlers = [document, document.body].flatMap((root) => (root && jQuery?._data?.(root, 'events')?.click) ?? []);
  return handlers.slice(0, MOST_SELECTORS).map(({ selector }) => selector ?? '');
}

/** @returns {Iterable<Element>} */
export function delegatedTo() {
  try {
    const selectors = [...named, ...namedToJQuery()].filter((selector) => SPECIFIC.test(selector));
    // `:is` passes over a selector that only jQuery understands.
    return selectors.length ? document.querySelectorAll(`:is(${selectors.join()})`) : [];
  } catch {
    // The page's `jQuery` is something else.
    return [];
  }
}
