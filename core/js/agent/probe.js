// The agent's end of the line to the probe. A sandboxed frame runs no page script, so it has no probe to answer.

/**
 * @typedef {object} Questions
 * @property {undefined} begin
 * @property {undefined} end
 * @property {undefined} listeners Makes the probe point at the elements that listen for a press.
 * @property {'own' | 'late' | 'old'} whose The running task's: the action's, an answered action's, or neither.
 * @property {boolean} lively
 * @property {boolean} hasLateWork
 * @property {boolean} watchesLayout
 * @property {number} quickLoopMs
 * @property {import('../probe/jobs.js').Work} work
 */

const courier = document.createComment('');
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
  courier.addEventListener(type, (event) => listener(/** @type {CustomEvent} */ (event).detail), options);
}

/** The shadow root that the probe is showing. */
export function shownRoot() {
  return /** @type {ShadowRoot} */ (courier.getRootNode());
}

export function greetProbe() {
  onProbe('answer', (detail) => (answer = detail));
  dispatchEvent(new FocusEvent('surehand:hello', { relatedTarget: courier }));
}

/** Whether the field itself listens to keys going down, and so may build its value from them. @param {Element} field */
export function listensToKeys(field) {
  const isHeard = !field.dispatchEvent(new Event('surehand:keyed', { cancelable: true }));
  return isHeard || field.hasAttribute('onkeydown') || field.hasAttribute('onkeypress');
}
