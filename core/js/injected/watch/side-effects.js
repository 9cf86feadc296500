// An action's effects that show in no line: focus, a selection, a scroll, a new colour, a copy, a print.
import { CONTROLS, listensForPress } from '../a11y/controls.js';
import { isTextField } from '../a11y/states.js';
import { settledStyle } from '../cues/highlight.js';
import { classesOf, contains, focusedElement, lineage } from '../dom/tree.js';
import { mention } from '../snapshot/render.js';

/** Classes that come with any press. */
const TRANSIENT_CLASS = /\S*(focus|hover|ripple|pressed|touched)\S*/gi;
const INKS = ['color', 'border-top-color', 'border-right-color', 'border-bottom-color', 'border-left-color'];
const SIBLINGS_COMPARED = 100;

/** A box that has left the page has no offset any more. @param {Element[]} boxes */
function scrollOffsets(boxes) {
  const offsets = [[scrollX, scrollY], ...boxes.map((box) => [box.scrollLeft, box.scrollTop])];
  return offsets.map((pair) => pair.map(Math.round).join());
}

/** @param {Element} element */
function stableClasses(element) {
  return classesOf(element).replace(TRANSIENT_CLASS, '').trim().replace(/\s+/g, ' ');
}

/** How a control and its wrapper are painted, and by which classes. @param {Element} control */
function paintOf(control) {
  return [control, control.parentElement ?? control].map((element) => {
    const style = settledStyle(element);
    const [backgroundColor, ink] = [style('background-color'), INKS.map(style).join()];
    const nearby = Array.prototype.slice.call(element.parentElement?.children ?? [], 0, SIBLINGS_COMPARED);
    const siblings = nearby.filter((one) => one !== element).map(stableClasses);
    return { classes: stableClasses(element), siblings: siblings.join(), backgroundColor, ink };
  });
}

/** Hovering changes colours too, so a class must have changed with them. A new text or border colour counts only if
 * a sibling's classes changed too. @param {ReturnType<typeof paintOf>} before @param {ReturnType<typeof paintOf>} after */
function isRecoloured(before, after) {
  const differs = (/** @type {keyof (typeof before)[0]} */ key) =>
    before.some((one, nth) => one[key] !== after[nth][key]);
  return differs('classes') && (differs('backgroundColor') || (differs('ink') && differs('siblings')));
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

/** A drag that fails selects text too, but not within one run of prose. @param {Element} element */
function isSelectedWithin(element) {
  const { anchorNode, focusNode } = getSelection() ?? {};
  return (
    [anchorNode, focusNode].every((end) => end instanceof Text && end.parentNode === element) &&
    isSelectedProse(element)
  );
}

/** A document that is still loading has none. */
function theme() {
  const { documentElement, body } = document;
  return body && [documentElement, body].map((part) => getComputedStyle(part).backgroundColor).join();
}

/** A link to `#` goes nowhere. */
function address() {
  return location.href.replace(/#!?$/, '');
}

/** The state of these things before an action, to compare with afterwards. */
export class SideEffects {
  copied = false;
  printed = false;
  isTripleClick = false;
  hasReleased = false;
  /** @type {Set<EventTarget>} What the action's work scrolled. */
  scrolled = new Set();
  #focused = focusedElement();
  #selection = selectionIn(this.#focused);
  #theme = theme();
  #address = address();
  #boxes;
  #offsets;
  #paint;
  #input;
  #target;

  /** @param {Api.Input} input @param {Element | null} target */
  constructor(input, target) {
    this.#input = input;
    this.#target = target;
    const inner = target ?? this.#focused;
    this.#boxes = inner ? [...lineage(inner)] : [];
    this.#offsets = scrollOffsets(this.#boxes);
    this.#paint = target && input === 'press' ? paintOf(target) : null;
  }

  #hasScrolled() {
    const hasMoved = (/** @type {string} */ offset, /** @type {number} */ nth) =>
      offset !== this.#offsets[nth] && (nth === 0 || this.#boxes[nth - 1].isConnected);
    return this.scrolled.size > 0 || scrollOffsets(this.#boxes).some(hasMoved);
  }

  list() {
    const focused = focusedElement();
    const target = this.#target;
    const isDeadLink = target?.closest('a')?.getAttribute('href') === '#';
    const intoField =
      this.#input === 'press' && focused && target && (isTextField(focused) || focused instanceof HTMLSelectElement);
    /** @type {Api.SideEffect[]} */
    const effects = [];
    const [page, before] = [address(), this.#address].map((url) => url.split('#')[0]);
    const leadsSomewhere = () => page !== before || this.#input === 'none' || document.querySelector(':target');
    if (address() !== this.#address && leadsSomewhere()) effects.push({ address: address() });
    if (this.copied) effects.push('copied');
    if (this.printed) effects.push('printed');
    if (this.#theme && document.body && theme() !== this.#theme) effects.push('theme');
    if (this.#paint && target?.isConnected && isRecoloured(this.#paint, paintOf(target))) effects.push('recoloured');
    // A drag scrolls its destination into view.
    if (!isDeadLink && this.#input !== 'drag' && this.#hasScrolled()) effects.push('scrolled');
    if (intoField && (contains(target, focused) || target.closest('label')?.control === focused))
      effects.push({ focused: mention(focused) });
    if (this.#input === 'press' && target && this.isTripleClick && isSelectedProse(target))
      effects.push('text_selected');
    if (this.#input === 'none' && target && this.hasReleased && isSelectedWithin(target)) effects.push('text_selected');
    if (this.#input !== 'keys') return effects;
    if (focused !== this.#focused) effects.push({ focus_moved: focused ? mention(focused) : 'the page' });
    else if (selectionIn(focused) !== this.#selection) effects.push('caret_moved');
    return effects;
  }
}
