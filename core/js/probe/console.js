// Throttles a flood of console entries. The browser relays each one, and can do nothing else until it has.
import { now, wrap } from './natives.js';

const MOST_ENTRIES = 2000;
const PERIOD_MS = 2000;

let entries = 0;
let periodBegan = 0;

export function throttleConsole() {
  for (const level of ['debug', 'error', 'info', 'log', 'warn']) {
    wrap(console, level, (proceed) => {
      if (now() - periodBegan > PERIOD_MS) [entries, periodBegan] = [0, now()];
      return ++entries <= MOST_ENTRIES ? proceed() : undefined;
    });
  }
}
