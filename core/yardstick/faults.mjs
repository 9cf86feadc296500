// Scores a tool on faults: when a process dies or a page misbehaves, does it answer truthfully, and does it go on working?
// Usage: node faults.mjs [--tool NAME] [--verbose] [FAULT...]
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { CRASHES, HOSTILE_PAGES } from './faults/cases.mjs';
import { canFindProcesses, kill, watchProcesses } from './faults/processes.mjs';
import { serveFaults } from './faults/site.mjs';
import { need, stepsOf } from './faults/steps.mjs';
import { loadDriver } from './lib/driver.mjs';

const CLEAN_UP_LIMIT_MS = 10_000;
const TEMP = tmpdir();
const { values: options, positionals: only } = parseArgs({
  allowPositionals: true,
  options: { tool: { type: 'string', default: 'surehand' }, verbose: { type: 'boolean' } },
});
const faults = { ...(canFindProcesses && CRASHES), ...HOSTILE_PAGES };
for (const name of only)
  need(Object.hasOwn(faults, name), `there is no fault ${name}: give some of ${Object.keys(faults)}`);
const { open, isLibrary } = await loadDriver(options.tool);
need(!isLibrary, `${options.tool} runs in this process, so it has no session that could survive a fault`);

/** @param {string} name @returns {Promise<string | null>} Why the tool did not survive. */
async function tryFault(name) {
  // The tool's home and the browser's profile land in here, which is how its processes are known.
  const scratch = (process.env.TMPDIR = mkdtempSync(join(TEMP, 'yf-')));
  const [site, processes] = [await serveFaults(), watchProcesses(scratch)];
  function cleanUp() {
    const deadline = Date.now() + CLEAN_UP_LIMIT_MS;
    while (kill(processes.all()) && Date.now() < deadline);
    rmSync(scratch, { recursive: true, force: true, maxRetries: 10 });
  }
  function onAnswer(what, ms, answer) {
    processes.all();
    if (options.verbose) console.log(`  ${what} (${ms} ms) ${JSON.stringify(answer).slice(0, 600)}`);
  }
  process.on('exit', cleanUp);
  let tool;
  try {
    tool = await open();
    const steps = stepsOf(tool, site, onAnswer);
    await faults[name](steps, processes);
    if (name === 'host-killed') return null;
    await steps.giveGrace();
    await steps.work('after');
    return null;
  } catch (error) {
    return error.message.replace(/\s+/g, ' ').slice(0, 400);
  } finally {
    if (!canFindProcesses) await tool?.close();
    cleanUp();
    process.off('exit', cleanUp);
    site.close();
  }
}

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(1));
if (!canFindProcesses) console.log(`not tried, since they need Linux: ${Object.keys(CRASHES).join(', ')}`);
const names = only.length ? only : Object.keys(faults);
let survived = 0;
for (const name of names) {
  const failure = await tryFault(name);
  if (!failure) survived++;
  console.log(`${name.padEnd(20)} ${failure ?? 'survived'}`);
}
console.log(`${options.tool}: ${survived} of ${names.length} faults survived`);
process.exit(survived === names.length ? 0 : 1);
