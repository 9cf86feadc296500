// What an action hands to the browser itself: writes to storage, and pages to print.
import { tell } from './bridge.js';
import { currentCause, isRunning } from './cause.js';
import { wrap } from './natives.js';
/** @import { Output } from './bridge.js' */

/** @param {object} owner @param {string[]} names @param {Output} type */
function reportCalls(owner, names, type) {
  for (const name of names) {
    wrap(owner, name, (proceed) => {
      const result = proceed();
      if (isRunning(currentCause())) tell(type);
      return result;
    });
  }
}

export function followOutputs() {
  reportCalls(Storage.prototype, ['setItem', 'removeItem', 'clear'], 'stored');
  reportCalls(IDBObjectStore.prototype, ['add', 'put', 'delete', 'clear'], 'stored');
  reportCalls(window, ['print'], 'printed');
}
