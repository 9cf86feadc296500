// The log of DOM mutations: whose work changed each node, and which places keep changing by themselves.
import { isFlutterNode } from '../dom/canvas-apps.js';
import { listenEverywhere, liveRoots, onEveryRoot, onNextDocument } from '../dom/roots.js';
import { rememberSecret } from '../dom/secret-fields.js';
import { lineage } from '../dom/tree.js';
import { askProbe } from '../probe-bridge.js';
import { invalidateAncestors, markRestyled } from '../snapshot/walk-cache.js';
import { isPlaceholder } from './busy.js';

/**
 * @typedef {object} Touch What was done to a node since the action began.
 * @property {Node} place Where: the node itself, or the parent that it joined or left.
 * @property {boolean} own By the action's work.
 * @property {boolean} sure By a task that did the action's work and no other.
 * @property {boolean} old By older work.
 * @property {boolean} drawn Its content was written, not just an attribute.
 */
/** @typedef {'own' | 'late' | 'old'} Whose */
/** @typedef {'own' | 'mixed' | 'old'} Author A `mixed` task is the action's, and may do old work too. */

const RECENT_MS = 6000;
/** An action's work that comes later than this may be the first tick of a clock. */
const DIRECT_RESULT_MS = 200;

/** @type {WeakMap<Node, { count: number, at: number, text: string | null, sure: boolean }>} Changes by old work. */
const ticks = new WeakMap();
/** @type {WeakMap<Node, number>} When a node arrived, or last changed other than as an action's direct result. */
const lastChangedAt = new WeakMap();
/** @type {Map<Node, Touch> | null} */
let touches = null;
let touchesSince = 0;
/** @type {Node | null} The node of a Flutter app on which the action let the pointer go. */
let clicked = null;
let changedAt = 0;
let batchesSeen = 0;
let watchedSince = Infinity;
/** @type {(places: Set<Node>, whose: Whose) => void} */
let onChange = () => {};
const observer = new MutationObserver(take);

/** @param {Node} node @param {Node} place @param {Author} author @param {boolean} drawn */
function touch(node, place, author, drawn) {
  if (!touches) return;
  const known = touches.get(node) ?? { place, own: false, sure: false, old: false, drawn };
  known[author === 'old' ? 'old' : 'own'] = true;
  known.sure ||= author === 'own';
  known.drawn ||= drawn;
  if (place !== node) known.place = place;
  touches.set(node, known);
}

/**
 * Counts a change by old work. Writing the same text again does not count. Mixed tasks alone need three changes in
 * one action, since two may be a placeholder and a result.
 * @param {Node} place @param {number} at @param {string | null} text @param {boolean} sure Whether it is old work's.
 */
function tick(place, at, text, sure) {
  const last = ticks.get(place);
  if (last && (last.at === at || (text !== null && last.text === text))) return;
  const goesOn = last && at - last.at < RECENT_MS && (last.sure || last.at > touchesSince);
  if (goesOn) ticks.set(place, { count: last.count + 1, at, text, sure: sure || last.sure });
  else ticks.set(place, { count: sure ? 1 : 0, at, text, sure });
}

/** @param {MutationRecord} record @param {Author} author @param {number} at @param {Set<Node>} vacated */
function takeChildren({ target, addedNodes, removedNodes }, author, at, vacated) {
  // A redraw by old work carries the action's result forward.
  const carriesOwn = vacated.has(target) || [...removedNodes].some((node) => touches?.get(node)?.sure);
  for (const node of removedNodes) touch(node, target, author, true);
  for (const node of addedNodes) {
    touch(node, target, author, true);
    if (carriesOwn) touch(node, target, 'own', true);
    if (!(node instanceof Element)) continue;
    markRestyled(node);
    lastChangedAt.set(node, at);
  }
}

/** Whether the action put it there. From a mixed task, only a placeholder is sure to be the action's. @param {Node} node */
function wasPut(node) {
  const { own, sure, drawn } = touches?.get(node) ?? {};
  return drawn && (sure || (own && isPlaceholder(node)));
}

/** The quiet places that lose something the action put there. What comes instead is the action's, whoever draws it:
 * React swaps a fallback for its content in whichever render comes next. @param {MutationRecord[]} records */
function vacatedIn(records) {
  const losses = records.filter(({ target, removedNodes }) => !keepsChanging(target) && [...removedNodes].some(wasPut));
  return new Set(losses.map(({ target }) => target));
}

/** Flutter draws everything in one loop, which a caret or a hover may have started before the action. What it draws
 * is the action's, unless other work has had news to draw. Even then it is, if the clicked node goes, as a menu's option does.
 * @param {MutationRecord[]} records */
function isDrawnForAction(records) {
  if (!records.some(({ target }) => isFlutterNode(target))) return false;
  const removesClicked = records.some(({ removedNodes }) => [...removedNodes].some((node) => node.contains(clicked)));
  return removesClicked || !askProbe('hasOldNews');
}

