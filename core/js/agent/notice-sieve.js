// Whether an element is a message, asked of thousands at a time.
import { isNotice } from './notices.js';

const CLASSES_KEPT = 5000;
const sample = new Document().createElementNS('http://www.w3.org/1999/xhtml', 'span');
/** @type {Map<string, boolean>} */
const messageClasses = new Map();

/** Most elements have only a class, and most classes never make a message.
 * @param {Element} element @param {import('./looks.js').Look | undefined} look */
export function isMessage(element, look) {
  if (look?.isBare && look.tag !== 'output' && !mayMakeMessage(look.classes)) return false;
  return isNotice(element);
}

/** @param {string} classes */
function mayMakeMessage(classes) {
  let may = messageClasses.get(classes);
  if (may === undefined) {
    if (messageClasses.size >= CLASSES_KEPT) messageClasses.clear();
    sample.className = classes;
    messageClasses.set(classes, (may = isNotice(sample)));
  }
  return may;
}
