// A running `surehand exec`, for a benchmark.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';

/** A call that is not ok throws. @param {string} command @param {string} home @param {string[]} flags */
export function exec(command, home, ...flags) {
  const env = { ...process.env, SUREHAND_HOME: home };
  const child = spawn(command, ['exec', ...flags], { env, stdio: ['pipe', 'pipe', 'inherit'] });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const ask = async (/** @type {object} */ request) => {
    child.stdin.write(`${JSON.stringify(request)}\n`);
    const answer = JSON.parse((await lines.next()).value);
    if (!answer.ok) throw new Error(answer.verify.reason);
    return answer;
  };
  const refOf = async (/** @type {string} */ name) => (await ask({ op: 'describe', target: name })).data.ref;
  return { ask, refOf, close: () => (child.stdin.end(), once(child, 'exit')) };
}
