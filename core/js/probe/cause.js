// Whose work is running now: an action's, or old work that was there before it.
//
// A callback runs under the cause that registered it. A task that no wrapper announces (an input event, the rest of
// a dynamic import) is taken to be the running action's.
import { listen, now, wrap } from './natives.js';

export const OLD = 0;
/** A new document's own start-up, which is followed like an action. */
export const LOAD = -1;
/** What an edit that has been answered left for later, which may be its save. */
export const DEFERRED = -2;
/** Deferred work that goes on for longer is a loop. */
const DEFERRED_FOR_MS = 8000;

const postTask = scheduler.postTask.bind(scheduler);
/** In a page that was running before the probe, no wrapper announces old work either, so such a task counts as old. */
const cameLate = document.readyState !== 'loading' && location.href !== 'about:blank';
let action = LOAD;
let running = true;
/** False in a foreign frame that the action has not reached. */
let reached = true;
/** @type {number | undefined} */
let announced;
let lastAnnounced = OLD;
let forgetting = false;
let ownTasks = 0;
let oldTasks = 0;
let lastTaskAt = -Infinity;
let mixed = false;
let deferredUntil = 0;
let leftOver = false;
let oldNews = false;
/** Whether the action is foreign input, between whose tasks its client may do anything. */
let isForeign = false;

export function currentCause() {
  return announced ?? (running && reached && !cameLate ? action : OLD);
}

/** The cause of the task that ran last: the browser tells of a rejected promise in a task of its own. */
export function previousCause() {
  return lastAnnounced;
}

/** Whether this is the latest action's work, even if that action has been answered. @param {number} cause */
export function isLatest(cause) {
  return cause === action || (cause === DEFERRED && !running);
}

export function startDeferring() {
  deferredUntil = now() + DEFERRED_FOR_MS;
}

/** @param {number} cause */
export function isRunning(cause) {
  return running && cause === action;
}

/** The action that is being followed, or `OLD`. */
export function runningAction() {
  return running ? action : OLD;
}

/** How many tasks have run so far: the actions', and others. */
export function taskCounts() {
  return { own: ownTasks, old: oldTasks };
}

/** In a page that is older than the probe, that cannot be known. @param {number} ms */
export function isIdleFor(ms) {
  return !cameLate && now() - lastTaskAt > ms;
}

/** Whether this task of the action's may be doing old work as well. */
export function isMixed() {
  return mixed;
}

/** Whether this task is a timer that an action before the latest set, as one does behind an Undo notice. */
export function isLeftOver() {
  return leftOver;
}

/** Call when old work gets something that it may want drawn: a response, a message, or a timer that is no quick loop. */
export function noteOldNews() {
  oldNews = true;
}

/** Whether old work has had such news since the action began. */
export function hasOldNews() {
  return oldNews;
}

/** Like `enter`, for the first run of a timer. @param {number} cause */
export function enterTimer(cause) {
  enter(cause);
  leftOver = cause > OLD && cause !== action;
}

/** Announces the cause of this task. It has to outlast the task's microtasks, so the next task forgets it.
 * @param {number} cause @param {boolean} [withOldWork] */
export function enter(cause, withOldWork = false) {
  lastAnnounced = cause === action || (cause === DEFERRED && now() < deferredUntil) ? cause : OLD;
  if (isRunning(cause)) ownTasks++;
  else oldTasks++;
  lastTaskAt = now();
  mixed = withOldWork && isRunning(cause);
  leftOver = false;
  announced = undefined;
  if (lastAnnounced === currentCause() && !mixed && !(isForeign && running)) return;
  announced = lastAnnounced;
  if (forgetting) return;
  forgetting = true;
  void postTask(forget, { priority: 'user-blocking' });
}

function forget() {
  forgetting = mixed = false;
  announced = undefined;
}

/** Whether a wrapper has announced this task. That is only sure during foreign input. */
export function isAnnounced() {
  return announced !== undefined;
}

/** Makes this task old work. @param {boolean} always False to leave one that a wrapper has announced. */
export function disown(always) {
  if (always || !isAnnounced()) enter(OLD);
}

/** @param {number} id @param {boolean} isReached @param {boolean} isForeignInput */
export function beginAction(id, isReached, isForeignInput) {
  isForeign = isForeignInput;
  action = id;
  running = true;
  reached = isReached;
  oldNews = false;
  enter(isReached ? id : OLD);
}

export function reachFrame() {
  reached = true;
}

/** For a task that is the action's unless this frame is out of its reach. */
export function enterAction() {
  enter(reached ? runningAction() : OLD);
}

export function endAction() {
  running = mixed = false;
  announced = undefined;
}

/** A task that no wrapper announces shows itself when it asks a framework to draw, which begins with a microtask. */
export function followMicrotasks() {
  wrap(window, 'queueMicrotask', (proceed) => {
    if (isRunning(currentCause())) ownTasks++;
    return proceed();
  });
}

export function followInput() {
  for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'keydown', 'keyup', 'beforeinput']) {
    listen(window, type, (/** @type {Event} */ event) => {
      if (event.isTrusted && reached) enter(runningAction());
    });
  }
}
