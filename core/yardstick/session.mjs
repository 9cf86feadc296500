// A session of `surehand exec` with a scratch home and a browser that reaches only loopback.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';

const ANSWER_LIMIT_MS = 180_000;
const BROWSER_ARGS = [
  '--disable-gpu',
  '--disable-quic',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
];

/** `SUREHAND` names another binary than the debug build. With `trace`, `explain` works. With `asks`, writes are
 * held, and an approver says yes to each question. */
export function openSession({ trace = false, asks = false } = {}) {
  const home = mkdtempSync(join(tmpdir(), 'yardstick-'));
  const env = { ...process.env, SUREHAND_HOME: home, SUREHAND_BROWSER_ARGS: JSON.stringify(BROWSER_ARGS) };
  if (asks) writeFileSync(join(home, 'config.toml'), "approvals = 'ask'\napprover = ['true']\n");
  const binary = resolve(process.env.SUREHAND ?? 'target/debug/surehand');
  const child = spawn(binary, ['exec', ...(trace ? ['--trace'] : [])], { stdio: ['pipe', 'pipe', 'inherit'], env });
  const ended = once(child, 'exit');
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  return {
    home,
    async ask(request) {
      child.stdin.write(`${JSON.stringify(request)}\n`);
      const timer = setTimeout(() => child.kill(), ANSWER_LIMIT_MS);
      const line = await lines.next().finally(() => clearTimeout(timer));
      if (line.done) throw new Error(`surehand did not answer ${JSON.stringify(request)}`);
      return JSON.parse(line.value);
    },
    async close() {
      child.stdin.end();
      await ended;
      rmSync(home, { recursive: true, force: true, maxRetries: 10 });
    },
  };
}
