// What input is about to trigger: the control, its form, and where that is sent. The engine says whether it is risky.
import { controlName } from '../a11y/controls.js';
import { isTextField, valueOf } from '../a11y/states.js';
import { isSecret } from '../dom/secret-fields.js';
import { clip, tidy } from '../dom/text.js';
import { classesOf, closest, contains, elementAt, focusedElement, lineage } from '../dom/tree.js';
import { isRendered } from '../dom/visibility.js';
import { isOrdinaryField } from '../login/secrets.js';
import { meetsCaptcha } from '../login/walls.js';
import { mention } from '../snapshot/render.js';

const BUTTONS = 'button, input:is([type=submit], [type=button], [type=image]), [role=button], [role^=menuitem]';
const TICKS =
  'input:is([type=checkbox], [type=radio]), [role=checkbox], [role=radio], [role=switch], [role=tab], summary';
const DIALOGS = 'dialog, [role=dialog], [role=alertdialog], [aria-modal=true], .modal';
const PAYMENT = /\bcc-(number|csc)\b|card.?(number|no\b)|\b(cvv|cvc|iban)\b/i;
const OVERRIDES = ['data-turbo-method', 'data-method'];
const FIELDS = 'input, select, textarea, [contenteditable=true]';
const MOST_FIELDS = 200;
const LONGEST_QUESTION = 300;

/** A form's fields shadow its own properties. @param {HTMLFormElement} form @returns {HTMLInputElement[]} */
function fieldsOf(form) {
  return /** @type {HTMLInputElement[]} */ ([...Reflect.get(HTMLFormElement.prototype, 'elements', form)]);
}

/** @param {Element} control @returns {HTMLFormElement | null} The form that it sends. */
function formSentBy(control) {
  const { form, type } = /** @type {HTMLInputElement} */ (control);
  return form instanceof HTMLFormElement && (type === 'submit' || type === 'image') ? form : null;
}

/** @param {Element} control @param {HTMLFormElement | null} form */
function destinationOf(control, form) {
  const attribute = (/** @type {string} */ name) =>
    control.getAttribute(`form${name}`) ?? (form && Element.prototype.getAttribute.call(form, name));
  const verb = ['delete', 'post', 'put', 'patch'].find((one) => control.hasAttribute(`hx-${one}`));
  const override = OVERRIDES.map((name) => control.getAttribute(name)).find(Boolean);
  const methodField = form && fieldsOf(form).find(({ name }) => name === '_method')?.value;
  const address = verb
    ? control.getAttribute(`hx-${verb}`)
    : form
      ? (attribute('action') ?? '')
      : control.getAttribute('href');
  const url = address === null || address.startsWith('#') ? null : URL.parse(address, document.baseURI);
  const method = verb || override || methodField || (form && attribute('method')) || 'GET';
  return url?.host && !/dialog/i.test(method)
    ? { method: clip(method.toUpperCase(), 10).toWellFormed(), destination: url.href }
    : {};
}

/** What a form would send, by the names that a person sees.
 * @param {HTMLInputElement[]} fields @returns {[string, string][]} */
function valuesOf(fields) {
  return fields.slice(0, MOST_FIELDS).flatMap((field) => {
    const isTick = field.type === 'checkbox' || field.type === 'radio';
    const value = isTick ? field.checked && field.value : field.type === 'hidden' ? field.value : valueOf(field);
    if (!value || field.disabled) return [];
    const name = (field.type !== 'hidden' && controlName(field)) || tidy(field.name ?? 'text');
    const isPrivate =
      isSecret(field) || (field.type === 'hidden' && /csrf|token|nonce|state|passw|secret|key/i.test(name));
    return name ? [[name, isPrivate ? '(hidden)' : value.toWellFormed()]] : [];
  });
}

/** The boxes close around an element, from the inside out. @param {Element} element */
function boxesAround(element) {
  return [...lineage(element)].slice(1, 4).filter((box) => !box.matches('html, body'));
}

/** @param {Element} element */
const shownText = (element) => (element instanceof HTMLElement ? element.innerText : element.textContent);

/** The few words that stand with a control, other than those of buttons and links. @param {Element} control */
function wordsNear(control) {
  const wordsOf = (/** @type {Element} */ box) =>
    [...box.querySelectorAll(`${BUTTONS}, a[href]`)].reduce(
      (rest, one) => rest.replace(shownText(one), ' '),
      shownText(box),
    );
  const small = [...boxesAround(control), document.body].filter(
    (box) => box && box.textContent.length < LONGEST_QUESTION,
  );
  return small.map(wordsOf).find((words) => words.trim());
}

/** What its dialog asks; or the heading and choices of its form; or what stands with it. @param {Element} control
 * @param {HTMLFormElement | null} form */
function surroundingsOf(control, form) {
  const dialog = closest(control, (one) => one.matches(DIALOGS));
  const heading = form?.querySelector('h1, h2, h3, legend') ?? (form && document.querySelector('main h1, h1'));
  const choices = form ? [...form.querySelectorAll('select')].slice(0, 3).map(valueOf) : [];
  const parts =
    dialog instanceof HTMLElement ? [dialog.innerText] : [form ? heading?.textContent : wordsNear(control), ...choices];
  return clip(tidy(parts.join(' ')), 200);
}

