// The probe's end of the line to the agent: synchronous events on a node that the page never sees.
import { apply, dispatch, listen } from './natives.js';

const NativeCustomEvent = CustomEvent;
const { appendChild, removeChild } = Node.prototype;
/** @type {Node | null} */
let courier = null;

/** @param {string} type @param {unknown} [detail] */
export function tell(type, detail) {
  if (courier) dispatch(courier, new NativeCustomEvent(type, { detail }));
}

/** Nodes cannot cross worlds in a message, so the courier visits the new root and the agent looks where it is.
 * @param {ShadowRoot} root */
export function showRoot(root) {
  if (!courier) return;
  apply(appendChild, root, [courier]);
  tell('root');
  apply(removeChild, root, [courier]);
}

/** Sends an event down to `element`, for the agent to catch. @param {Element} element @param {string} type
 * @returns {boolean} Whether it was caught. */
export function pointAt(element, type) {
  return !dispatch(element, new NativeCustomEvent(`surehand:${type}`, { cancelable: true }));
}

/** @param {Record<string, (argument: any) => unknown>} answers What the agent may ask, by name. */
export function serve(answers) {
  listen(window, 'surehand:hello', (/** @type {FocusEvent} */ hello) => {
    if (courier?.ownerDocument === document || !(hello.relatedTarget instanceof Node)) return;
    courier = hello.relatedTarget;
    for (const name in answers) listen(courier, name, (event) => tell('answer', answers[name](event.detail)));
  });
}
