// Follows cause through fetch and XMLHttpRequest.
//
// How a request ended is taken from the protocol. Its cause travels there in the initiator's stack, as the name of
// the function that it was sent from.
import { LOAD, OLD, currentCause, enter, isLatest, isRunning } from './cause.js';
import { endJob, finishJob, startJob } from './jobs.js';
import { afterNew, listen, wrap } from './natives.js';
import { followPromise } from './promises.js';

/** @typedef {import('./jobs.js').Job} Job */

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
    return isOwn ? surehandOwnRequest(send) : surehandOldRequest(send);
  } catch (error) {
    endJob(job);
    throw error;
  }
}

/** A poll differs from its last round only in numbers. @param {unknown} resource @param {unknown} body */
function startRequest(resource, body) {
  return startJob('request', () => {
    const url = resource instanceof Request ? resource.url : resource instanceof URL ? resource.href : resource;
    const parts = [url, body].filter((part) => typeof part === 'string');
    return parts.join(' ').slice(0, 400).replace(/\d+/g, '#');
  });
}

function followXhr() {
  /** @type {WeakMap<XMLHttpRequest, { url: unknown, job?: Job }>} */
  const sent = new WeakMap();
  afterNew('XMLHttpRequest', (/** @type {XMLHttpRequest} */ request) => {
    for (const type of ['readystatechange', 'progress', 'load', 'error', 'timeout']) {
      listen(request, type, () => {
        const job = sent.get(request)?.job;
        // An abort is told at once, inside the task that asked for it.
        if (!job || (type === 'readystatechange' && !request.status)) return;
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
    sent.set(request, { url: args[1] });
  });
  wrap(XMLHttpRequest.prototype, 'send', (proceed, args, request) => {
    const opened = sent.get(request);
    if (!opened || opened.job) return proceed();
    opened.job = startRequest(opened.url, args[0]);
    return sendFor(opened.job, proceed);
  });
}

/** An app may refuse in a body that its page never reads, and the protocol has a body only once it has been read.
 * @param {Response} response */
function drainJson(response) {
  const isJson = /^application\/([\w.-]+\+)?json\b/.test(response.headers.get('content-type') ?? '');
  if (isJson && isRunning(currentCause()))
    response
      .clone()
      .arrayBuffer()
      .catch(() => {});
}

export function followRequests() {
  wrap(window, 'fetch', (proceed, args) => {
    const job = startRequest(args[0], args[1]?.body);
    const isWrite = /^(?!GET$|HEAD$)/i.test(args[1]?.method ?? args[0]?.method ?? 'GET');
    return followPromise(sendFor(job, proceed), job, isWrite && job.cause !== LOAD ? drainJson : undefined);
  });
  followXhr();
}
