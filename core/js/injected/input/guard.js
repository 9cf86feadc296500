// The last check on input: as each event arrives, before the page hears of it, is it on the element that was meant?
import { isTextField } from '../a11y/states.js';
import { onEveryRoot } from '../dom/roots.js';
import { wordSet } from '../dom/text.js';
import { closest, contains, elementAt, focusedElement } from '../dom/tree.js';
import { mention } from '../snapshot/render.js';
import { isOwnDecoration, receives } from './actionability.js';
import { boxesWith } from './editing.js';

/**
 * @typedef {object} Guard
 * @property {'press' | 'drag' | 'keys'} input
 * @property {Element | null} element Null in a frame that no input should reach.
 * @property {() => boolean} isIntact Whether the element still has the identity that was asked for.
 * @property {() => void} onArrival
 * @property {(onto: string) => void} onStray
 * @property {number} until When it expires: a cancelled call must not block the page's input for good.
 */

const PRESS_EVENTS = wordSet('pointerdown mousedown pointerup mouseup click auxclick dblclick contextmenu');
const KEY_EVENTS = wordSet('keydown keypress beforeinput keyup');

/** @type {(Guard & { state: 'waiting' | 'passing' | 'blocking', label?: string | null }) | null} */
let guard = null;

/** @param {Guard | null} given */
export function setGuard(given) {
  guard = given && { ...given, state: 'waiting', label: given.input === 'press' ? given.element?.textContent : null };
}

/** @param {Element} field */
function hasKeys(field) {
  const focused = focusedElement();
  return (
    focused !== null && (contains(field, focused) || contains(focused, field) || boxesWith(field).includes(focused))
  );
}

/** Where the event is going, if that is not where it should. @param {Event} event @param {NonNullable<typeof guard>} on
 * @returns {Element | null | undefined} Undefined if it may pass. */
function strayTarget(event, { input, element, state, isIntact, label }) {
  if (!(event instanceof MouseEvent)) {
    const decides = event.type === 'keydown' || (event.type === 'beforeinput' && state === 'waiting');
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

/** @param {Event} event */
function check(event) {
  if (!guard || !event.isTrusted || performance.now() > guard.until) return;
  if (!(guard.input === 'keys' ? KEY_EVENTS : PRESS_EVENTS).has(event.type)) return;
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

export function installGuard() {
  onEveryRoot((root) => {
    for (const type of root === document ? [...PRESS_EVENTS, ...KEY_EVENTS] : []) addEventListener(type, check, true);
  });
}
