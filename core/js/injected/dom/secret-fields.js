// Which fields hold a password or another secret.

/** @type {WeakSet<Element>} Fields that were once password fields: "show password" does not make a value public. */
const secretFields = new WeakSet();
/** @type {HTMLInputElement[]} The latest of them, kept when the page drops them. */
let recentSecrets = [];
const SECRETS_KEPT = 8;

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

/** How CSS masks its text, if it does: `disc`, `circle`, `square` or `none`. @param {Element} element */
export function textSecurityOf(element) {
  return getComputedStyle(element).getPropertyValue('-webkit-text-security');
}

/** @param {Element} element */
export function isSecret(element) {
  if (secretFields.has(element)) return true;
  if (!(element instanceof HTMLInputElement)) return false;
  const secret =
    element.type === 'password' ||
    element.autocomplete.includes('password') ||
    (element.type === 'text' &&
      (/disc|circle|square/.test(textSecurityOf(element)) || recentSecrets.some((one) => standsInFor(element, one))));
  if (secret) rememberSecret(element);
  return secret;
}
