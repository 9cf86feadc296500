// What only the page's own world can know of elements: their shadow roots, their listeners, and values set by script.
import { dispatchAt, showRoot } from './bridge.js';
import { delegatedTo, noteDelegate } from './delegates.js';
import { noteEventType } from './layout.js';
import { afterSet, listen, wrap } from './natives.js';

const PRESSES = new Set(['click', 'dblclick', 'mousedown', 'mouseup', 'pointerdown', 'pointerup']);
const KEYS = new Set(['keydown', 'keypress']);
const UNREPORTED_KEPT = 50_000;
/** @type {WeakSet<Element>} */
const listening = new WeakSet();
/** @type {Set<WeakRef<Element>>} An element can be reported only once it is in the document. */
const unreported = new Set();

/** @param {unknown} target */
function noteListener(target) {
  if (!(target instanceof Element) || listening.has(target)) return;
  if (target instanceof HTMLButtonElement || target instanceof HTMLInputElement) return;
  listening.add(target);
  if (unreported.size < UNREPORTED_KEPT) unreported.add(new WeakRef(target));
}

/** @param {Event} question */
function sayYes(question) {
  if (question.target === question.currentTarget) question.preventDefault();
}

/** @param {unknown} target */
function noteKeyListener(target) {
  if (target instanceof HTMLInputElement) listen(target, 'surehand:keyed', sayYes);
}

export function reportListeners() {
  for (const element of delegatedTo()) noteListener(element);
  for (const reference of unreported) {
    const element = reference.deref();
    if (!element || (element.isConnected && dispatchAt(element, 'listens'))) unreported.delete(reference);
  }
}

export function followElements() {
  wrap(Element.prototype, 'attachShadow', (proceed) => {
    const root = proceed();
    showRoot(root);
    return root;
  });
  wrap(EventTarget.prototype, 'addEventListener', (proceed, args, target) => {
    if (args[0] === 'click') noteDelegate(target, args[1]);
    if (PRESSES.has(args[0])) noteListener(target);
    else if (KEYS.has(args[0])) noteKeyListener(target);
    else noteEventType(args[0]);
    return proceed();
  });
  for (const type of [HTMLElement, SVGElement]) {
    for (const press of PRESSES)
      afterSet(type.prototype, `on${press}`, (self, handler) => handler && noteListener(self));
  }
  for (const key of KEYS) afterSet(HTMLElement.prototype, `on${key}`, noteKeyListener);
  const reportValue = (/** @type {Element} */ field) => field.isConnected && dispatchAt(field, 'assigned');
  for (const type of [HTMLInputElement, HTMLTextAreaElement, HTMLSelectElement]) {
    for (const name of ['value', 'checked', 'selectedIndex']) afterSet(type.prototype, name, reportValue);
  }
}
