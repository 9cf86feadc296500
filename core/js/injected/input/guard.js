// The last check on input: as each event arrives, before the page hears of it, is it on the element that was meant?
import { isTextField } from '../a11y/states.js';
import { onEveryRoot } from '../dom/roots.js';
import { wordSet } from '../dom/text.js';
import { closest, contains, elementAt, focusedElement } from '../dom/tree.js';
import { mention } from '../snapshot/render.js';
import { isOwnDecoration, receives, spotInView } from './actionability.js';
import { boxesWith, countTyped } from './editing.js';
import { withhold } from './os-input.js';
import { currentField, keepFocus } from './successors.js';

/**
 * @typedef {object} Guard
 * @property {'press' | 'drag' | 'keys'} input
 * @property {Element | null} element Null in a frame that no input should reach.
 * @property {() => boolean} isIntact Whether the element still has the identity that was asked for.
 * @property {() => void} onArrival
 * @property {(onto: string, hasSlipped: boolean) => void} onStray
 * @property {() => void} onResume
 * @property {number} until When it expires: a cancelled call must not block the page's input for good.
 */

const PRESS_EVENTS = wordSet('pointerdown mousedown pointerup mouseup click auxclick dblclick contextmenu');
const KEY_EVENTS = wordSet('keydown keypress beforeinput keyup');
const MOVE_EVENTS = wordSet('pointermove mousemove');

/**
 * A press has `slipped` if its element moved from under the pointer. The release is then held back, and the engine clicks
 * again. That second press is hidden while `resuming`, so the page hears one press and one release, both on the element.
 * @typedef {'waiting' | 'passing' | 'blocking' | 'slipped' | 'resuming'} State
 */
/** @type {(Guard & { state: State, label?: string | null, pressedAt?: DOMRect }) | null} */
let guard = null;
/** What a key does is let through with it, wherever the page has moved the focus meanwhile. */
let isKeyDown = false;
let hasInsertedBreak = false;

/** @param {Guard | null} given */
export function setGuard(given) {
  isKeyDown = hasInsertedBreak = false;
  guard = given && { ...given, state: 'waiting', label: given.input === 'press' ? given.element?.textContent : null };
}

/** @param {Element} field */
function hasKeys(field) {
  const focused = focusedElement();
  if (!focused) return false;
  const isOnIt = contains(field, focused) || contains(focused, field) || boxesWith(field).includes(focused);
  return isOnIt || focused === currentField();
}

/** Where the event is going, if that is not where it should. @param {Event} event @param {NonNullable<typeof guard>} on
 * @returns {Element | null | undefined} Undefined if it may pass. */
function strayTarget(event, { input, element, state, isIntact, label }) {
  if (!(event instanceof MouseEvent)) {
    const decides = event.type === 'keydown' || (event.type === 'beforeinput' && !isKeyDown);
    if (event.type === 'keydown' || event.type === 'keyup') isKeyDown = event.type === 'keydown';
    if (decides || event.type === 'keyup') keepFocus(decides);
    return decides && !(element && hasKeys(element)) ? focusedElement() : undefined;
  }
  if (event.type === 'pointerdown') {
    const hit = elementAt(event.clientX, event.clientY);
    const isOnIt =
      element && hit && (receives(element, hit) || (isTextField(element) && isOwnDecoration(element, hit)));
    if (state === 'waiting') return isOnIt && isIntact() ? undefined : hit;
    // The first click of several may have redrawn the element, or moved another under the pointer.
    const isItsRedrawing = hit && !element?.isConnected && closest(hit, (one) => one.textContent === label);
    return isOnIt || isItsRedrawing ? undefined : hit;
  }
  if (input === 'drag') return undefined;
  // The press itself may have put another control in the element's place.
  const control =
    event.type === 'pointerup' &&
    !element?.isConnected &&
    elementAt(event.clientX, event.clientY)?.closest('button, a, [role=button]');
  return control && control.textContent !== label ? control : undefined;
}

/** Whether the release would miss an element that has moved since the press, and can still be reached.
 * @param {PointerEvent} release @param {NonNullable<typeof guard>} on */
function hasSlipped({ clientX, clientY, pointerId, pointerType }, { element, input, pressedAt }) {
  if (input !== 'press' || pointerType !== 'mouse' || !element?.isConnected || !pressedAt) return false;
  const [now, hit] = [element.getBoundingClientRect(), elementAt(clientX, clientY)];
  const hasMoved = Math.abs(now.x - pressedAt.x) + Math.abs(now.y - pressedAt.y) >= 1;
  const misses = hit !== null && !contains(element, hit) && !receives(element, hit);
  return hasMoved && misses && !element.hasPointerCapture(pointerId) && spotInView(element) !== undefined;
}

/** @param {Event} event @param {NonNullable<typeof guard>} on @returns {State} */
function stateAfter(event, on) {
  const { state, element } = on;
  if (state === 'blocking') return state;
  if (state === 'resuming' && event.type !== 'pointerup') return state;
  if (state === 'slipped' && event.type !== 'pointerdown') return state;
  const stray = strayTarget(event, on);
  if (stray !== undefined) {
    on.onStray(stray ? mention(stray) : 'the page', false);
    return 'blocking';
  }
  if (state === 'slipped') {
    on.onResume();
    return 'resuming';
  }
  if (event instanceof PointerEvent && event.type === 'pointerup' && hasSlipped(event, on)) {
    on.onStray(mention(elementAt(event.clientX, event.clientY) ?? document.documentElement), true);
    return 'slipped';
  }
  if (state === 'waiting') on.onArrival();
  if (event.type === 'pointerdown') on.pressedAt = element?.getBoundingClientRect();
  return 'passing';
}

/** A key counts as it goes down, and text that comes with no key as it is inserted. @param {Event} event */
function charactersIn(event) {
  if (event instanceof InputEvent && !isKeyDown) {
    hasInsertedBreak = (event.data ?? '\n') === '\n';
    return [...(event.data ?? '\n')].length;
  }
  if (!(event instanceof KeyboardEvent) || event.type !== 'keydown') return 0;
  // Enter stands in for a line break that the editor has ignored.
  const isRepeat = hasInsertedBreak && event.key === 'Enter';
  hasInsertedBreak = false;
  return Number(!isRepeat && /^(.|Enter|Tab)$/u.test(event.key));
}

/** @param {Event} event */
function check(event) {
  if (!guard || !event.isTrusted || performance.now() > guard.until) return;
  // A move with the button seemingly down would start a drag.
  if (MOVE_EVENTS.has(event.type) && guard.state === 'slipped') withhold(event);
  if (!(guard.input === 'keys' ? KEY_EVENTS : PRESS_EVENTS).has(event.type)) return;
  const on = guard;
  on.state = stateAfter(event, on);
  if (on.state === 'passing') return void countTyped(charactersIn(event));
  // Cancelling the second `pointerdown` would cancel its `mouseup` too.
  if (on.state !== 'resuming') event.preventDefault();
  withhold(event);
}

/** How many characters of the edit had arrived, if the rest has been stopped. */
export function typedBeforeStray() {
  return guard?.state === 'blocking' ? countTyped() : null;
}

export function installGuard() {
  onEveryRoot((root) => {
    for (const type of root === document ? [...PRESS_EVENTS, ...KEY_EVENTS, ...MOVE_EVENTS] : [])
      addEventListener(type, check, true);
  });
}
