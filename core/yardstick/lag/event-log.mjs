// Puts the tap between surehand and the browser, and reads what it logs.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findBrowser } from '../lib/sandbox.mjs';

export class EventLog {
  #folder = mkdtempSync(join(tmpdir(), 'lag-'));

  /** For the process that starts the browser. */
  environment = {
    SUREHAND_BROWSER: join(import.meta.dirname, 'tap.mjs'),
    REAL_BROWSER: findBrowser(),
    EVENT_LOGS: this.#folder,
  };

  /** @returns {import('./lag.mjs').Event[][]} The events so far, for each browser that has run. */
  byBrowser() {
    // What follows the last line break is still being written.
    const linesOf = (file) => readFileSync(join(this.#folder, file), 'utf8').split('\n').slice(0, -1);
    return readdirSync(this.#folder).map((file) => linesOf(file).map((line) => JSON.parse(line)));
  }

  remove() {
    rmSync(this.#folder, { recursive: true, force: true });
  }
}
