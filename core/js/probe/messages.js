// Follows cause through messages within the browser: between ports, and from other windows.
import { tell } from './bridge.js';
import { LOAD, OLD, enter, isMixed, isRunning, reachFrame, runningAction, taskCounts } from './cause.js';
import { noteUnaskedMessage } from './channels.js';
import { endJob, finishJob, startJob } from './jobs.js';
import { afterNew, listen, now, wrap } from './natives.js';
/** @import { Job } from './jobs.js' */

/** @typedef {{ job: Job, mixed: boolean, tasks: ReturnType<typeof taskCounts> }} Posted A message on its way. */

const RECENT_MS = 2000;
const ROUTINES_KEPT = 100;
/** @type {Set<Posted>} Messages that a scheduler has posted to itself, and has yet to get. */
const underWay = new Set();
const DELIVERY_MS = 1000;

/** One message serves all the work that was queued while it waited, whoever queued it. @param {Posted} message */
function deliver(message) {
  const [{ job, mixed, tasks }, { own, old }] = [message, taskCounts()];
  underWay.delete(message);
  finishJob(job);
  if (isRunning(job.cause)) enter(job.cause, mixed || old !== tasks.old);
  else if (own !== tasks.own) {
    enter(runningAction(), true);
    tell('idle');
  }
}

function awaitedMessages() {
  for (const message of underWay) if (now() - message.job.since > DELIVERY_MS) underWay.delete(message);
  return underWay.values();
}

/** Whether the action may have queued work behind a message that old work had posted already. */
export function sharesMessage() {
  return awaitedMessages().some(({ tasks }) => tasks.own !== taskCounts().own);
}

/** Whether a scheduler has old work in its queue. */
export function hasOldMessage() {
  return awaitedMessages().some(({ job }) => !isRunning(job.cause));
}

/** Schedulers, React's among them, queue their work by posting to themselves on a MessageChannel. */
function followPorts() {
  /** @type {WeakMap<MessagePort, Posted[]>} What each port has posted, oldest first. */
  const posted = new WeakMap();
  /** @type {WeakSet<MessagePort>} Those whose other port has been seen to be in this page. */
  const local = new WeakSet();

  /** @param {MessagePort} from @param {MessagePort} to */
  function connect(from, to) {
    /** @type {Posted[]} */
    const queue = [];
    posted.set(from, queue);
    listen(to, 'message', () => {
      const message = queue.shift();
      if (message) return local.add(from) && deliver(message);
      // Nothing was posted here, so the other port has moved to a worker or frame, and this answers what `to` sent.
      const question = posted.get(to)?.shift();
      if (question) finishJob(question.job);
      else enter(OLD);
    });
  }

  afterNew('MessageChannel', (/** @type {MessageChannel} */ { port1, port2 }) => {
    connect(port1, port2);
    connect(port2, port1);
  });
  wrap(MessagePort.prototype, 'postMessage', (proceed, _, port) => {
    proceed();
    const queue = posted.get(port);
    if (!queue) return;
    const job = startJob('task', () => 'message');
    const message = { job, mixed: isMixed(), tasks: taskCounts() };
    if (local.has(port) && underWay.size < ROUTINES_KEPT) underWay.add(message);
    if (queue.push(message) > ROUTINES_KEPT) endJob(queue.splice(0, 1)[0].job);
  });
}

/** Wrapping `window.postMessage` would change the message's source, so a message is old work if a similar one came before. */
function followWindows() {
  /** @type {Map<string, number>} */
  const routines = new Map();
  listen(window, 'message', (/** @type {MessageEvent} */ { source, origin, data }) => {
    if (source === window) return;
    const gist =
      typeof data === 'string'
        ? data
        : `${Object.keys(data ?? {}).slice(0, 8)} ${typeof data?.type === 'string' && data.type}`;
    const signature = `${origin} ${gist.slice(0, 80).replace(/\d+/g, '#')}`;
    const isRoutine = now() - (routines.get(signature) ?? -Infinity) < RECENT_MS;
    if (isRoutine || runningAction() === OLD || runningAction() === LOAD) {
      if (routines.size > ROUTINES_KEPT) routines.clear();
      routines.set(signature, now());
      noteUnaskedMessage();
      return enter(OLD);
    }
    reachFrame();
    enter(runningAction());
  });
}

export function followMessages() {
  followPorts();
  followWindows();
}
