import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';

import { Session } from 'surehand';

export const ROOT = join(import.meta.dirname, '..', '..');
export const COMMAND = join(ROOT, 'bindings-node/dist/command.js');
export const browserArgs = ['--disable-gpu', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];
export const EXEC = [COMMAND, 'exec', ...browserArgs.map((flag) => `--browser-arg=${flag}`)];
export const PAGE = `data:text/html,<label>Name <input></label><button>Dead</button>
<button onclick="this.after('Saved')">Save</button><button onclick="console.log('pressed')">Start</button>`;
/** It says when it has begun, and ends when `release()` is run. */
export const BLOCKS = "new Promise(resolve => { window.release = resolve; console.log('blocked'); })";

export async function onPage(context, options) {
  const session = await Session.launch({ browserArgs, ...options });
  context.after(() => session.close());
  await session.goto(PAGE);
  return session;
}

export function nextEvent(session, event) {
  return new Promise((resolve) => session.once(event, resolve));
}

/** A temporary folder for a program, which must leave it empty. */
export function scratch(context) {
  const folder = mkdtempSync(join(tmpdir(), 'test-'));
  context.after(() => {
    const left = readdirSync(folder);
    rmSync(folder, { recursive: true });
    assert.deepEqual(left, []);
  });
  return { ...process.env, TMPDIR: folder };
}

/** Runs Node where `surehand` can be imported, and returns what it printed. It must exit by itself, with 0. */
export async function node(words, env = process.env) {
  const options = { cwd: join(ROOT, 'examples/node'), env, timeout: 60_000 };
  return (await promisify(execFile)(process.execPath, words, options)).stdout;
}
