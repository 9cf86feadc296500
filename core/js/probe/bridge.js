// The probe's end of the bridge to the injected script: synchronous events on a node that the page never sees.
import { apply, dispatch, listen } from './natives.js';

/** @typedef {'copied' | 'printed' | 'stored'} Output */
/** @typedef {{ answer: unknown, held: Api.HeldMessage, error: { text: string, script?: string, isLate: boolean } }} EventsWithData */
/** @typedef {EventsWithData & Record<Output | 'idle' | 'root', void>} ProbeEvents */

const NativeCustomEvent = CustomEvent;
const { appendChild, removeChild } = Node.prototype;
/** @type {Node | null} */
let bridge = null;

/** @template {keyof ProbeEvents} Name @param {Name} type @param {ProbeEvents[Name]} [detail] */
export function tell(type, detail) {
  if (bridge) dispatch(bridge, new NativeCustomEvent(type, { detail }));
}

/** Nodes cannot cross worlds in a message, so the bridge is put in the new root for a moment.
 * @param {ShadowRoot} root */
export function showRoot(root) {
  if (!bridge) return;
  apply(appendChild, root, [bridge]);
  tell('root');
  apply(removeChild, root, [bridge]);
}

/** Sends an event down to `element`, for the injected script to cancel. @param {Element} element @param {string} type
 * @returns {boolean} Whether it was cancelled. */
export function dispatchAt(element, type) {
  return !dispatch(element, new NativeCustomEvent(`surehand:${type}`, { cancelable: true }));
}

/** @param {Record<string, (argument: any) => unknown>} answers What the injected script may ask, by name. */
export function serve(answers) {
  listen(window, 'surehand:hello', (/** @type {FocusEvent} */ hello) => {
    if (bridge?.ownerDocument === document || !(hello.relatedTarget instanceof Node)) return;
    bridge = hello.relatedTarget;
    for (const name in answers) listen(bridge, name, (event) => tell('answer', answers[name](event.detail)));
  });
}
