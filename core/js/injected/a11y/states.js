// An element's value and states.
import { isSecret } from '../dom/secret-fields.js';
import { classWords, clip, tidy, visibleText } from '../dom/text.js';
import { classesOf, closest } from '../dom/tree.js';
import { errorElementsOf, isMarkedInvalid } from './notices.js';

const LONGEST_VALUE = 300;
const OPTIONS_LISTED = 15;
const VALUELESS_INPUTS = new Set(['button', 'checkbox', 'file', 'hidden', 'image', 'radio', 'reset', 'submit']);
const PICKED_INPUTS = new Set(['color', 'date', 'datetime-local', 'month', 'range', 'time', 'week']);
const FLAGS = ['expanded', 'pressed', 'selected', 'current'];

/** Whether it takes typed text. @param {Element} element */
export function isTextField(element) {
  if (element instanceof HTMLInputElement) return !VALUELESS_INPUTS.has(element.type);
  return element instanceof HTMLTextAreaElement || (element instanceof HTMLElement && element.isContentEditable);
}

/** Whether its value is chosen in a picker of the browser's own. @param {Element} element */
export function isPickedField(element) {
  return element instanceof HTMLInputElement && PICKED_INPUTS.has(element.type);
}

/** @param {Element} element */
export function isDisabled(element) {
  return element.matches(':disabled') || closest(element, (one) => one.ariaDisabled === 'true') !== null;
}

/** @param {Element} element */
export function isReadOnly(element) {
  return (isTextField(element) && element.hasAttribute('readonly')) || element.ariaReadOnly === 'true';
}

/** @param {Element} element @returns {boolean | 'mixed' | null} Null if it cannot be ticked. */
export function checkedOf(element) {
  if (element instanceof HTMLInputElement && (element.type === 'checkbox' || element.type === 'radio')) {
    return element.indeterminate ? 'mixed' : element.checked;
  }
  const stated = element.ariaChecked ?? element.ariaPressed;
  if (stated !== null) return stated === 'mixed' ? stated : stated === 'true';
  return /checkbox|radio$|switch/.test(element.getAttribute('role') ?? '') ? false : null;
}

/** `innerText` has two line breaks between paragraphs and for an empty line, where the user typed one.
 * @param {HTMLElement} editor */
function richText(editor) {
  const parts = [...editor.childNodes];
  const lines = parts.filter((part) => part instanceof HTMLParagraphElement || part instanceof HTMLDivElement);
  const blocks = parts.length && lines.length === parts.length && lines.every(isOwnLine) ? lines : [editor];
  return blocks.map(({ innerText }) => innerText.replace(/\n$/, '')).join('\n');
}

/** @param {Element} part */
function isOwnLine(part) {
  return part.localName === 'p' || getComputedStyle(part).display === 'block';
}

/** The whole value, a secret one too. @param {Element} element @returns {string | null} */
export function valueOf(element) {
  if (element instanceof HTMLSelectElement)
    return [...element.selectedOptions].map((option) => tidy(option.label)).join(', ');
  // A terminal's field only catches keys. For screen readers it keeps them, also those of a password that is not shown.
  if (element instanceof HTMLTextAreaElement) return element.closest('.xterm') ? '' : element.value.toWellFormed();
  if (element instanceof HTMLInputElement) {
    if (element.type === 'file') return [...(element.files ?? [])].map((file) => file.name).join(', ');
    return VALUELESS_INPUTS.has(element.type) ? null : element.value.toWellFormed();
  }
  if (element instanceof HTMLProgressElement)
    return element.position < 0 ? null : `${Math.round(element.position * 100)}%`;
  if (element instanceof HTMLMeterElement) return `${element.value}`;
  if (element instanceof HTMLElement && element.isContentEditable) return richText(element).toWellFormed();
  return element.ariaValueText ?? element.ariaValueNow;
}

