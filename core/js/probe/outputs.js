// What an action hands to the browser itself: writes to storage, and pages to print.
import { currentCause, isRunning } from './cause.js';
import { tell } from './courier.js';
import { wrap } from './natives.js';

/** @param {object} owner @param {string[]} names @param {string} news */
function tellOf(owner, names, news) {
  for (const name of names) {
    wrap(owner, name, (proceed) => {
      const result = proceed();
      if (isRunning(currentCause())) tell(news);
      return result;
    });
  }
}

export function followOutputs() {
  tellOf(Storage.prototype, ['setItem', 'removeItem', 'clear'], 'stored');
  tellOf(IDBObjectStore.prototype, ['add', 'put', 'delete', 'clear'], 'stored');
  tellOf(window, ['print'], 'printed');
}
