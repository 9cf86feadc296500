// Builds and finds elements. Text only ever goes in as text.

/** @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string | false | null | undefined)} children */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child) => typeof child === 'string' || child instanceof Node));
  return element;
}

/** @template {HTMLElement} Kind @param {string} selector @param {new () => Kind} kind */
export function find(selector, kind) {
  const element = document.querySelector(selector);
  if (!(element instanceof kind)) throw new TypeError(`the page has no ${selector}`);
  return element;
}

/** @param {string} selector */
export function part(selector) {
  return find(selector, HTMLElement);
}

/** A screen reader speaks a live region whenever its text is set. @param {HTMLElement} element @param {string} text */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @type {WeakMap<Element, string>} */
const keys = new WeakMap();

/** Gives `parent` one child for each item. A child whose key stays is kept, and so keeps the focus.
 * @template Item @param {HTMLElement} parent @param {Item[]} items @param {(item: Item) => string} keyOf
 * @param {(item: Item) => HTMLElement} create @param {(child: HTMLElement, item: Item) => void} update */
export function renderList(parent, items, keyOf, create, update) {
  const wanted = new Set(items.map(keyOf));
  for (const child of Array.from(parent.children)) if (!wanted.has(keys.get(child) ?? '')) child.remove();
  for (const item of items) {
    const existing = [...parent.children].find((child) => keys.get(child) === keyOf(item));
    const child = existing instanceof HTMLElement ? existing : parent.appendChild(create(item));
    keys.set(child, keyOf(item));
    update(child, item);
  }
}
