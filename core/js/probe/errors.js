// Tells of the program errors in an action's work: uncaught, or caught and logged by a framework.
import { tell } from './bridge.js';
import { DEFERRED, LOAD, currentCause, isLatest, previousCause } from './cause.js';
import { listen, wrap } from './natives.js';

const PROGRAM_ERRORS = [TypeError, ReferenceError, RangeError];
/** Requests are judged by how they ended, and giving one up is no fault. */
const NOT_A_BUG = /Failed to fetch|AbortError|ResizeObserver loop/;
const MOST_PER_ACTION = 10;
let reported = { cause: LOAD, count: 0 };

/** @param {number} cause @param {unknown} error @param {string} [file] */
function report(cause, error, file) {
  if (cause === LOAD || (!isLatest(cause) && cause !== DEFERRED)) return;
  if (reported.cause !== cause) reported = { cause, count: 0 };
  if (reported.count++ >= MOST_PER_ACTION) return;
  const isError = error instanceof Error;
  const text = isError ? `${error.name}: ${error.message}` : typeof error === 'string' ? error : 'A value was thrown';
  const thrownIn = isError ? /^\s+at .*?(https?:\/\/[^\s)]+?):\d+:\d+/m.exec(`${error.stack}`)?.[1] : undefined;
  if (!NOT_A_BUG.test(text)) tell('error', { text, script: file || thrownIn, isLate: cause === DEFERRED });
}

export function followErrors() {
  listen(window, 'error', (/** @type {Event} */ event) => {
    // Another origin's script fails with no error and no file.
    if (event instanceof ErrorEvent && event.filename)
      report(currentCause(), event.error ?? event.message, event.filename);
  });
  listen(window, 'unhandledrejection', (/** @type {PromiseRejectionEvent} */ event) => {
    if (event.reason instanceof Error) report(previousCause(), event.reason);
  });
  wrap(console, 'error', (proceed, args) => {
    for (const logged of args) {
      if (PROGRAM_ERRORS.some((type) => logged instanceof type)) report(currentCause(), logged);
    }
    return proceed();
  });
}
