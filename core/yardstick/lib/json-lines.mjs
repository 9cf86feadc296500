// A child process that answers each line of JSON with one.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';

const EXIT_LIMIT_MS = 10_000;

/**
 * @param {string} program
 * @param {string[]} args
 * @param {import('node:child_process').SpawnOptions & { limitMs: number, isAnswer?: (message: any) => boolean }} options
 *   A program that takes longer than `limitMs` to answer is killed.
 */
export function jsonLines(program, args, { limitMs, isAnswer = () => true, ...options }) {
  const child = spawn(program, args, { stdio: ['pipe', 'pipe', 'inherit'], ...options });
  const ended = once(child, 'exit').catch((error) => console.error(`could not run ${program}: ${error.message}`));
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  // A program that has died is noticed by the end of its output.
  child.stdin.on('error', () => {});
  const tell = (/** @type {object} */ message) => void child.stdin.write(`${JSON.stringify(message)}\n`);
  return {
    tell,
    /** @param {object} message */
    async ask(message) {
      tell(message);
      const timer = setTimeout(() => child.kill(), limitMs);
      try {
        for (let line = await lines.next(); !line.done; line = await lines.next()) {
          const answer = JSON.parse(line.value);
          if (isAnswer(answer)) return answer;
        }
        throw new Error(`${program} ended without answering ${JSON.stringify(message)}`);
      } finally {
        clearTimeout(timer);
      }
    },
    async close() {
      child.stdin.end();
      const timer = setTimeout(() => child.kill(), EXIT_LIMIT_MS);
      await ended;
      clearTimeout(timer);
    },
  };
}
