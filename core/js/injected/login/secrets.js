// Enters secrets into fields and captures them, and gives the engine the texts to search for leaks.
import { controlName } from '../a11y/controls.js';
import { roleOf } from '../a11y/role.js';
import { isPickedField, isTextField, valueOf } from '../a11y/states.js';
import { codeEditorAround } from '../a11y/widgets.js';
import { listenEverywhere, liveRoots } from '../dom/roots.js';
import { isSecret, rememberSecret } from '../dom/secret-fields.js';
import { contains, focusedElement, queryDeep } from '../dom/tree.js';
import { isRendered } from '../dom/visibility.js';
import { boxesWith, focus, spreadOver } from '../input/editing.js';

const CREDENTIAL =
  /pass|pwd|secret|token|key|\bpin\b|code|otp|credential|card|cvc|cvv|user|login|mail|account|kennwort|contraseña|senha|пароль|密码|パスワード/i;
/** @type {WeakSet<Element>} Fields that hold a secret of the vault. */
const vaultFields = new WeakSet();
/** @type {WeakSet<Element>} Fields that hold a secret, and were no password fields. */
const nonPasswordFields = new WeakSet();

/** @param {Element} field @returns {field is HTMLInputElement | HTMLTextAreaElement} */
function isPlainField(field) {
  const isNative = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
  return isNative && isTextField(field) && !isPickedField(field) && !codeEditorAround(field);
}

/** @param {Element} field */
export function recipient(field) {
  const words = ['name', 'id', 'autocomplete'].map((name) => field.getAttribute(name));
  const purpose = [controlName(field), roleOf(field), ...words].join(' ');
  return {
    origin: self.origin,
    isPlainField: isPlainField(field),
    asksForSecret: field.matches('[type=password]') || (CREDENTIAL.test(purpose) && !/search|filter/i.test(purpose)),
  };
}

/** @param {Element} field */
export function keepSecret(field) {
  boxesWith(field).forEach(keepBoxSecret);
}

/** @param {Element} box */
function keepBoxSecret(box) {
  if (!isSecret(box)) nonPasswordFields.add(box);
  rememberSecret(box);
}

/** Whether it is no password field, though it may hold a secret. @param {Element} field */
export function isOrdinaryField(field) {
  return nonPasswordFields.has(field) || !isSecret(field);
}

/** The page cannot move the focus between the check and the insertion, as both are in one task.
 * @param {Element} field @param {string} text @param {string} origin @returns {boolean} Whether it went in. */
export function enterSecret(field, text, origin) {
  let rest = self.origin === origin ? text : '';
  const boxes = boxesWith(field).filter(isPlainField);
  for (const box of boxes) {
    const part = rest.slice(0, boxes.length > 1 ? Math.max(box.maxLength, 1) : undefined);
    if (!part) break;
    focus(box);
    box.select();
    if (focusedElement() !== box) return false;
    keepBoxSecret(box);
    vaultFields.add(box);
    spreadOver(box);
    document.execCommand('insertText', false, part);
    rest = rest.slice(part.length);
  }
  return self.origin === origin;
}

/** Its text, with spaces between an API key and the label or button next to it. @param {Node} node @returns {string} */
function spacedText(node) {
  if (!(node instanceof Element)) return node instanceof Text ? node.data : '';
  const { display, cursor } = getComputedStyle(node);
  const text = display === 'none' ? '' : [...(node.shadowRoot ?? node).childNodes].map(spacedText).join('');
  const isOwnPointer =
    cursor === 'pointer' && node.parentElement && getComputedStyle(node.parentElement).cursor !== cursor;
  const isInWord = display === 'inline' && !isOwnPointer && !node.matches('a, br, code, kbd, label, samp, [role]');
  return isInWord ? text : ` ${text} `;
}

/** A field's value; or an element's words, with those of its fields and any `otpauth:` URL. @param {Element} element */
export function shownValue(element) {
  const isField = isTextField(element);
  const fields = queryDeep(element, 'input, textarea').filter(
    (one) => isTextField(one) && isRendered(one) && !isSecret(one),
  );
  const seeds = [element, ...element.querySelectorAll('a')].map((link) => link.getAttribute('href') ?? '');
  const parts = isField
    ? [valueOf(element)]
    : [spacedText(element), ...fields.map(valueOf), ...seeds.filter((one) => /^otpauth:/i.test(one))];
  return { origin: self.origin, text: parts.join('\n').toWellFormed(), isField, isPassword: isSecret(element) };
}

/** All that a script could read off the document. */
export function wholeText() {
  const parts = liveRoots().flatMap((root) => [
    root instanceof Document ? root.documentElement?.outerHTML : root.innerHTML,
    ...[...root.querySelectorAll('input, textarea')].map(valueOf),
  ]);
  return [location.href, ...parts].join('\n').toWellFormed();
}

/** By each attribute's name, all the values that it has in the document. */
export function attributeTexts() {
  const attributes = queryDeep(document, '*').flatMap((element) => [...element.attributes]);
  const byName = Map.groupBy(attributes, ({ localName }) => localName.toLowerCase().toWellFormed());
  const textOf = (/** @type {Attr[]} */ all) => [...new Set(all.map(({ value }) => value))].join('\n').toWellFormed();
  return Object.fromEntries([...byName].map(([name, all]) => [name, textOf(all)]));
}

/** Stops a secret from being copied or edited in part: the engine could not mask what came of that. */
export function guardSecrets() {
  for (const type of ['copy', 'cut', 'dragstart']) {
    listenEverywhere(type, (/** @type {Event} */ event) => {
      const focused = focusedElement();
      if (focused && isSecret(focused) && event.target instanceof Node && contains(event.target, focused))
        event.preventDefault();
    });
  }
  listenEverywhere('beforeinput', (/** @type {InputEvent} */ event) => {
    const field = focusedElement();
    const sendsForm = field instanceof HTMLInputElement && event.inputType === 'insertLineBreak';
    // Any edit replaces all of it.
    if (field && isPlainField(field) && !sendsForm && vaultFields.delete(field)) field.select();
    // Undoing that would bring it back.
    if (field && isSecret(field) && event.inputType.startsWith('history')) event.preventDefault();
  });
}