/** Many widgets show the chosen one of a set by a class alone. @param {Element} element */
export function isStyledAsChosen(element) {
  const item =
    element.parentElement?.localName === 'li' && !element.nextElementSibling ? element.parentElement : element;
  const classes = item === element ? classesOf(element) : `${classesOf(element)} ${classesOf(item)}`;
  if (!/selected|checked|chosen|current|active/i.test(classes)) return false;
  const hasPeer = [item.previousElementSibling, item.nextElementSibling].some(
    (one) => one?.localName === item.localName,
  );
  return classWords(classes.replace(/\S*\bno[nt]-\S*/g, '')).some(
    (word) => /^(selected|checked|chosen)$/.test(word) || (hasPeer && /^(active|current)$/.test(word)),
  );
}

/** A track with a knob, whose class says that it is on. No class says that one is off. @param {Element} element */
function isStyledAsSwitchedOn(element) {
  if (!/switch|toggle/i.test(classesOf(element)) || element.childElementCount > 1) return false;
  const words = classWords(classesOf(element));
  const hasKnob = element.querySelector(':scope > :is(div, span):empty') !== null;
  const isSwitch = (words.includes('switch') || (words.includes('toggle') && hasKnob)) && !element.textContent.trim();
  return isSwitch && words.some((word) => /^(on|active)$/.test(word));
}

/** @param {Element} element @returns {string[]} */
export function statesOf(element) {
  const states = [];
  const checked = element.ariaPressed === null ? checkedOf(element) : null;
  if (checked) states.push(checked === 'mixed' ? checked : 'checked');
  for (const flag of FLAGS) {
    const value = element.getAttribute(`aria-${flag}`);
    if (value && value !== 'false') states.push(flag);
    else if (value && flag === 'expanded') states.push('collapsed');
  }
  if (element instanceof HTMLOptionElement && element.selected) states.push('selected');
  if (element.localName === 'summary')
    states.push(element.parentElement?.hasAttribute('open') ? 'expanded' : 'collapsed');
  if (element instanceof HTMLMediaElement && !element.paused) states.push('playing');
  if (checked === null && !states.length && isStyledAsSwitchedOn(element)) states.push('checked');
  if (!states.length && isStyledAsChosen(element)) states.push('selected');
  // Flutter disables a slider's field for a moment after each move of the pointer.
  if (element.matches(':disabled:not(flt-semantics > [type=range]), [aria-disabled=true]')) states.push('disabled');
  if (isReadOnly(element)) states.push('readonly');
  if (element.hasAttribute('required') || element.ariaRequired === 'true') states.push('required');
  return states;
}

/** What the page says is wrong with a field: null if nothing is, and empty if it does not say what.
 * @param {Element} field */
export function errorOf(field) {
  if (!isMarkedInvalid(field) && !/\bis-invalid\b/.test(classesOf(field))) return null;
  return clip(errorElementsOf(field).map(visibleText).join(' ').trim(), LONGEST_VALUE * 2);
}

/** @param {HTMLSelectElement} select */
function optionsOf(select) {
  const options = [...select.options].filter((option) => !option.hidden);
  const listed = Array.from({ length: Math.min(options.length, OPTIONS_LISTED) }, (_, index) =>
    tidy(options[index].label),
  );
  const more = options.length - listed.length;
  return `options: ${listed.map((label) => JSON.stringify(label)).join(', ')}${more ? ` and ${more} more` : ''}`;
}

/** What follows the ref in a snapshot. @param {Element} element @param {string | null} held Its whole value. */
export function factsOf(element, held) {
  const [states, isMasked] = [statesOf(element), Boolean(held) && isSecret(element)];
  if (isPickedField(element)) states.push(`type=${/** @type {HTMLInputElement} */ (element).type}`);
  if (element instanceof HTMLSelectElement && !element.multiple && element.size <= 1) states.push(optionsOf(element));
  const value = isMasked ? '(hidden)' : clip(held ?? '', LONGEST_VALUE);
  return { value, isSecret: isMasked, states, error: errorOf(element) };
}
