// Finds the processes of one run of a tool, and no others. It reads /proc, and so finds none but on Linux.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export const canFindProcesses = process.platform === 'linux';

/** @typedef {{ pid: number, parent: number, id: string, args: string }} Process */

/** Any process or file may go while it is looked at. */
function attempt(action, fallback) {
  try {
    return action();
  } catch {
    return fallback;
  }
}
const read = (...path) => attempt(() => readFileSync(join(...path), 'utf8'), '');
const namesIn = (folder) => attempt(() => readdirSync(folder), []);
const pathsIn = (folder) => namesIn(folder).map((name) => join(folder, name));

/** @param {string} pid @returns {Process[]} Nothing if it has ended. */
function describe(pid) {
  const [state, parent, ...rest] = read('/proc', pid, 'stat').split(') ').at(-1).split(' ');
  // A pid may be used again, but not with the same start time.
  const id = `${pid}@${rest[17]}`;
  return state && state !== 'Z'
    ? [{ pid: Number(pid), parent: Number(parent), id, args: read('/proc', pid, 'cmdline') }]
    : [];
}

/**
 * The tool's own processes are our children, and a daemon with a pid file in `scratch`. The rest are those that name
 * `scratch`, and the offspring of all these.
 * @param {string} scratch The temporary folder that only this run of the tool has.
 */
export function watchProcesses(scratch) {
  const known = new Set();
  function isHost(/** @type {Process} */ one, daemons = daemonPids()) {
    return one.parent === process.pid || daemons.includes(one.pid);
  }
  function daemonPids() {
    const pidFiles = pathsIn(scratch)
      .flatMap(pathsIn)
      .filter((path) => path.endsWith('.pid'));
    return pidFiles.map((path) => Number(read(path)));
  }
  /** Each call also notes them, so that they are still found after their parent has died. */
  function all() {
    const daemons = daemonPids();
    const live = namesIn('/proc')
      .filter((name) => /^\d+$/.test(name))
      .flatMap(describe);
    const own = new Set(live.filter((one) => isHost(one, daemons) || known.has(one.id) || one.args.includes(scratch)));
    for (const { pid } of own) for (const one of live) if (one.parent === pid) own.add(one);
    for (const { id } of own) known.add(id);
    return [...own];
  }
  const matching = (/** @type {RegExp} */ pattern) => all().filter((one) => pattern.test(one.args));
  return {
    all,
    hosts: () => all().filter((one) => isHost(one)),
    browser: () => matching(/--host-resolver-rules|--type=|crashpad/),
    browserMain: () => matching(/--host-resolver-rules/).filter((one) => !one.args.includes('--type=')),
    renderers: () => matching(/--type=renderer/),
  };
}

/** @param {Process[]} processes @returns {number} How many there were. */
export function kill(processes) {
  for (const { pid } of processes) attempt(() => process.kill(pid, 'SIGKILL'));
  return processes.length;
}
