// Follows cause through fetch and XMLHttpRequest.
//
// How a request ended is taken from CDP. Its cause travels there in the initiator's stack, as the name of
// the function that it was sent from.
import { DEFERRED, LOAD, OLD, enter, isLatest, isLeftOver, isRunning } from './cause.js';
import { expectPushes } from './channels.js';
import { endJob, finishJob, startJob } from './jobs.js';
import { afterGet, afterNew, apply, listen, wrap } from './natives.js';
import { followPromise, noteWrite } from './promises.js';
/** @import { Job } from './jobs.js' */

const AWAITED_KEPT = 100;
const NativePromise = Promise;
const { then } = Promise.prototype;
const statusOf = /** @type {() => number} */ (Object.getOwnPropertyDescriptor(XMLHttpRequest.prototype, 'status')?.get);
/** @type {Set<string>} The URLs of the action's writes to other origins whose end the page waits for. */
const awaited = new Set();
/** @type {Set<ReadableStreamDefaultReader>} */
const drains = new Set();

/** @param {() => any} send */
function surehandDeferredRequest(send) {
  return send();
}

/** @param {() => any} send */
function surehandOwnRequest(send) {
  return send();
}

/** @param {() => any} send */
function surehandOldRequest(send) {
  return send();
}

/** @param {Job} job @param {() => any} send */
function sendFor(job, send) {
  const isOwn = job.cause !== OLD && job.cause !== LOAD && isLatest(job.cause);
  try {
    if (job.cause === DEFERRED || isLeftOver()) return surehandDeferredRequest(send);
    return isOwn ? surehandOwnRequest(send) : surehandOldRequest(send);
  } catch (error) {
    endJob(job);
    throw error;
  }
}

/** @param {unknown} resource */
function addressOf(resource) {
  return resource instanceof Request ? resource.url : resource instanceof URL ? resource.href : resource;
}

/** @param {Job} job @param {unknown} method */
function isActionsWrite({ cause }, method) {
  return isRunning(cause) && cause !== LOAD && typeof method === 'string' && !/^(GET|HEAD|OPTIONS)$/i.test(method);
}

/** @param {unknown} resource @returns {(() => void) | null} What to call if the page awaits a write to another origin. */
function startWrite(resource) {
  noteWrite();
  expectPushes();
  const address = addressOf(resource);
  const url = typeof address === 'string' ? URL.parse(address, document.baseURI) : null;
  return url && url.origin !== location.origin ? () => awaited.size < AWAITED_KEPT && awaited.add(url.href) : null;
}

/** `await` reads a promise's `constructor`. So does `catch`, which waits for nothing.
 * @param {Promise<unknown>} promise @param {() => void} noteAwaited */
function whenAwaited(promise, noteAwaited) {
  let isChaining = false;
  /** @param {unknown[]} handlers */
  const chain = (...handlers) => {
    if (typeof handlers[0] === 'function') noteAwaited();
    isChaining = true;
    const next = apply(then, promise, handlers);
    isChaining = false;
    return next;
  };
  const get = () => (isChaining || noteAwaited(), NativePromise);
  // oxlint-disable-next-line no-thenable
  Object.defineProperties(promise, { then: { value: chain, writable: true }, constructor: { get } });
}

/** A poll differs from its last round only in numbers. @param {unknown} resource @param {unknown} body */
function startRequest(resource, body) {
  return startJob('request', () => {
    const parts = [addressOf(resource), body].filter((part) => typeof part === 'string');
    return parts.join(' ').slice(0, 400).replace(/\d+/g, '#');
  });
}

function followXhr() {
  /** @type {WeakMap<XMLHttpRequest, { method: unknown, url: unknown, job?: Job, noteAwaited?: (() => void) | null }>} */
  const sent = new WeakMap();
  afterNew('XMLHttpRequest', (/** @type {XMLHttpRequest} */ request) => {
    for (const type of ['readystatechange', 'progress', 'load', 'error', 'timeout']) {
      listen(request, type, () => {
        const job = sent.get(request)?.job;
        // An abort is told at once, inside the task that asked for it.
        if (!job || (type === 'readystatechange' && !apply(statusOf, request, []))) return;
        if (request.readyState === request.DONE) finishJob(job);
        else enter(job.cause);
      });
    }
    listen(request, 'loadend', () => {
      const job = sent.get(request)?.job;
      if (job && request.readyState !== request.OPENED) endJob(job);
    });
  });
  wrap(XMLHttpRequest.prototype, 'open', (proceed, args, request) => {
    const dropped = sent.get(request)?.job;
    if (dropped) endJob(dropped);
    sent.delete(request);
    proceed();
    sent.set(request, { method: args[0], url: args[1] });
  });
  wrap(XMLHttpRequest.prototype, 'send', (proceed, args, request) => {
    const opened = sent.get(request);
    if (!opened || opened.job) return proceed();
    opened.job = startRequest(opened.url, args[0]);
    if (isActionsWrite(opened.job, opened.method)) opened.noteAwaited = startWrite(opened.url);
    return sendFor(opened.job, proceed);
  });
  afterGet(XMLHttpRequest.prototype, 'status', (request) => sent.get(request)?.noteAwaited?.());
}

/** An app may refuse in a body that its page never reads, and CDP has a body only once it has been read.
 * @param {Response} response */
async function drain(response) {
  const reader = response.clone().body?.getReader();
  if (!reader) return;
  drains.add(reader);
  while (!(await reader.read()).done);
  drains.delete(reader);
}

export function awaitedWrites() {
  return [...awaited];
}

/** A stream that the page has given up is not kept open for the sake of an action that has ended. */
export function forgetRequests() {
  for (const reader of drains) reader.cancel().catch(() => {});
  drains.clear();
  awaited.clear();
}

export function followRequests() {
  wrap(window, 'fetch', (proceed, args) => {
    const job = startRequest(args[0], args[1]?.body);
    const isWrite = isActionsWrite(job, args[1]?.method ?? args[0]?.method);
    const noteAwaited = isWrite && startWrite(args[0]);
    const read = (/** @type {Response} */ response) => void drain(response).catch(() => {});
    const promise = followPromise(sendFor(job, proceed), job, isWrite || job.cause === DEFERRED ? read : undefined);
    if (noteAwaited) whenAwaited(promise, noteAwaited);
    return promise;
  });
  // It leaves with the page, as a beacon does.
  wrap(window, 'fetchLater', surehandOldRequest);
  followXhr();
}
