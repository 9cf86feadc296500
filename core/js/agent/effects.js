// What an action can bring about that shows in no line: focus, a selection, a scroll, a new look, a copy.
import { CONTROLS, listensForPress } from './controls.js';
import { closest, focusedElement, holds } from './dom.js';
import { isTextField } from './fields.js';
import { mention } from './render.js';

/** @typedef {'press' | 'drag' | 'hover' | 'keys' | 'none'} Input */

/** @param {Element | null} element */
function scrollOffsets(element) {
  const offsets = [scrollX, scrollY];
  if (element) closest(element, (one) => void offsets.push(one.scrollTop, one.scrollLeft));
  return offsets.map(Math.round).join();
}

/** @param {Element | null} focused */
function selectionIn(focused) {
  if (focused instanceof HTMLInputElement || focused instanceof HTMLTextAreaElement)
    return `${focused.selectionStart} ${focused.selectionEnd}`;
  const selection = getSelection();
  return `${selection?.anchorOffset} ${selection?.focusOffset} ${selection?.type}`;
}

/** Selecting a control's label is no result. @param {Element} element */
function isSelectedProse(element) {
  const selection = getSelection();
  const isControl =
    element.closest(CONTROLS) || listensForPress(element) || getComputedStyle(element).cursor === 'pointer';
  return !isControl && selection?.type === 'Range' && selection.containsNode(element, true);
}

function theme() {
  return [document.documentElement, document.body].map((part) => part && getComputedStyle(part).backgroundColor).join();
}

/** A link to `#` goes nowhere. */
function address() {
  return location.href.replace(/#!?$/, '');
}

/** The state of these things before an action, to compare with afterwards. */
export class Effects {
  copied = false;
  isTripleClick = false;
  /** @type {Set<EventTarget>} What the action's work scrolled. */
  scrolled = new Set();
  #focused = focusedElement();
  #selection = selectionIn(this.#focused);
  #theme = theme();
  #address = address();
  #offsets;
  #input;
  #target;

  /** @param {Input} input @param {Element | null} target */
  constructor(input, target) {
    this.#input = input;
    this.#target = target;
    this.#offsets = scrollOffsets(target ?? this.#focused);
  }

  /** @returns {string[]} */
  list() {
    const focused = focusedElement();
    const target = this.#target;
    const isDeadLink = target?.closest('a')?.getAttribute('href') === '#';
    const intoField =
      this.#input === 'press' && focused && target && (isTextField(focused) || focused instanceof HTMLSelectElement);
    const effects = [];
    const [page, before] = [address(), this.#address].map((url) => url.split('#')[0]);
    const leadsSomewhere = page !== before || this.#input === 'none' || document.querySelector(':target') !== null;
    if (address() !== this.#address && leadsSomewhere) effects.push(`the address became ${address()}`);
    if (this.copied) effects.push('text was copied to the clipboard');
    if (theme() !== this.#theme) effects.push('the page changed colour');
    // A drag scrolls its destination into view.
    if (
      !isDeadLink &&
      this.#input !== 'drag' &&
      (this.scrolled.size || scrollOffsets(target ?? this.#focused) !== this.#offsets)
    )
      effects.push('the page scrolled');
    if (intoField && (holds(target, focused) || target.closest('label')?.control === focused))
      effects.push(`${mention(focused)} has the focus`);
    if (this.#input === 'press' && target && this.isTripleClick && isSelectedProse(target))
      effects.push('its text is selected');
    if (this.#input !== 'keys') return effects;
    if (focused !== this.#focused) effects.push(`the focus moved to ${focused ? mention(focused) : 'the page'}`);
    else if (selectionIn(focused) !== this.#selection) effects.push('the caret or the selection moved');
    return effects;
  }
}
