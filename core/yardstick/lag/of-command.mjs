// The lag of the actions that any command has surehand take, such as a test. Its answers cannot be seen from here, so
// an action ends when surehand stops watching the page.
// Usage: node of-command.mjs [--verbose] NAME -- PROGRAM [ARGUMENT...]
import { spawnSync } from 'node:child_process';
import { parseArgs } from 'node:util';
import { median } from '../lib/stats.mjs';
import { EventLog } from './event-log.mjs';
import { describeLag, lagOf } from './lag.mjs';

const {
  values: options,
  positionals: [name, program, ...args],
} = parseArgs({ allowPositionals: true, options: { verbose: { type: 'boolean' } } });

/** @param {import('./lag.mjs').Event[]} events */
function actionsAmong(events) {
  const actions = [];
  let began;
  for (const { at, kind } of events) {
    if (kind === 'input sent') began ??= at;
    if (kind !== 'watch ended' || began === undefined) continue;
    actions.push({ ms: at - began, lag: lagOf(events, { began, ended: at }) });
    began = undefined;
  }
  return actions.filter(({ lag }) => lag);
}

const log = new EventLog();
const { status } = spawnSync(program, args, { stdio: 'inherit', env: { ...process.env, ...log.environment } });
const actions = log.byBrowser().flatMap(actionsAmong);
log.remove();
if (!actions.length) throw new Error(`${name} took no action, or tap.mjs no longer knows the call that ends one`);
if (options.verbose)
  for (const { ms, lag } of actions) console.log(`${name}: ${ms.toFixed(0)} ms, ${describeLag(lag)}`);
const lags = actions.map(({ lag }) => lag.ms);
console.log(
  `${name}: ${lags.length} actions; median lag ${median(lags).toFixed(0)} ms, longest ${Math.max(...lags).toFixed(0)} ms`,
);
process.exit(status ?? 1);
