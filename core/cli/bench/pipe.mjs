// For a script that poses as the browser: starts the real one, which REAL_BROWSER names, and stands on the pipe to it.

import { spawn } from 'node:child_process';
import { Socket } from 'node:net';

/** @param {any} stream */
function endOf(stream) {
  return {
    /** @param {object} message */
    send: (message) => void stream.write(`${JSON.stringify(message)}\0`),
    /** @param {(message: any) => void} take */
    listen(take) {
      let rest = '';
      stream.setEncoding('utf8').on('data', (/** @type {string} */ chunk) => {
        const texts = (rest + chunk).split('\0');
        rest = texts.pop() ?? '';
        for (const text of texts) take(JSON.parse(text));
      });
    },
  };
}

const browser = spawn(`${process.env.REAL_BROWSER}`, process.argv.slice(2), {
  stdio: ['ignore', 'ignore', 'inherit', 'pipe', 'pipe'],
});
const [commands, answers] = [new Socket({ fd: 3, writable: false }), new Socket({ fd: 4, readable: false })];
const streams = [commands, answers, browser.stdio[3], browser.stdio[4]];
for (const stream of streams) stream?.on('error', () => {});
commands.on('end', () => browser.stdio[3]?.destroy());
browser.on('exit', () => process.exit());

export const [fromEngine, toEngine, toBrowser, fromBrowser] = streams.map(endOf);
