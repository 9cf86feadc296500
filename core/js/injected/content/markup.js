// An element's tags, attributes and texts, without passwords. The engine writes them as HTML.
import { isSecret } from '../dom/secret-fields.js';
import { queryDeep, shadowOf } from '../dom/tree.js';
import { sendSecret } from '../notes.js';

const HIDDEN = '(hidden)';
/** Each one that the engine knows slows every later answer. */
const MOST_REPORTED = 8;
/** These may spell a password, such as `password`, by chance. */
const STRUCTURAL = /^(autocomplete|class|for|id|name|type)$/;

/** A login of two steps may carry the password in a hidden field. @param {Element} element */
function holdsPassword(element) {
  return isSecret(element) || element.matches('input[type=hidden]:is([name*=passw i], [name*=pwd i])');
}

/** What the document's password fields hold, and what they came with. */
export function passwordsHeld() {
  const fields = /** @type {HTMLInputElement[]} */ (queryDeep(document, 'input').filter(holdsPassword));
  return new Set(fields.flatMap((field) => [field.value, field.defaultValue]).filter(Boolean));
}

/** The engine then masks them wherever the page has copied them, also those that it did not type. */
export function reportPasswords() {
  [...passwordsHeld()].slice(0, MOST_REPORTED).forEach(sendSecret);
}

/** The attributes that may be sent. A `srcdoc` is a whole document, with fields of its own.
 * @param {Element} element @param {Set<string>} passwords @returns {[string, string][]} */
export function attributesOf(element, passwords) {
  const isPassword = holdsPassword(element);
  const told = [...element.attributes].filter(({ name }) => name !== 'srcdoc' && !(isPassword && name === 'value'));
  return told.map(({ name, value }) => [name, passwords.has(value) && !STRUCTURAL.test(name) ? HIDDEN : value]);
}

/** @param {Element} root @param {boolean} scripts @param {boolean} styles */
export function markupOf(root, scripts, styles) {
  /** @type {Api.MarkupToken[]} */
  const tokens = [];
  const passwords = passwordsHeld();
  const isWanted = (/** @type {Element} */ { localName }) =>
    localName === 'style' ? styles : scripts || !/^(no)?script$/.test(localName);

  /** @param {Node} parent */
  function visitChildren(parent) {
    for (const child of parent.childNodes) {
      if (child instanceof Text) tokens.push(child.data);
      else if (child instanceof Element && isWanted(child)) visit(child);
    }
  }

  /** @param {Element} element */
  function visit(element) {
    tokens.push({ tag: element.localName, attributes: attributesOf(element, passwords) });
    const shadow = shadowOf(element);
    if (shadow) {
      tokens.push({ tag: 'template', attributes: [['shadowrootmode', shadow.mode]] });
      visitChildren(shadow);
      tokens.push(null);
    }
    visitChildren(element instanceof HTMLTemplateElement ? element.content : element);
    tokens.push(null);
  }

  visit(root);
  return tokens;
}
