// The flat tree, as it is drawn: through open and closed shadow roots and their slots.

/** @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();
/** @type {WeakSet<Element>} Fields that were once password fields: "show password" does not make a value public. */
const secretFields = new WeakSet();
/** @type {HTMLInputElement[]} The latest of them, kept when the page drops them. */
let recentSecrets = [];
const SECRETS_KEPT = 8;
const UNTIDY = /[^ -~]| {2}/;
const INVISIBLES = /\p{Default_Ignorable_Code_Point}+/gu;
/** One of these after a letter or an emoji decides how it is drawn. */
const SHAPING = /^[^\0-\x7f][\ufe0e\ufe0f]?[\u200c\u200d]?$/; // oxlint-disable-line no-control-regex, no-misleading-character-class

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

/** The node, if it is an element, and then its ancestors. @param {Node} node @returns {Generator<Element>} */
export function* lineage(node) {
  for (let at = node instanceof Element ? node : parentOf(node); at; at = parentOf(at)) yield at;
}

/** @param {Node} node @param {(element: Element) => unknown} test @returns {Element | null} */
export function closest(node, test) {
  let at = node instanceof Element ? node : parentOf(node);
  while (at && !test(at)) at = parentOf(at);
  return at;
}

/** @param {Node} outer @param {Node} inner */
export function holds(outer, inner) {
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

/** @param {Element} element */
export function classesOf(element) {
  return element.getAttribute('class') ?? '';
}

/** Without zero-width, direction and tag characters, in which a model can read what no person can. @param {string} text */
export function withoutInvisibles(text) {
  return text.replace(INVISIBLES, (run, at) => (SHAPING.test(text.charAt(at - 1) + run) && at ? run : ''));
}

/** One line of well-formed, visible text. Control characters go, so they are free to mark refs. @param {string} text */
export function tidy(text) {
  const trimmed = text.trim();
  if (!UNTIDY.test(trimmed)) return trimmed;
  return withoutInvisibles(trimmed)
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim()
    .toWellFormed();
}

/** @param {string} text @param {number} limit */
export function clip(text, limit) {
  return text.length > limit ? `${text.slice(0, limit).toWellFormed()}…` : text;
}

/** @param {Element} field */
export function rememberSecret(field) {
  if (secretFields.has(field) || !(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) return;
  secretFields.add(field);
  if (field instanceof HTMLInputElement) recentSecrets = [field, ...recentSecrets].slice(0, SECRETS_KEPT);
}

/** Some pages show a password by putting a plain field in its field's place.
 * @param {HTMLInputElement} field @param {HTMLInputElement} secret */
function standsInFor(field, secret) {
  const isCopy = /** @type {const} */ (['id', 'name', 'value']).some((key) => field[key] && field[key] === secret[key]);
  return isCopy && !secret.checkVisibility();
}

/** Whether the page has copied a password into an attribute of its field.
 * @param {Element} element @param {string} attribute */
export function mirrorsSecret(element, attribute) {
  return element instanceof HTMLInputElement && element.getAttribute(attribute) === element.value && isSecret(element);
}

/** @param {Element} field */
function isMasked(field) {
  return /disc|circle|square/.test(getComputedStyle(field).getPropertyValue('-webkit-text-security'));
}

/** @param {Element} element */
export function isSecret(element) {
  if (secretFields.has(element)) return true;
  if (!(element instanceof HTMLInputElement)) return false;
  const secret =
    element.type === 'password' ||
    element.autocomplete.includes('password') ||
    (element.type === 'text' && (isMasked(element) || recentSecrets.some((one) => standsInFor(element, one))));
  if (secret) rememberSecret(element);
  return secret;
}
