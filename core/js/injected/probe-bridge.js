// The injected script's end of the bridge to the probe. A sandboxed frame runs no page script, so no probe answers.
/** @import { ProbeEvents } from '../probe/bridge.js' */
/** @import { ProbeMethods } from '../probe/main.js' */

let bridge = document.createComment('');
/** @type {[string, EventListener][]} The permanent ones, to be added to the next document's bridge. */
const listeners = [];
/** @type {unknown} */
let answer;

/** @template {keyof ProbeMethods} Name @param {Name} question @param {Parameters<ProbeMethods[Name]>[0]} [detail] */
export function askProbe(question, detail) {
  answer = undefined;
  bridge.dispatchEvent(new CustomEvent(question, { detail }));
  return /** @type {ReturnType<ProbeMethods[Name]> | undefined} */ (answer);
}

/** @template {keyof ProbeEvents} Name
 * @param {Name} type @param {(detail: ProbeEvents[Name]) => void} listener @param {AddEventListenerOptions} [options] */
export function onProbe(type, listener, options) {
  const hear = (/** @type {Event} */ event) => listener(/** @type {CustomEvent} */ (event).detail);
  bridge.addEventListener(type, hear, options);
  if (!options) listeners.push([type, hear]);
}

/** The shadow root that the probe is showing. */
export function shownRoot() {
  return /** @type {ShadowRoot} */ (bridge.getRootNode());
}

onProbe('answer', (detail) => (answer = detail));

/** No event reaches a node whose document has gone, so each document has a bridge of its own. */
export function connectProbe() {
  bridge = document.createComment('');
  for (const [type, listener] of listeners) bridge.addEventListener(type, listener);
  dispatchEvent(new FocusEvent('surehand:hello', { relatedTarget: bridge }));
}

/** Whether the field itself listens to keys going down, and so may build its value from them. @param {Element} field */
export function listensToKeys(field) {
  const isHeard = !field.dispatchEvent(new Event('surehand:keyed', { cancelable: true }));
  return isHeard || field.hasAttribute('onkeydown') || field.hasAttribute('onkeypress');
}
