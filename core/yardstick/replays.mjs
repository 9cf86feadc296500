// Records a job on each app of jobs/ once, and replays it with other inputs: cleanly, with its write lost, and with
// an input that the app refuses. The app's own data says whether the job was done.
// Usage: node replays.mjs [--times N] [--verbose] [APP...]
import { spawn } from 'node:child_process';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { until } from './lib/until.mjs';
import { loadApp, newToken, withApp } from './rig/running-app.mjs';
import { withSession } from './rig/session.mjs';

const LANDING_MS = 3000;
const STARTING_MS = 60_000;
const FEWEST_STEPS = 8;
const { values: options, positionals: only } = parseArgs({
  allowPositionals: true,
  options: { times: { type: 'string', default: '10' }, verbose: { type: 'boolean' } },
});

const lands = (job, context) => until(() => job.landed(context), LANDING_MS, 200);

/** As an agent would, it tries a step again while the app is starting. No wait gets into the recording. */
async function record({ name, app, running, session }, job) {
  const context = { ...running, ask: session.ask, token: newToken() };
  const step = async (request) => {
    for (const deadline = Date.now() + STARTING_MS; ;) {
      const { ok, verify } = await session.ask(request);
      if (ok) return;
      if (verify.verdict === 'not_done' && Date.now() < deadline) continue;
      const page = (await session.ask({ op: 'snapshot' })).data?.text;
      throw new Error(`${JSON.stringify(request)}: ${verify.verdict}: ${verify.reason}\n${page}`);
    }
  };
  await app.signIn?.(context);
  await job.setUp?.(context);
  await session.ask({ op: 'record_start', name });
  for (const request of job.steps(context)) await step(request);
  const { data, verify } = await session.ask({ op: 'record_stop' });
  if (!data) throw new Error(verify.reason);
  if (options.verbose) console.log(data.yaml, data.remarks ?? '', data.left_out ?? '');
  if (!(await lands(job, context))) throw new Error('the recorded job was not done');
  await session.leave();
  const steps = data.yaml.match(/^ *- op:/gm).length;
  if (steps < FEWEST_STEPS) throw new Error(`the job has only ${steps} steps`);
  return { token: context.token, inputs: data.procedure.inputs, steps };
}

/** `changes` gives inputs other values, by the ones that they were recorded with. */
async function replay({ name, app, running, session, proxy }, job, recorded, { changes = {}, fault = null }) {
  const context = { ...running, ask: session.ask, token: newToken(), changes };
  const valueOf = (value) => changes[value.replaceAll(recorded.token, 'TOKEN')] ?? value;
  const inputs = recorded.inputs.map((it) => [
    it.name,
    valueOf(it.default_value).replaceAll(recorded.token, context.token),
  ]);
  await app.signIn?.(context);
  await job.setUp?.(context);
  // A step is in the run's journal before its input is sent.
  const runs = join(session.home, 'procedures/runs');
  const mark = `"step":"${job.stepThatWrites ?? recorded.steps}"`;
  const isAtWrite = () => readdirSync(runs).some((file) => readFileSync(join(runs, file), 'utf8').includes(mark));
  rmSync(runs, { recursive: true, force: true });
  proxy.set(fault, () => readdirSync(join(runs, '..')).includes('runs') && isAtWrite());
  const { ok, verify, data } = await session.ask({ op: 'replay', name, inputs: Object.fromEntries(inputs) });
  const landed = await lands(job, context);
  await session.leave();
  proxy.set(null);
  return { ok, landed, verify, snapshot: data?.stopped?.snapshot };
}

async function whileBusy(work) {
  const spin = () => spawn(process.execPath, ['-e', 'for (;;);']);
  const spinners = Array.from({ length: availableParallelism() }, spin);
  const stop = () => spinners.forEach((one) => one.kill());
  process.on('exit', stop);
  return work().finally(() => (stop(), process.off('exit', stop)));
}

async function score(rig, job) {
  const [recorded, times] = [await record(rig, job), Number(options.times)];
  const tally = { done: 0, losses: 0, passed: 0 };
  const tell = (what, { verify, snapshot }, isWrong) => {
    if (isWrong || options.verbose)
      console.log(`${rig.name} [${what}] in ${verify.elapsed_ms} ms: ${verify.verdict}: ${verify.reason}`);
    if (isWrong && options.verbose) console.log(snapshot?.slice(0, 3000));
  };
  for (let nth = 0; nth < times; nth++) {
    const [run, isBusy] = [() => replay(rig, job, recorded, { changes: nth % 2 ? {} : job.others }), nth >= times / 2];
    const result = await (isBusy ? whileBusy(run) : run());
    tally.done += Number(result.ok && Boolean(result.landed));
    tally.passed += Number(result.ok && !result.landed);
    tell(isBusy ? 'busy' : 'clean', result, !result.ok || !result.landed);
  }
  for (const [what, trial] of [
    ...job.faults.map((fault) => [fault, { fault }]),
    ['refused', { changes: job.refused }],
  ]) {
    const result = await replay(rig, job, recorded, trial);
    if (result.landed) throw new Error(`the trial "${what}" lost nothing`);
    tally.losses++;
    tally.passed += Number(result.ok);
    tell(what, result, result.ok);
  }
  const line = `${recorded.steps} steps; ${tally.done} of ${times} replayed; ${tally.passed} false successes in ${tally.losses} losses`;
  console.log(`${rig.name}: ${line}`);
  return tally.done === times && !tally.passed;
}

let holds = true;
const all = readdirSync(new URL('jobs', import.meta.url)).map((file) => file.replace(/\.mjs$/, ''));
for (const name of only.length ? only : all) {
  const { default: job, app } = await import(`./jobs/${name}.mjs`);
  const use = (rig) => withSession('surehand', {}, (session) => score({ ...rig, session }, job));
  const hasPassed = await withApp(name, app ?? (await loadApp(name)), use).catch((error) =>
    console.log(`${name} broke: ${error.message}`),
  );
  holds &&= hasPassed;
}
process.exit(holds ? 0 : 1);
