// Whether the page has code that runs only as the browser draws a change: observers of size and view, and of scrolling.
import { afterNew, afterSet } from './natives.js';

/** What was there before the probe is not known. */
let isWatched = document.readyState !== 'loading';

export function watchesLayout() {
  return isWatched;
}

/** @param {unknown} type That of an event which the page has begun to listen to. */
export function noteEventType(type) {
  isWatched ||= type === 'scroll' || type === 'scrollend';
}

export function followLayout() {
  const note = () => (isWatched = true);
  for (const name of ['ResizeObserver', 'IntersectionObserver']) afterNew(name, note);
  for (const owner of [window, Document.prototype, HTMLElement.prototype])
    for (const handler of ['onscroll', 'onscrollend']) afterSet(owner, handler, note);
}
