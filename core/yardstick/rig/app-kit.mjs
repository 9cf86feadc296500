// What the files in apps/ are handed, to install and start an app on loopback.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const START_MS = 180_000;

/** Runs a program to its end, and gives its output. */
export const run = (program, args, options) =>
  execFileSync(program, args, { encoding: 'utf8', stdio: ['pipe', 'pipe', 'pipe'], maxBuffer: 1 << 28, ...options });

export function pip(folder, ...packages) {
  run('python3', ['-m', 'venv', join(folder, 'venv')]);
  run(join(folder, 'venv/bin/pip'), ['install', '-q', ...packages]);
}
export const npm = (folder, ...packages) =>
  run('npm', ['install', '--prefix', folder, '--no-audit', '--no-fund', ...packages]);
export const conda = (folder, ...packages) =>
  run('micromamba', ['create', '-qy', '-p', join(folder, 'env'), '-c', 'conda-forge', ...packages]);
export const apt = (...packages) =>
  run('apt-get', ['-o', 'DPkg::Lock::Timeout=900', 'install', '-qy', '--no-install-recommends', ...packages], {
    env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
  });

export async function freePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await new Promise((closed) => server.close(closed));
  return port;
}

/** Starts a server, waits until it listens on `port`, and gives the function that stops it. */
export async function serve(port, program, args, { env, ...options } = {}) {
  const child = spawn(program, args, {
    detached: true,
    stdio: process.env.APP_LOGS ? 'inherit' : 'ignore',
    env: { ...process.env, ...env },
    ...options,
  });
  const ended = once(child, 'exit');
  const kill = () => child.exitCode === null && child.signalCode === null && process.kill(-child.pid, 'SIGKILL');
  process.on('exit', kill);
  const listens = () =>
    new Promise((answer) => {
      const socket = connect(port, '127.0.0.1', () => (socket.destroy(), answer(true))).on('error', () =>
        answer(false),
      );
    });
  for (const deadline = Date.now() + START_MS; !(await listens()); await sleep(200)) {
    if (child.exitCode !== null || Date.now() > deadline) throw new Error(`${program} did not start: set APP_LOGS=1`);
  }
  return async () => (process.off('exit', kill), kill(), ended);
}
