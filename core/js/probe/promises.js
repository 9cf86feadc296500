// Follows cause through the browser's promises, IndexedDB and FileReader.
import { tell } from './bridge.js';
import { currentCause, enter, isRunning, runningAction } from './cause.js';
import { endJob, finishJob, runJob, startJob } from './jobs.js';
import { afterNew, apply, listen, wrap } from './natives.js';
/** @import { Job, Kind } from './jobs.js' */

const then = Promise.prototype.then;
/** The last action to send a write. */
let writer = NaN;

/**
 * A promise that settles as `promise` does, under the job's cause. The page gets this one, so that a rejection which
 * it ignores is still reported as unhandled.
 * @param {Promise<unknown>} promise @param {Job} job @param {(value: any) => void} [onSuccess]
 */
export function followPromise(promise, job, onSuccess) {
  return apply(then, promise, [
    (/** @type {unknown} */ value) => {
      finishJob(job);
      onSuccess?.(value);
      return value;
    },
    (/** @type {unknown} */ error) => {
      finishJob(job);
      throw error;
    },
  ]);
}

/** @param {any} type @param {string[]} names @param {Kind} kind @param {(value: any) => void} [onSuccess] */
function followMethods(type, names, kind, onSuccess) {
  for (const name of names) {
    const signature = () => name;
    wrap(type?.prototype, name, (proceed) => followPromise(proceed(), startJob(kind, signature), onSuccess));
  }
}

export function noteWrite() {
  writer = currentCause();
}

/** A stream that was open before an action's write may be the way in which the app tells of it. */
function followStreams() {
  const hear = () => writer === runningAction() && !isRunning(currentCause()) && enter(writer, true);
  followMethods(ReadableStreamDefaultReader, ['read'], 'task', hear);
  followMethods({ prototype: Object.getPrototypeOf(new ReadableStream().values()) }, ['next'], 'task', hear);
}

/** For methods that take a callback to run later. @param {object} owner @param {string} name */
function followCallback(owner, name) {
  wrap(owner, name, (proceed, args) => {
    const callback = args[0];
    if (typeof callback !== 'function') return proceed();
    const job = startJob('task', () => name, Number(args[1]?.delay) || 0);
    args[0] = () => {
      runJob(job);
      try {
        return callback();
      } finally {
        endJob(job);
      }
    };
    return proceed();
  });
}

/** @param {object} owner @param {string} name @param {string[]} endings */
function followUntil(owner, name, endings) {
  wrap(owner, name, (proceed) => {
    const made = proceed();
    const job = startJob('task', () => name);
    for (const type of endings) listen(made, type, () => finishJob(job));
    listen(made, 'upgradeneeded', () => enter(job.cause));
    return made;
  });
}

function followIndexedDb() {
  followUntil(IDBFactory.prototype, 'open', ['success', 'error']);
  followUntil(IDBFactory.prototype, 'deleteDatabase', ['success', 'error']);
  followUntil(IDBDatabase.prototype, 'transaction', ['complete', 'abort']);
  for (const name of [
    'add',
    'put',
    'delete',
    'clear',
    'count',
    'get',
    'getAll',
    'getAllKeys',
    'getKey',
    'openCursor',
  ]) {
    followUntil(IDBObjectStore.prototype, name, ['success', 'error']);
    followUntil(IDBIndex.prototype, name, ['success', 'error']);
  }
}

/** Some apps read each message of a socket this way, whoever has caused it. */
function followFileReaders() {
  /** @type {WeakMap<FileReader, Job>} */
  const reads = new WeakMap();
  afterNew('FileReader', (/** @type {FileReader} */ reader) => {
    for (const type of ['load', 'error', 'abort']) {
      listen(reader, type, () => {
        const job = reads.get(reader);
        // An abort is told at once, inside the task that asked for it.
        if (job) (type === 'abort' ? endJob : finishJob)(job);
      });
    }
  });
  for (const name of ['readAsArrayBuffer', 'readAsBinaryString', 'readAsDataURL', 'readAsText']) {
    wrap(FileReader.prototype, name, (proceed, _, reader) => {
      proceed();
      reads.set(
        reader,
        startJob('task', () => name),
      );
    });
  }
}

export function followPromises() {
  const bodies = ['arrayBuffer', 'blob', 'bytes', 'formData', 'json', 'text'];
  followMethods(Response, bodies, 'request');
  followMethods(Blob, bodies, 'task');
  followStreams();
  followMethods(HTMLImageElement, ['decode'], 'task');
  followMethods(Scheduler, ['yield'], 'task');
  followMethods(window.Cache, ['add', 'addAll', 'delete', 'keys', 'match', 'put'], 'task');
  followMethods(window.CacheStorage, ['delete', 'keys', 'match', 'open'], 'task');
  followMethods(window.Clipboard, ['write', 'writeText'], 'task', () => isRunning(currentCause()) && tell('copied'));
  const ciphers = [
    'decrypt',
    'deriveBits',
    'deriveKey',
    'digest',
    'encrypt',
    'generateKey',
    'importKey',
    'sign',
    'verify',
  ];
  followMethods(window.SubtleCrypto, ciphers, 'task');
  followCallback(Scheduler.prototype, 'postTask');
  followCallback(Document.prototype, 'startViewTransition');
  followIndexedDb();
  followFileReaders();
}
