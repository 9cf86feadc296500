// Follows cause through timers, animation frames and idle callbacks.
import { DEFERRED, LOAD, OLD, currentCause, isLatest, isRunning, noteOldNews } from './cause.js';
import { adoptJob, endJob, maySave, runJob, startJob } from './jobs.js';
import { apply, now, wrap } from './natives.js';
/** @import { Job } from './jobs.js' */

/** @typedef {{ job: Job, callback: Function }} Timer */

/** Shorter timers are how a page schedules its rendering, whoever asked for it. */
const SHORTEST_CLOCK_MS = 50;
const SLOWEST_CLOCK_MS = 1100;
const QUICK_LOOP_MS = 250;
const CLEAN_UP_MS = 500;
const LATE_WORK_MS = 5000;
const sourceOf = Function.prototype.toString;

/** @type {Map<unknown, Timer>} */
const timers = new Map();
/** @type {Set<string>} Old timers that the action cancelled. Set again, as an effect does on a redraw, they stay old. */
const interrupted = new Set();
/** @type {{ id: unknown, timer: Timer, at: number } | undefined} An effect's clean-up also cancels the old timer that
 * has just run. A debounce cancels one that an action awaited, or that ran long ago. */
let justRan;
let oldWorkRanAt = -Infinity;

/** @param {Function} callback @param {number} delay */
function signature(callback, delay) {
  return `${delay} ${apply(sourceOf, callback, [])}`;
}

/** @param {Function} callback @param {number} delay @param {boolean} repeats */
function causeOf(callback, delay, repeats) {
  const cause = currentCause();
  if (repeats && (cause === LOAD || cause === DEFERRED)) return OLD;
  return interrupted.size && interrupted.has(signature(callback, delay)) ? OLD : cause;
}

/** @param {string} name @param {Map<unknown, Timer>} registry @param {'timer' | 'task'} kind */
function followSetter(name, registry, kind) {
  const repeats = name === 'setInterval';
  wrap(window, name, (proceed, args) => {
    const callback = args[0];
    if (typeof callback !== 'function') return proceed();
    const delay = kind === 'timer' ? Math.max(0, Number(args[1]) | 0) : 0;
    const job = startJob(kind, () => signature(callback, delay), delay, causeOf(callback, delay, repeats));
    const timer = { job, callback };
    /** @this {unknown} @param {unknown[]} given */
    args[0] = function (...given) {
      runJob(job);
      if (!isRunning(job.cause)) oldWorkRanAt = now();
      if (job.delay >= SHORTEST_CLOCK_MS && !isRunning(job.cause)) {
        justRan = { id, timer, at: now() };
        if (!repeats || job.delay > SLOWEST_CLOCK_MS) noteOldNews();
      }
      try {
        return apply(callback, this, given);
      } finally {
        if (!repeats && registry.delete(id)) endJob(job);
      }
    };
    const id = proceed();
    registry.set(id, timer);
    return id;
  });
}

/** @param {string} name @param {Map<unknown, Timer>} registry */
function followCanceller(name, registry) {
  wrap(window, name, (proceed, [id]) => {
    const recent = registry === timers && justRan && now() - justRan.at < CLEAN_UP_MS ? justRan : undefined;
    const timer = registry.get(id) ?? (recent?.id === id ? recent?.timer : undefined);
    registry.delete(id);
    if (timer) cancel(timer);
    return proceed();
  });
}

/** @param {Timer} timer */
function cancel({ job, callback }) {
  endJob(job);
  const byAction = isRunning(currentCause());
  if (byAction && !isRunning(job.cause) && job.cause !== DEFERRED && job.delay >= SHORTEST_CLOCK_MS)
    interrupted.add(signature(callback, job.delay));
}

/** Whether the page runs timers of its own, fast enough to be mistaken for an action's result. */
export function isTicking() {
  if (now() - oldWorkRanAt < SLOWEST_CLOCK_MS) return true;
  for (const { job } of timers.values()) if (!isRunning(job.cause) && job.delay <= SLOWEST_CLOCK_MS) return true;
  return false;
}

/** Whether an earlier step has left a timer that may yet send a write. */
export function hasDeferredTimers() {
  return timers.values().some(({ job }) => job.cause === DEFERRED && maySave(job) && !job.repeats);
}

/** An interval that has run counts as due. @param {number} ms */
export function hasTimerWithin(ms) {
  return timers.values().some(({ job }) => job.since + job.delay <= now() + ms);
}

/** Whether old work has put something off to the next task, as a store does with telling of its new data. */
export function hasOldWorkDue() {
  return timers.values().some(({ job }) => job.delay === 0 && !isRunning(job.cause));
}

/** The period of the slowest of the page's quick loops, in which it may put a field back to its own state. */
export function quickLoopMs() {
  let period = 0;
  for (const { job } of timers.values()) {
    if (!isRunning(job.cause) && job.delay <= QUICK_LOOP_MS) period = Math.max(period, job.delay);
  }
  return period;
}

/** Whether an action that has been answered left a timer that is due soon, such as a delayed save. */
export function hasLateWork() {
  for (const { job } of timers.values()) {
    if (job.chain && !job.repeats && job.cause !== LOAD && isLatest(job.cause) && job.delay <= LATE_WORK_MS)
      return true;
  }
  return false;
}

/** Makes the timers that earlier edits left the running action's. */
export function adoptSaves() {
  for (const { job } of timers.values()) if (job.cause === DEFERRED) adoptJob(job);
}

export function forgetInterruptions() {
  interrupted.clear();
}

export function followTimers() {
  followSetter('setTimeout', timers, 'timer');
  followSetter('setInterval', timers, 'timer');
  followCanceller('clearTimeout', timers);
  followCanceller('clearInterval', timers);
  for (const name of ['AnimationFrame', 'IdleCallback']) {
    const registry = new Map();
    followSetter(`request${name}`, registry, 'task');
    followCanceller(`cancel${name}`, registry);
  }
}
