// Secrets on their way into a page or out of it, and what a document has that the engine must look through for them.
import { shownName } from './controls.js';
import { focusedElement, holds, isSecret, queryDeep, rememberSecret } from './dom.js';
import { boxesWith, focus, spreadOver } from './editing.js';
import { isPickedField, isTextField, valueOf } from './fields.js';
import { isRendered } from './geometry.js';
import { onElement } from './methods.js';
import { roleOf } from './role.js';
import { listenEverywhere, liveRoots } from './roots.js';
import { codeEditorAround } from './widgets.js';

const CREDENTIAL =
  /pass|pwd|secret|token|key|\bpin\b|code|otp|credential|card|cvc|cvv|user|login|mail|account|kennwort|contraseña|senha|пароль|密码|パスワード/i;
/** @type {WeakSet<Element>} Fields that hold a secret of the vault. */
const entrusted = new WeakSet();
/** @type {WeakSet<Element>} Fields that hold a secret, and were no password fields. */
const ordinary = new WeakSet();

/** @param {Element} field @returns {field is HTMLInputElement | HTMLTextAreaElement} */
function isPlainField(field) {
  const isNative = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
  return isNative && isTextField(field) && !isPickedField(field) && !codeEditorAround(field);
}

/** @param {Element} field */
function recipient(field) {
  const words = ['name', 'id', 'autocomplete'].map((name) => field.getAttribute(name));
  const purpose = [shownName(field, roleOf(field)), roleOf(field), ...words].join(' ');
  return {
    origin: self.origin,
    isPlainField: isPlainField(field),
    asksForSecret: field.matches('[type=password]') || (CREDENTIAL.test(purpose) && !/search|filter/i.test(purpose)),
  };
}

/** @param {Element} field */
function keepSecret(field) {
  boxesWith(field).forEach(keepBoxSecret);
  return true;
}

/** @param {Element} box */
function keepBoxSecret(box) {
  if (!isSecret(box)) ordinary.add(box);
  rememberSecret(box);
}

/** Whether it is no password field, though it may hold a secret. @param {Element} field */
export function isOrdinaryField(field) {
  return ordinary.has(field) || !isSecret(field);
}

/** The page cannot move the focus between the check and the insertion, as both are in one task.
 * @param {Element} field @param {{ text: string, origin: string }} secret @returns {boolean} Whether it went in. */
function enterSecret(field, { text, origin }) {
  let rest = self.origin === origin ? text : '';
  const boxes = boxesWith(field).filter(isPlainField);
  for (const box of boxes) {
    const part = rest.slice(0, boxes.length > 1 ? Math.max(box.maxLength, 1) : undefined);
    if (!part) break;
    focus(box);
    box.select();
    if (focusedElement() !== box) return false;
    keepBoxSecret(box);
    entrusted.add(box);
    spreadOver(box);
    document.execCommand('insertText', false, part);
    rest = rest.slice(part.length);
  }
  return self.origin === origin;
}

/** Its text, with a key parted from the label and the button that touch it. @param {Node} node @returns {string} */
function partedText(node) {
  if (!(node instanceof Element)) return node instanceof Text ? node.data : '';
  const { display, cursor } = getComputedStyle(node);
  const text = display === 'none' ? '' : [...(node.shadowRoot ?? node).childNodes].map(partedText).join('');
  const isOwnPointer =
    cursor === 'pointer' && node.parentElement && getComputedStyle(node.parentElement).cursor !== cursor;
  const isInWord = display === 'inline' && !isOwnPointer && !node.matches('a, br, code, kbd, label, samp, [role]');
  return isInWord ? text : ` ${text} `;
}

/** A field's value; or an element's words, with those of its fields and any address of a seed. @param {Element} element */
function shownValue(element) {
  const isField = isTextField(element);
  const fields = queryDeep(element, 'input, textarea').filter(
    (one) => isTextField(one) && isRendered(one) && !isSecret(one),
  );
  const seeds = [element, ...element.querySelectorAll('a')].map((link) => link.getAttribute('href') ?? '');
  const parts = isField
    ? [valueOf(element)]
    : [partedText(element), ...fields.map(valueOf), ...seeds.filter((one) => /^otpauth:/i.test(one))];
  return { origin: self.origin, text: parts.join('\n').toWellFormed(), isField, isPassword: isSecret(element) };
}

/** All that a script could read off the document. */
function wholeText() {
  const parts = liveRoots().flatMap((root) => [
    root instanceof Document ? root.documentElement?.outerHTML : root.innerHTML,
    ...[...root.querySelectorAll('input, textarea')].map(valueOf),
  ]);
  return [location.href, ...parts].join('\n').toWellFormed();
}

/** By each attribute's name, all the values that it has in the document. */
function attributeTexts() {
  const attributes = queryDeep(document, '*').flatMap((element) => [...element.attributes]);
  const byName = Map.groupBy(attributes, ({ localName }) => localName.toLowerCase().toWellFormed());
  const textOf = (/** @type {Attr[]} */ all) => [...new Set(all.map(({ value }) => value))].join('\n').toWellFormed();
  return Object.fromEntries([...byName].map(([name, all]) => [name, textOf(all)]));
}

/** A part of a secret, or one with a letter put in, is a spelling that no mask knows. */
export function guardSecrets() {
  for (const type of ['copy', 'cut', 'dragstart']) {
    listenEverywhere(type, (/** @type {Event} */ event) => {
      const focused = focusedElement();
      if (focused && isSecret(focused) && event.target instanceof Node && holds(event.target, focused))
        event.preventDefault();
    });
  }
  listenEverywhere('beforeinput', (/** @type {InputEvent} */ event) => {
    const field = focusedElement();
    const sendsForm = field instanceof HTMLInputElement && event.inputType === 'insertLineBreak';
    // Any edit replaces all of it.
    if (field && isPlainField(field) && !sendsForm && entrusted.delete(field)) field.select();
    // Undoing that would bring it back.
    if (field && isSecret(field) && event.inputType.startsWith('history')) event.preventDefault();
  });
}

/** @type {import('./methods.js').Methods} */
export const secretMethods = {
  recipient: onElement(recipient),
  keepSecret: onElement(keepSecret),
  enterSecret: onElement(enterSecret),
  isOrdinaryField: onElement(isOrdinaryField),
  hasFocus: onElement((field) => focusedElement() === field),
  shownValue: onElement(shownValue),
  wholeText,
  attributeTexts,
};
