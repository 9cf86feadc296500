// Scores a tool's claims on real apps. Each write is tried cleanly and under each fault of the proxy, and the app's own
// data says whether it was applied.
// Usage: node apps.mjs [--tool NAME] [--faults a,b|none] [--dir FOLDER] [--verbose] [APP[:WRITE]...]
// For surehand only: [--lag | --baseline BINARY] [--ask] [--explain] [--record]
import { parseArgs } from 'node:util';
import { EventLog } from './lag/event-log.mjs';
import { describeLag, lagOf } from './lag/lag.mjs';
import { Recording } from './lib/corpus.mjs';
import { FAULTS } from './rig/proxy.mjs';
import { appNames, APPS_FOLDER, loadApp, withApp } from './rig/running-app.mjs';
import { withSession } from './rig/session.mjs';
import { compareTimes, isGood, tally } from './rig/tally.mjs';
import { tryWrite } from './rig/trial.mjs';

const { values: options, positionals: only } = parseArgs({
  allowPositionals: true,
  options: {
    tool: { type: 'string', default: 'surehand' },
    faults: { type: 'string', default: Object.keys(FAULTS).join() },
    dir: { type: 'string', default: APPS_FOLDER },
    verbose: { type: 'boolean' },
    lag: { type: 'boolean' },
    baseline: { type: 'string' },
    ask: { type: 'boolean' },
    explain: { type: 'boolean' },
    record: { type: 'boolean' },
  },
});
const faults = options.faults === 'none' ? [] : options.faults.split(',');
const trace = options.explain || options.record;
if (faults.some((fault) => !(fault in FAULTS)))
  throw new Error(`--faults takes none, or some of ${Object.keys(FAULTS)}`);
if (options.record && only.some((name) => name.includes(':')))
  throw new Error("--record replaces an app's whole file, so it takes no write");
if (options.tool !== 'surehand' && (trace || options.lag || options.ask))
  throw new Error('--lag, --ask, --explain and --record are for surehand only');
if (options.baseline && (trace || options.lag))
  throw new Error('--lag, --explain and --record slow each step, so run --baseline without them');

/** @typedef {import('./rig/tally.mjs').Step} Step */
/** @typedef {{ steps: Step[], baseline: Step[] }} Scores */

/** @param {Step} step @param {string} more */
const describe = ({ title, result, ms, verify }, more = '') =>
  `${title}: ${result} in ${ms.toFixed(0)} ms${more} (${verify.verdict}: ${verify.reason})`;

function writesOf({ name, app }) {
  const named = only.filter((word) => word.startsWith(`${name}:`)).map((word) => word.slice(name.length + 1));
  const all = app.writes.map((write) => write.name);
  if (named.some((one) => !all.includes(one))) throw new Error(`the writes of ${name} are ${all.join(', ')}`);
  return app.writes.filter((write) => !named.length || named.includes(write.name));
}

/**
 * @param {{ session: any, baseline?: any, eventLog?: EventLog }} tools
 * @param {Scores} scores
 */
async function tryWrites(rig, { session, baseline, eventLog }, scores) {
  const recording = new Recording();
  async function onStep(/** @type {Step} */ step) {
    const { title, kind, result, verify } = step;
    const wasSent = kind !== 'void' && result !== 'not done';
    const lag = eventLog && wasSent && isGood(step) ? lagOf(eventLog.byBrowser().flat(), step) : undefined;
    scores.steps.push({ ...step, lag: lag?.ms });
    if (verify.risk?.approved && isGood(step)) console.log(`${title}: asked, as ${verify.risk.reason}`);
    const why = trace && wasSent ? (await session.ask({ op: 'explain' })).data : null;
    recording.add(title, kind !== 'lost write', verify.verdict, why?.observation);
    if (!options.verbose && (kind === 'void' || result === 'right')) return;
    console.log(describe(step, lag && `, ${describeLag(lag)}`));
    if (options.explain && why) console.log(why.text);
  }
  function onBaselineStep(/** @type {Step} */ step) {
    scores.baseline.push(step);
    if (options.verbose) console.log(`baseline ${describe(step)}`);
  }
  for (const [nth, write] of writesOf(rig).entries()) {
    const tryBaseline = () => baseline && tryWrite(rig, baseline, write, null, onBaselineStep);
    // They take turns to go first, since the first one warms the app for the other.
    if (nth % 2) await tryBaseline();
    await tryWrite(rig, session, write, null, onStep);
    if (!(nth % 2)) await tryBaseline();
    const applying = write.refused ? [] : (write.faults ?? rig.app.faults);
    for (const fault of applying.filter((one) => faults.includes(one)))
      await tryWrite(rig, session, write, fault, onStep);
  }
  if (options.record) recording.save(rig.name);
}

/** @param {string} name @param {Scores} scores */
async function scoreApp(name, scores) {
  const eventLog = options.lag ? new EventLog() : undefined;
  const toolOptions = { flags: trace ? ['--trace'] : [], asks: options.ask, env: eventLog?.environment };
  const withBaseline = (use) => (options.baseline ? withSession('surehand', { binary: options.baseline }, use) : use());
  await withApp(name, await loadApp(name, options.dir), (rig) =>
    withSession(options.tool, toolOptions, (session) =>
      withBaseline((baseline) => tryWrites(rig, { session, baseline, eventLog }, scores)),
    ),
  ).finally(() => eventLog?.remove());
}

/** @param {string} name @param {Scores} scores */
function report(name, { steps, baseline }) {
  console.log(`${name}: ${tally(steps).line}`);
  if (options.baseline) console.log(`${name}: ${compareTimes(steps, baseline)}`);
}

const [all, broken] = [{ steps: [], baseline: [] }, []];
for (const name of appNames(only, options.dir)) {
  const scores = { steps: [], baseline: [] };
  await scoreApp(name, scores).catch((error) => {
    broken.push(name);
    console.log(`${name} broke: ${error.stack}`);
  });
  report(name, scores);
  all.steps.push(...scores.steps);
  all.baseline.push(...scores.baseline);
}
report('all', all);
if (broken.length) console.log(`broke: ${broken.join(', ')}`);
process.exit(tally(all.steps).holds && !broken.length ? 0 : 1);
