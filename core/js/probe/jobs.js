// The running action's unfinished work, and which of it is worth waiting for.
import { tell } from './bridge.js';
import {
  DEFERRED,
  LOAD,
  OLD,
  currentCause,
  enter,
  enterTimer,
  isRunning,
  noteOldNews,
  runningAction,
  startDeferring,
} from './cause.js';
import { now } from './natives.js';

/** @typedef {'timer' | 'task' | 'request' | 'reply' | 'message'} Kind A reply is a worker's, and a message a server's. */
/** @typedef {{ key: string, since: number, runs: number }} Chain Jobs of one action that look alike. */
/**
 * @typedef {object} Job
 * @property {Kind} kind
 * @property {number} cause
 * @property {number} delay
 * @property {number} since
 * @property {number} repeats How often its chain had run when it was set.
 * @property {Chain} [chain]
 */

const LONGEST_TIMER_MS = 1100;
const LONGEST_WAIT_MS = { task: 1000, reply: 1000, message: 1000, request: 3000 };
const LONGEST_DEBOUNCE_MS = 3100;
const MOST_SLOW_JOBS = 20;

/** @type {Set<Job>} */
const pending = new Set();
/** @type {Map<string, Chain>} */
const chains = new Map();

/** @param {Kind} kind @param {() => string} signature Asked only of an action's jobs, as it may be costly.
 * @returns {Job} */
export function startJob(kind, signature, delay = 0, cause = currentCause()) {
  /** @type {Job} */
  const job = { kind, cause, delay, since: now(), repeats: 0 };
  if (!isRunning(cause)) return job;
  const key = `${kind} ${delay} ${signature()}`;
  job.chain = chains.get(key) ?? { key, since: job.since, runs: 0 };
  job.repeats = job.chain.runs;
  chains.set(key, job.chain);
  if (cause === LOAD && loops(job)) job.cause = OLD;
  else pending.add(job);
  return job;
}

/** Call as the job's callback begins. @param {Job} job */
export function runJob(job) {
  if (job.chain) job.repeats = ++job.chain.runs;
  if (job.kind === 'timer' && job.repeats === 1) enterTimer(job.cause);
  else enter(job.cause);
}

/** @param {Job} job */
export function endJob(job) {
  if (pending.delete(job) && !hasPromptJob()) tell('idle');
}

/** @param {Job} job */
export function finishJob(job) {
  if (job.kind === 'request' && !isRunning(job.cause)) noteOldNews();
  runJob(job);
  endJob(job);
}

/** Whether the job's chain looks set to re-arm for ever. A loading page starts its clocks, so there the limits are lower.
 * @param {Job} job */
function loops({ chain, repeats, cause, delay, kind }) {
  if (!chain || !repeats) return false;
  const age = now() - chain.since;
  if (cause === LOAD) return kind === 'request' || delay >= 100 || age > 250;
  return age > (repeats >= 5 ? 1000 : 2000);
}

/** @param {Job} job */
function isPrompt(job) {
  if (loops(job)) return false;
  return job.kind === 'timer' ? job.delay <= LONGEST_TIMER_MS : now() - job.since < LONGEST_WAIT_MS[job.kind];
}

function hasPromptJob() {
  for (const job of pending) if (isPrompt(job)) return true;
  return false;
}

/** Whether it may be a debounced save, if an edit set it. @param {Job} job */
export function maySave(job) {
  return job.kind === 'timer' && job.delay <= LONGEST_DEBOUNCE_MS && !loops(job);
}

/** A hash that is the same for the same timer on every page of the site. @param {string} key */
function numberFor(key) {
  let number = 0;
  for (let at = 0; at < key.length; at++) number = (number * 31 + key.charCodeAt(at)) >>> 0;
  return number;
}

/** Whether any job is worth waiting for, and the jobs that are not. Connections report on themselves. */
export function work() {
  /** @type {Api.SlowJob[]} */
  const slow = [];
  for (const job of pending) {
    if (isPrompt(job) || job.kind === 'message' || slow.length >= MOST_SLOW_JOBS * (maySave(job) ? 2 : 1)) continue;
    const save = maySave(job) ? numberFor(job.chain?.key ?? '') : null;
    slow.push({ kind: job.kind, delay: Math.max(0, job.delay | 0), loops: loops(job), save });
  }
  return { prompt: hasPromptJob(), slow };
}

/** Of the action's timers that have yet to run. */
export function timerDelays() {
  return [...pending].filter((job) => job.kind === 'timer').map((job) => job.delay);
}

/** Call as an edit ends. Its timers stay apart from old work, so that a later call can wait for them. */
export function deferSaves() {
  for (const job of pending) if (maySave(job)) job.cause = DEFERRED;
  startDeferring();
}

/** Call as the next input cuts an action short. What its work sends or throws can then still be told of. */
export function deferAll() {
  for (const job of pending) if (job.cause !== LOAD && !loops(job)) job.cause = DEFERRED;
  startDeferring();
}

/** Makes a deferred job the running action's. @param {Job} job */
export function adoptJob(job) {
  job.cause = runningAction();
  pending.add(job);
}

export function forgetJobs() {
  pending.clear();
  chains.clear();
}
