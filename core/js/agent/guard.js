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

/** @type {(Guard & { state: 'waiting' | 'passing' | 'blocking' }) | null} */
let guard = null;

/** @param {Guard | null} given */
export function setGuard(given) {
  guard = given && { ...given, state: 'waiting' };
}

/** @param {Element} field */
function hasKeys(field) {
  const focused = focusedElement();
  return focused !== null && (holds(field, focused) || holds(focused, field) || boxesWith(field).includes(focused));
}

/** @param {Event} event */
function check(event) {
  if (!guard || !event.isTrusted || performance.now() > guard.until) return;
  if (!(guard.input === 'press' ? PRESS_EVENTS : KEY_EVENTS).includes(event.type)) return;
  const { element, state } = guard;
  const opens =
    event.type === 'pointerdown'
      ? state === 'waiting'
      : event.type === 'keydown' || (event.type === 'beforeinput' && state === 'waiting');
  if (opens && state !== 'blocking') {
    const hit = event instanceof MouseEvent ? elementAt(event.clientX, event.clientY) : focusedElement();
    const isOnTarget =
      element && (guard.input === 'keys' ? hasKeys(element) : hit && receives(element, hit) && guard.isIntact());
    guard.state = isOnTarget ? 'passing' : 'blocking';
    if (!isOnTarget) guard.onStray(hit ? mention(hit) : 'the page');
    else if (state === 'waiting') guard.onArrival();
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