/** @param {MutationRecord[]} records */
function take(records) {
  if (!records.length) return;
  batchesSeen++;
  const whose = askProbe('whose') ?? (touches ? 'own' : 'old');
  const isShared = whose === 'old' && touches !== null && isDrawnForAction(records);
  const own = whose === 'own' || isShared;
  const author = !own ? 'old' : isShared || askProbe('whose', true) === 'old' ? 'mixed' : 'own';
  const vacated = vacatedIn(author === 'own' ? [] : records);
  const at = performance.now();
  /** @type {Set<Node>} */
  const places = new Set();
  /** @type {Set<Node>} */
  const forgotten = new Set();
  for (const record of records) {
    const { target, type, attributeName, oldValue } = record;
    if (type === 'childList') takeChildren(record, author, at, vacated);
    else touch(target, target, author, type === 'characterData');
    if (type === 'attributes' && target instanceof Element) {
      if (attributeName === 'type' && oldValue?.toLowerCase() === 'password') rememberSecret(target);
      markRestyled(target);
    }
    invalidateAncestors(target, forgotten);
    places.add(target);
    for (const node of record.addedNodes) if (whose !== 'old') places.add(node);
    if (author !== 'own') {
      const isText = type !== 'attributes' && !(/** @type {Element} */ (target).firstElementChild);
      tick(target, at, isText ? target.textContent : null, !own);
    }
    if (!keepsChanging(target)) changedAt = at;
    if (!own || !touches || at - touchesSince > DIRECT_RESULT_MS) lastChangedAt.set(target, at);
  }
  onChange(places, whose);
}

/** A value is no attribute, so no observer sees it change. @param {Event} event */
function takeValue(event) {
  const field = event.target;
  if (!(field instanceof Element)) return;
  const own = askProbe('whose') === 'own';
  touch(field, field, own ? 'own' : 'old', true);
  if (!own) tick(field, performance.now(), `${/** @type {HTMLInputElement} */ (field).value}`, true);
  invalidateAncestors(field);
  if (event.type !== 'surehand:assigned') markRestyled(field);
}

/** Cancels the probe's event to tell it that old work started this animation. @param {Event} event */
function disownMotion(event) {
  const moved = /** @type {Node} */ (event.target);
  if (!touches?.get(moved)?.own && msSinceTick(moved) < RECENT_MS) event.preventDefault();
}

/** @param {typeof onChange} listener Told of the nodes that each task changed. */
export function trackMutations(listener) {
  onChange = listener;
  for (const type of ['surehand:assigned', 'input', 'reset', 'toggle']) listenEverywhere(type, takeValue);
  listenEverywhere('surehand:moved', disownMotion);
  listenEverywhere('pointerup', (/** @type {Event} */ { target }) => {
    if (touches && target instanceof Node && isFlutterNode(target)) clicked = target;
  });
  const options = { subtree: true, childList: true, characterData: true, attributes: true, attributeOldValue: true };
  onEveryRoot((root) => root !== document && observer.observe(root, options));
  // What the parser adds is no change, and a big page has a great deal of it.
  const watchDocument = () => {
    watchedSince = performance.now();
    observer.observe(document, options);
  };
  if (document.readyState === 'loading')
    addEventListener('readystatechange', watchDocument, { once: true, capture: true });
  else watchDocument();
  onNextDocument(watchDocument);
}

/** Whether changes to the document are being seen, and so whether an earlier walk can be trusted. */
export function isTrackingMutations() {
  take(observer.takeRecords());
  return watchedSince !== Infinity;
}

/** Caches a search of the whole page until the next mutation, or the next root that is found.
 * @template T @param {() => T} search Must depend on the DOM alone, and not on styles or values. @returns {() => T} */
export function cachedUntilMutation(search) {
  /** @type {{ key: string, found: T } | undefined} */
  let last;
  return () => {
    if (!isTrackingMutations()) return search();
    const key = `${watchedSince} ${batchesSeen} ${liveRoots().length}`;
    if (last?.key !== key) last = { key, found: search() };
    return last.found;
  };
}

export function startTouches() {
  take(observer.takeRecords());
  touches = new Map();
  clicked = null;
  touchesSince = performance.now();
}

export function stopTouches() {
  touches = null;
}

/** The nearest touch on the node or around it. @param {Node} node */
export function touchOf(node) {
  let found = touches?.get(node);
  if (found || !touches?.size) return found;
  for (const element of lineage(node)) if ((found = touches.get(element))) break;
  return found;
}

/** The nearest touch inside a node: a control's name changes with its content. @param {Node} node */
function innerTouch(node) {
  const inside = document.createTreeWalker(node);
  const outer = touchOf(node);
  /** @type {Touch | undefined} */
  let found;
  for (let looked = 0; looked < 200 && inside.nextNode(); looked++) {
    const touch = touchOf(inside.currentNode);
    if (touch && touch !== outer && (!found || (touch.own && !found.own))) found = touch;
  }
  return found;
}

/** Whether old work has changed this place at least twice, lately. @param {Node} place */
export function keepsChanging(place) {
  const last = ticks.get(place);
  return last !== undefined && last.count >= 2 && performance.now() - last.at < RECENT_MS;
}

/** How long ago old work last changed this very node. @param {Node} node */
export function msSinceTick(node) {
  return performance.now() - (ticks.get(node)?.at ?? -Infinity);
}

/** How long ago anything changed, leaving aside the places that always do. */
export function msSinceChange() {
  return performance.now() - changedAt;
}

/** Whether this node itself has lately changed other than as an action's direct result. @param {Node} place */
function changedRecently(place) {
  return performance.now() - (lastChangedAt.get(place) ?? -Infinity) < RECENT_MS;
}

/** How long the place and its ancestors have not changed. @param {Node} place */
function msUnchanged(place) {
  const times = [place, ...lineage(place)].map((node) => lastChangedAt.get(node) ?? watchedSince);
  return performance.now() - Math.max(...times);
}

/** @typedef {typeof mutationLog} MutationLog All that attribution needs to know of the page. */
export const mutationLog = { touchOf, innerTouch, keepsChanging, changedRecently, msUnchanged };
