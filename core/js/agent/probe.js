// The agent's end of the line to the probe. A sandboxed frame runs no page script, so it has no probe to answer.

/**
 * @typedef {object} Traffic
 * @property {import('../probe/connections.js').Traffic[]} connections
 * @property {{ any: boolean, shared: boolean }} workers Whether the action has spoken to one.
 * @property {string[]} heeded The addresses of its writes to other origins whose end the page waits for.
 */
/**
 * @typedef {object} Questions
 * @property {undefined} begin
 * @property {undefined} end
 * @property {undefined} holdMessages
 * @property {undefined} settleMessage
 * @property {undefined} listeners Makes the probe point at the elements that listen for a press.
 * @property {'own' | 'late' | 'old'} whose The running task's: the action's, an answered action's, or neither.
 * @property {boolean} lively
 * @property {boolean} hasLateWork
 * @property {boolean} watchesLayout
 * @property {number} quickLoopMs
 * @property {import('../probe/jobs.js').Work} work
 * @property {Traffic} traffic
 */

let courier = document.createComment('');
/** @type {[string, EventListener][]} Those that last, to be moved to another courier. */
const listeners = [];
/** @type {any} */
let answer;

/** @template {keyof Questions} Name @param {Name} question @param {unknown} [detail]
 * @returns {Questions[Name] | undefined} */
export function ask(question, detail) {
  answer = undefined;
  courier.dispatchEvent(new CustomEvent(question, { detail }));
  return answer;
}

/** @param {string} type @param {(detail: any) => void} listener @param {AddEventListenerOptions} [options] */
export function onProbe(type, listener, options) {
  const hear = (/** @type {Event} */ event) => listener(/** @type {CustomEvent} */ (event).detail);
  courier.addEventListener(type, hear, options);
  if (!options) listeners.push([type, hear]);
}

/** The shadow root that the probe is showing. */
export function shownRoot() {
  return /** @type {ShadowRoot} */ (courier.getRootNode());
}

onProbe('answer', (detail) => (answer = detail));

/** No event reaches a node whose document has gone, so each document has a courier of its own. */
export function greetProbe() {
  courier = document.createComment('');
  for (const [type, listener] of listeners) courier.addEventListener(type, listener);
  dispatchEvent(new FocusEvent('surehand:hello', { relatedTarget: courier }));
}

/** Whether the field itself listens to keys going down, and so may build its value from them. @param {Element} field */
export function listensToKeys(field) {
  const isHeard = !field.dispatchEvent(new Event('surehand:keyed', { cancelable: true }));
  return isHeard || field.hasAttribute('onkeydown') || field.hasAttribute('onkeypress');
}
