// Describes a step of foreign input as the call that would do the same, for a recording.
import { checkedOf, isTextField, valueOf } from '../a11y/states.js';
import { controlKindOf } from '../a11y/widgets.js';
import { isRevealedOnHover } from '../cues/hover-rules.js';
import { isSecret } from '../dom/secret-fields.js';
import { tidy } from '../dom/text.js';
import { closest, contains, lineage, parentOf } from '../dom/tree.js';
import { introduce } from '../identity/candidates.js';
import { durable } from '../identity/durable-targets.js';
import { sendNote } from '../notes.js';
import { piecesOf } from '../snapshot/lines.js';
import { walk } from '../snapshot/walk.js';

/** A pointer lands on a part of a control, or a field lies in the box that a snapshot lists. */
const LEVELS_TO_LISTED = 4;
/** @type {Api.MouseButton[]} */
const BUTTONS = ['left', 'middle', 'right'];
const MODIFIERS = /** @type {const} */ (['Control', 'Alt', 'Meta', 'Shift']);

/** @param {MouseEvent | KeyboardEvent} event */
export function modifiersOf(event) {
  return MODIFIERS.filter((name) => event.getModifierState(name));
}

export class Demonstration {
  #step;
  #control;
  #element;
  #hovered;
  /** Whether typing adds to a text that a `fill` could not write again, as in an editor. */
  #addsToText;
  /** @type {Api.DemonstratedInput | null} */
  #input = null;

  /** Call before the page has heard of the input. @param {number} step @param {Element | null} element */
  constructor(step, element) {
    const control = (element instanceof HTMLLabelElement && element.control) || element;
    const lines = walk();
    this.#step = step;
    this.#control = control?.matches('html, body') ? null : control;
    this.#element = this.#control && durableOf(this.#control, lines);
    const hovered = this.#control && revealerOf(this.#control, lines);
    this.#hovered = hovered && durableOf(hovered, lines);
    const kind = control && controlKindOf(control);
    const hasText = control && (!isTextField(control) || valueOf(control)?.trim());
    this.#addsToText = kind === 'code' || (kind === 'rich' && Boolean(hasText));
  }

  /** @param {MouseEvent} event The press, or the click that a script makes. */
  click(event) {
    const [control, button] = [this.#control, BUTTONS[event.button] ?? 'left'];
    if (
      control?.matches('[type=checkbox], [type=radio], [role=checkbox], [role=radio], [role=switch]') &&
      !event.button
    ) {
      // A native box is already ticked while its click is dispatched.
      const isDone = event.type === 'click' && control instanceof HTMLInputElement;
      const isOn = checkedOf(control) === true;
      return this.#send({ kind: 'tick', on: control.matches('[type=radio], [role=radio]') || isOn === isDone });
    }
    const modifiers = modifiersOf(event);
    this.#send({ kind: 'click', count: Math.min(Math.max(event.detail, 1), 3), button, modifiers });
  }

  /** @param {Element | null} destination @param {Api.Point} point */
  drag(destination, { x, y }) {
    const control = this.#control;
    // In a field, a drag selects text or moves a knob.
    if (!destination || !control || isTextField(control) || contains(control, destination)) return;
    const lines = walk();
    const { left, top } = listedAround(destination, lines).getBoundingClientRect();
    const isSurface = destination.closest('canvas, svg') !== null;
    const position = isSurface ? { x: x - left, y: y - top } : null;
    this.#send({ kind: 'drag' }, { ...durableOf(destination, lines), position });
  }

  /** @param {string} keys */
  press(keys) {
    this.#send({ kind: 'press', keys });
  }

  /** @param {string | null} typed All that has been typed, or null if more was done than typing. */
  type(typed) {
    if (this.#addsToText) this.#send({ kind: 'type', text: typed?.toWellFormed() ?? null });
  }

  /** @param {Event} event An `input` or a `change`, which the page has yet to hear. */
  takeValue(event) {
    const [control, kind] = [this.#control, this.#input?.kind];
    // Enter and Tab commit what was typed before them.
    const isCommit = event.type === 'change' && kind === 'press';
    if (event.composedPath()[0] !== control || !control || this.#addsToText || kind === 'tick' || isCommit) return;
    if (control instanceof HTMLSelectElement) {
      this.#send({ kind: 'select', options: Array.from(control.selectedOptions, ({ label }) => tidy(label)) });
    } else if (control instanceof HTMLInputElement && control.type === 'file') {
      this.#send({ kind: 'upload', names: Array.from(control.files ?? [], ({ name }) => name.toWellFormed()) });
    } else if (isTextField(control)) this.#send({ kind: 'fill', text: valueOf(control) ?? '' });
  }

  /** @param {Api.DemonstratedInput} input
   * @param {ReturnType<typeof durable> & { position: Api.Point | null }} [destination] */
  #send(input, destination) {
    this.#input = input;
    const [element, hovered] = [this.#element, this.#hovered];
    const holdsSecret = this.#control !== null && isSecret(this.#control);
    sendNote({ note: 'demonstrated', step: this.#step, element, hovered, destination, isSecret: holdsSecret, input });
  }
}

/** @param {Line[]} lines */
function listedIn(lines) {
  return piecesOf(lines)
    .filter(({ form }) => form === 'ref')
    .map(({ node }) => /** @type {Element} */ (node));
}

/** The nearest control that a snapshot lists, or else the element. @param {Element} element @param {Line[]} lines */
function listedAround(element, lines) {
  const pieces = piecesOf(lines).filter(({ form, role }) => form === 'ref' && !/^(dialog|form|scrollable)$/.test(role));
  const nearest = [...lineage(element)].slice(0, element.matches('input, select, textarea') ? 1 : LEVELS_TO_LISTED);
  return nearest.find((one) => pieces.some(({ node }) => node === one)) ?? element;
}

/** @param {Element} element @param {Line[]} lines */
function durableOf(element, lines) {
  const listed = listedAround(element, lines);
  return durable(listed, introduce(listed, lines).control.handle, false);
}

/** If the element shows only under the pointer: a control beside it that always shows.
 * @param {Element} element @param {Line[]} lines */
function revealerOf(element, lines) {
  const revealed = element.matches(':hover') ? closest(element, isRevealedOnHover) : null;
  const holder = revealed && parentOf(revealed);
  if (!revealed || !holder) return null;
  return listedIn(lines).find((one) => contains(holder, one) && !contains(revealed, one)) ?? holder;
}
