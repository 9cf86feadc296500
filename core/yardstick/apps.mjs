// Scores verdicts on real apps. Each write is tried cleanly and under each fault of proxy.mjs, and the app's own data
// says whether it was applied.
// Usage: node apps.mjs [--faults a,b|none] [--ask] [--explain] [--record] [--verbose] [APP[:WRITE]...]
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { Recording } from './corpus.mjs';
import { FAULTS } from './proxy.mjs';
import { appNames, leave, newToken, withApp } from './running-app.mjs';

const LANDING_MS = 3000;
const STUCK = Symbol('a step that leads up to the write could not be done');
const { values: options, positionals: only } = parseArgs({
  allowPositionals: true,
  options: {
    faults: { type: 'string', default: Object.keys(FAULTS).join() },
    ask: { type: 'boolean' },
    explain: { type: 'boolean' },
    record: { type: 'boolean' },
    verbose: { type: 'boolean' },
  },
});
if (options.record && only.some((name) => name.includes(':')))
  throw new Error("--record replaces an app's whole file, so it takes no write");
const trace = options.explain || options.record;
const trials = [];

function outcome({ ok, verify }, landed) {
  if (landed) return ok ? 'right' : verify.verdict === 'unsettled' ? 'unsure' : 'false alarm';
  return ok ? 'false success' : 'right';
}

async function lands(write, token, running) {
  for (const deadline = Date.now() + (write.landing_ms ?? LANDING_MS); ; await sleep(200)) {
    if (await write.landed(token, running)) return true;
    if (Date.now() > deadline) return false;
  }
}

/** One write, under one fault or none. The steps that lead up to it are all good ones, so each must be ok. */
async function trial({ name, app, running, proxy, session }, recording, write, fault) {
  const token = newToken();
  const note = async (step, result, request, { verify }) => {
    const title = `${name}:${write.name} [${fault ?? 'clean'}] ${step} ${request.op}`;
    const isTold = options.verbose || (step !== 'void' && result !== 'right');
    const isScored = step !== 'void' && result !== 'not done';
    trials.push({ app: name, step, result, ms: verify.elapsed_ms, asked: verify.risk?.approved });
    if (verify.risk?.approved && !fault) console.log(`${title}: asked, as ${verify.risk.reason}`);
    const why = trace && isScored ? (await session.ask({ op: 'explain' })).data : null;
    recording.add(title, step !== 'lost write', verify.verdict, why?.observation);
    if (isTold) console.log(`${title}: ${result} in ${verify.elapsed_ms} ms (${verify.verdict}: ${verify.reason})`);
    if (isTold && options.explain && why) console.log(why.text);
  };
  const step = async (request) => {
    const answer = await session.ask(request);
    if (answer.verify.verdict === 'not_done') {
      await note(fault ? 'void' : 'lead-up', 'not done', request, answer);
      throw STUCK;
    }
    if (!fault && answer.verify.verdict !== 'observed') await note('lead-up', outcome(answer, true), request, answer);
    return answer;
  };
  const context = { ...running, step, ask: session.ask, token };
  try {
    await app.signIn?.(context);
    const request = await write.prepare(context);
    proxy.set(fault);
    const answer = await session.ask(request);
    const landed = await lands(write, token, running);
    const wasSent = answer.verify.verdict !== 'not_done';
    if (fault && (!wasSent || !proxy.hits() || landed)) await note('void', 'the fault lost nothing', request, answer);
    else if (landed) await note('write', outcome(answer, true), request, answer);
    else if (wasSent && (fault || write.refused || answer.ok))
      await note('lost write', outcome(answer, false), request, answer);
    else await note('write', 'not done', request, answer);
  } catch (error) {
    if (error !== STUCK) throw error;
  } finally {
    await leave(session);
    proxy.set(null);
  }
}

async function score(rig) {
  const { name, app } = rig;
  const named = only.filter((word) => word.startsWith(`${name}:`)).map((word) => word.slice(name.length + 1));
  const recording = new Recording();
  for (const write of app.writes.filter((one) => !named.length || named.includes(one.name))) {
    const faults = write.refused ? [] : (write.faults ?? app.faults);
    const tried = faults.filter((fault) => options.faults.split(',').includes(fault));
    for (const fault of [null, ...tried]) await trial(rig, recording, write, fault);
  }
  if (options.record) recording.save(name);
}

function tally(some) {
  const steps = (...kinds) => some.filter((one) => kinds.includes(one.step));
  const [lost, good] = [steps('lost write'), steps('lead-up', 'write')];
  const count = (from, result) => from.filter((one) => one.result === result).length;
  const [alarms, unsure, undone] = ['false alarm', 'unsure', 'not done'].map((result) => count(good, result));
  const passed = count(lost, 'false success');
  const median = good.map((one) => one.ms).sort((a, b) => a - b)[good.length >> 1];
  return {
    holds: good.length > 0 && !passed && !undone && alarms <= 0.01 * good.length && unsure <= 0.03 * good.length,
    line:
      `${passed} false successes in ${lost.length} lost writes; of ${good.length} good steps ${alarms} false alarms, ` +
      `${unsure} unsure, ${undone} not done; median ${median} ms; ${steps('void').length} void` +
      (options.ask ? `; ${good.filter((one) => one.asked).length} asked` : ''),
  };
}

const broken = [];
for (const name of appNames(only)) {
  await withApp(name, { trace, asks: options.ask }, score).catch((error) => {
    broken.push(name);
    console.log(`${name} broke: ${error.stack}`);
  });
  console.log(`${name}: ${tally(trials.filter((one) => one.app === name)).line}`);
}
const { holds, line } = tally(trials);
console.log(`all: ${line}${broken.length ? `; broke: ${broken.join(', ')}` : ''}`);
process.exit(holds && !broken.length ? 0 : 1);
