// The last check on input: as each event arrives, before the page hears of it, is it on the element that was meant?
import { receives } from './aim.js';
import { elementAt, focusedElement, holds } from './dom.js';
import { boxesWith } from './editing.js';
import { mention } from './render.js';
import { onEveryRoot } from './roots.js';

/**
 * @typedef {object} Guard
 * @property {'press' | 'keys'} input
 * @property {Element | null} element Null in a frame that no input should reach.
 * @property {() => boolean} isIntact Whether the element still has the identity that was asked for.
 * @property {() => void} onArrival
 * @property {(onto: string) => void} onStray
 * @property {number} until A cancelled call must not leave the page deaf.
 */

const PRESS_EVENTS = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click'];
const KEY_EVENTS = ['keydown', 'keypress', 'beforeinput', 'keyup'];

/** @type {(Guard & { state: 'waiting' | 'passing' | 'blocking', label?: string | null }) | null} */
let guard = null;

/** @param {Guard | null} given */
export function setGuard(given) {
  guard = given && { ...given, state: 'waiting', label: given.input === 'press' ? given.element?.textContent : null };
}

/** @param {Element} field */
function hasKeys(field) {
  const focused = focusedElement();
  return focused !== null && (holds(field, focused) || holds(focused, field) || boxesWith(field).includes(focused));
}

/** Where the event is going, if that is not where it should. @param {Event} event @param {NonNullable<typeof guard>} on
 * @returns {Element | null | undefined} Undefined if it may pass. */
function strayTarget(event, { element, state, isIntact, label }) {
  if (!(event instanceof MouseEvent)) {
    const decides = event.type === 'keydown' || (event.type === 'beforeinput' && state === 'waiting');
    return decides && !(element && hasKeys(element)) ? focusedElement() : undefined;
  }
  if (event.type === 'pointerdown' && state === 'waiting') {
    const hit = elementAt(event.clientX, event.clientY);
    return element && hit && receives(element, hit) && isIntact() ? undefined : hit;
  }
  // The press itself may have put another control in the element's place.
  const control =
    event.type === 'pointerup' &&
    !element?.isConnected &&
    elementAt(event.clientX, event.clientY)?.closest('button, a, [role=button]');
  return control && control.textContent !== label ? control : undefined;
}

/** @param {Event} event */
function check(event) {
  if (!guard || !event.isTrusted || performance.now() > guard.until) return;
  if (!(guard.input === 'press' ? PRESS_EVENTS : KEY_EVENTS).includes(event.type)) return;
  const stray = guard.state === 'blocking' ? undefined : strayTarget(event, guard);
  if (stray !== undefined) {
    guard.state = 'blocking';
    guard.onStray(stray ? mention(stray) : 'the page');
  } else if (guard.state === 'waiting') {
    guard.state = 'passing';
    guard.onArrival();
  }
  if (guard.state !== 'blocking') return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

export function standGuard() {
  onEveryRoot((root) => {
    for (const type of root === document ? [...PRESS_EVENTS, ...KEY_EVENTS] : []) addEventListener(type, check, true);
  });
}
