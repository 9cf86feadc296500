import { setTimeout as sleep } from 'node:timers/promises';

/**
 * Polls until `check` gives something truthy or `limitMs` is up, and gives its last result.
 * @template T
 * @param {() => T | Promise<T>} check
 * @param {number} limitMs
 * @returns {Promise<T>}
 */
export async function until(check, limitMs, everyMs = 50) {
  for (const deadline = Date.now() + limitMs; ; await sleep(everyMs)) {
    const result = await check();
    if (result || Date.now() > deadline) return result;
  }
}
