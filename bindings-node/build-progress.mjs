// Says on the terminal how far Cargo has come, since npm shows nothing of a build for an install from git.

import { closeSync, constants, openSync, writeSync } from 'node:fs';
import { createInterface } from 'node:readline';

/** Has Cargo write its progress bar into a pipe too, unless the user has turned it off. */
export const PROGRESS_SETTINGS = { CARGO_TERM_PROGRESS_WHEN: 'always', CARGO_TERM_PROGRESS_WIDTH: '100' };

const BAR = /Building.* \[[=> ]*\] +(\d+)\/(\d+)/;

/**
 * Passes on all that Cargo says but its bar, which becomes whole lines: npm's spinner would wipe out anything less.
 * @param {NodeJS.ReadableStream} cargoOutput
 */
export async function relayWithProgress(cargoOutput) {
  let reported = 0;
  for await (const line of createInterface({ input: cargoOutput })) {
    const [, done, total] = BAR.exec(line)?.map(Number) ?? [];
    if (done === undefined) {
      console.error(line);
    } else if (done > reported && (done - reported >= total / 10 || total - done <= 3)) {
      tellTerminal(`surehand: compiled ${done} of ${total} parts (the last few take longest)`);
      reported = done;
    }
  }
}

/** @param {string} news */
function tellTerminal(news) {
  try {
    const terminal = openSync(process.platform === 'win32' ? '\\\\.\\CONOUT$' : '/dev/tty', constants.O_WRONLY);
    writeSync(terminal, `\r${news}\n`);
    closeSync(terminal);
  } catch {
    // There is no terminal, and so nobody to tell.
  }
}
