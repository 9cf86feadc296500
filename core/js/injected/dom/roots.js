// The document and its shadow roots. Neither mutations nor most events leave a root, so each is watched by itself.
import { cachedQuery } from './query-cache.js';
import { rememberRoot, shadowOf } from './tree.js';

/** @typedef {Document | ShadowRoot} Root */

const HOSTS_CHECKED_AT_ONCE = 500;
const PARSED_HOSTS_TRIED = 200;
const MAY_HOST = /-|^(article|aside|div|footer|header|main|nav|p|section|span)$/;
/** @type {((root: Root) => void)[]} */
const watchers = [];
/** @type {WeakSet<Root>} */
const adopted = new WeakSet();
/** @type {Set<WeakRef<ShadowRoot>>} */
const shadows = new Set();
/** @type {WeakSet<Element>} */
const checked = new WeakSet();
/** @type {Element[]} */
let suspects = [];
let hasTriedParsedHosts = false;

/** @param {(root: Root) => void} watch Must be harmless to repeat. */
export function onEveryRoot(watch) {
  watchers.push(watch);
  watch(document);
}

/** Listens in the capture phase, in every root. An event that crosses roots is heard in each.
 * @param {string} type @param {(event: any) => void} listener */
export function listenEverywhere(type, listener) {
  onEveryRoot((root) => (root === document ? window : root).addEventListener(type, listener, true));
}

/** `document.open()` drops every listener. */
export function rewatchDocument() {
  for (const watch of watchers) watch(document);
}

/** A popup or a frame keeps its first, blank document's window for its next one, and no script is run anew there.
 * @param {() => void} listener Told of each later document, once it is parsed. */
export function onNextDocument(listener) {
  let known = document;
  addEventListener('readystatechange', () => known !== document && ((known = document), listener()), true);
}

/** @param {ShadowRoot} root */
export function adoptRoot(root) {
  if (adopted.has(root)) return;
  adopted.add(root);
  shadows.add(new WeakRef(root));
  rememberRoot(root);
  for (const watch of watchers) watch(root);
}

/** @returns {Root[]} */
export function liveRoots() {
  /** @type {Root[]} */
  const roots = [document];
  for (const reference of shadows) {
    const root = reference.deref();
    if (!root) shadows.delete(reference);
    else if (root.isConnected) roots.push(root);
  }
  return roots;
}

/** Every match in the document and in the shadow roots that are known. @param {string} selector */
export function queryAll(selector) {
  return liveRoots().flatMap((root) => [...root.querySelectorAll(selector)]);
}

/** The same, for a search that every action makes. @param {string} selector See `cachedQuery`. */
export function queryAllCached(selector) {
  return liveRoots().flatMap((root) => cachedQuery(root, selector));
}

/** Only CDP sees a declarative closed shadow root. Its host is a custom element, or is empty and yet has a height.
 * @param {Element} element */
export function considerAsHost(element) {
  if (suspects.length >= HOSTS_CHECKED_AT_ONCE || checked.has(element) || !MAY_HOST.test(element.localName)) return;
  if (!element.localName.includes('-') && (element.firstElementChild || !element.getBoundingClientRect().height))
    return;
  checked.add(element);
  suspects.push(element);
}

/** A plain host with slotted children cannot be recognized, so the first containers of a document are all tried. */
export function considerParsedHosts() {
  if (hasTriedParsedHosts || document.readyState === 'loading') return;
  hasTriedParsedHosts = true;
  const boxes = document.querySelectorAll('article, aside, div, footer, header, main, nav, section');
  suspects.push(...Array.prototype.slice.call(boxes, 0, PARSED_HOSTS_TRIED));
}

/** Adds to a result whether the engine should look for closed shadow roots, and then ask again.
 * @template T @param {T} result @returns {[T, boolean]} */
export function withShadowRootHint(result) {
  return [result, suspects.length > 0];
}

export function takeSuspectHosts() {
  const hosts = suspects.filter((host) => !shadowOf(host));
  suspects = [];
  // The browser's viewer for JSON has a root of its own, which passes for a closed one and crashes when touched.
  return document.contentType.includes('html') ? hosts : [];
}