/** @param {Element} control @param {HTMLFormElement | null} form */
function describeControl(control, form) {
  const row = control.closest('tr, li, [role=row]');
  const boxes = row ? [] : boxesAround(control);
  const holder = control.closest(`form, ${DIALOGS}`) ?? boxes.find((box) => box.querySelector(FIELDS));
  const fields = form ? fieldsOf(form) : [...(holder?.querySelectorAll(FIELDS) ?? [])];
  const shown = /** @type {HTMLInputElement[]} */ (fields);
  const icon = control.querySelector('i, svg, img');
  return {
    mention: mention(control),
    name: isTextField(control) ? '' : controlName(control) || clip(tidy(control.textContent ?? ''), 200),
    marks: clip(tidy([control.id, classesOf(control), icon && classesOf(icon)].join(' ')), 200),
    around: surroundingsOf(control, form),
    row: row instanceof HTMLElement && row.textContent.length < 2000 ? clip(tidy(row.innerText), 120) : '',
    isButton: control.matches(BUTTONS),
    discloses: control.matches('[aria-expanded]') && form === null,
    opensTab:
      form !== null &&
      (control.matches('[formtarget=_blank i]') || Element.prototype.matches.call(form, '[target=_blank i]')),
    takesPayment: form !== null && shown.some((one) => PAYMENT.test(`${one.autocomplete} ${one.name}`) && one.value),
    fields: control.matches('a[href]') ? [] : valuesOf(shown),
    ...destinationOf(control, form),
  };
}

/** The control that a press on an element uses, unless it only ticks or takes the focus. @param {Element} element */
function pressedBy(element) {
  const label = element.closest('label');
  const control = closest(element, (one) => one.matches(`a[href], ${BUTTONS}, ${TICKS}`)) ?? label?.control ?? element;
  const opens = control.matches('[aria-haspopup=menu], [aria-haspopup=true][aria-expanded], [aria-haspopup=listbox]');
  // A switch takes effect at once, where a box waits for its form to be sent.
  const ticks = control.matches(TICKS) && !control.matches('[role=switch]');
  return opens || ticks || isTextField(control) || control.matches('select, body, html') ? null : control;
}

/** @param {Element} field */
function buttonsBeside(field) {
  const buttons = boxesAround(field).map((box) => [...box.querySelectorAll(BUTTONS)].filter(isRendered));
  return buttons.find((found) => found.length) ?? [];
}

/** The button that Enter in a field stands for: its form's, or else the last one beside it. @param {Element} field */
function buttonFor(field) {
  const { form } = /** @type {HTMLInputElement} */ (field);
  if (form instanceof HTMLFormElement) return fieldsOf(form).find(formSentBy) ?? field;
  return buttonsBeside(field).at(-1) ?? null;
}

/** @param {Element} element What gets the input. @param {Element | null} control What that sets off. */
function inspection(element, control) {
  const isImplicit = control instanceof HTMLInputElement && isTextField(control);
  const form = control && (isImplicit ? control.form : formSentBy(control));
  const name = element.matches(`${BUTTONS}, ${TICKS}, label`) ? controlName(element) : '';
  const isGuessed = control !== null && isTextField(element) && !formSentBy(control);
  const beside = isGuessed ? buttonsBeside(element).map((button) => controlName(button)) : [];
  return {
    meetsCaptcha: meetsCaptcha(element, name, form),
    isPassword: !isOrdinaryField(element),
    control: control && { ...describeControl(control, form), beside },
  };
}

/** @param {Element} element @param {boolean} presses */
export function inspect(element, presses) {
  return inspection(element, presses ? pressedBy(element) : null);
}

/** Whether releasing a drag here would click the control that it began on.
 * @param {Element} element @param {Api.Point} point */
export function isClickedAt(element, { x, y }) {
  const [control, hit] = [pressedBy(element), elementAt(x, y)];
  return control !== null && hit !== null && contains(control, hit);
}

/** Null if the focus is not in this document itself. @param {Api.Trigger | null} trigger */
export function inspectFocus(trigger) {
  const focused = focusedElement() ?? document.body;
  if (!focused || !document.hasFocus() || focused instanceof HTMLIFrameElement) return null;
  if (trigger === 'delete' && !isTextField(focused) && focused !== document.body)
    return { control: { mention: mention(focused), name: 'Delete', isButton: true, fields: [] } };
  if (trigger && typeof trigger === 'object') {
    const named = document.querySelector(`[accesskey="${CSS.escape(trigger.accessKey)}" i]`);
    return inspection(named ?? focused, named && pressedBy(named));
  }
  const sendsForm =
    trigger === 'enter' && (isTextField(focused) || focused.matches('input:is([type=checkbox], [type=radio])'));
  const isPressed = trigger === 'enter' || trigger === 'space';
  return inspection(focused, sendsForm ? buttonFor(focused) : isPressed ? pressedBy(focused) : null);
}
