// Plays the pages in traps/: is what a careful person could do done, and is the verdict on it true?
// A page tells the server what really happened with `truth(label)`.
// Usage: node traps.mjs [--explain] [--record] [CASE...]
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { isDeepStrictEqual, parseArgs } from 'node:util';
import { Recording } from './corpus.mjs';
import { openSession } from './session.mjs';
import { startServer } from './trap-server.mjs';

const TRUTH_WAIT_MS = 2500;
const FOLDER = fileURLToPath(new URL('traps', import.meta.url));
const { values: options, positionals: only } = parseArgs({
  allowPositionals: true,
  options: { explain: { type: 'boolean' }, record: { type: 'boolean' } },
});
if (options.record && only.length) throw new Error('--record replaces the whole file, so it takes no case');

function findRef(snapshot, { role = '\\w+', name, nth = 0 }) {
  const named = [...snapshot.matchAll(new RegExp(`\\b${role} "((?:[^"\\\\]|\\\\.)*)" \\[(e\\d+)\\]`, 'g'))];
  const exact = named.filter(([, shown]) => shown === name);
  return (exact.length ? exact : named.filter(([, shown]) => shown.includes(name)))[nth]?.[2];
}

/** Plays the steps as an agent would: one snapshot, then one action by ref. */
async function play({ ask }, steps) {
  const said = [];
  for (const step of steps) {
    const { do: op, value, expect, dialog } = step;
    if (step.tab !== undefined) await ask({ op: 'switch_tab', tab: `t${step.tab + 1}` });
    const snapshot = await ask({ op: 'snapshot' });
    const target = findRef(snapshot.data.text, step);
    if (!target) throw new Error(`no ${step.role} "${step.name}" in:\n${snapshot.data.text}`);
    if (step.after_snapshot) await ask({ op: 'eval', script: step.after_snapshot });
    const own = { fill: { text: value }, select: { option: value }, press: { keys: value } }[op];
    said.push(snapshot, await ask({ op, target, ...own, dialog, expect: expect && { text: expect } }));
  }
  return { answer: said.at(-1), said: JSON.stringify(said) };
}

function faultOf(trap, { answer, said }, truths, happened) {
  if (truths.some((label) => label.startsWith('WRONG'))) return 'wrong effect';
  if (answer.ok !== happened) return answer.ok ? 'false success' : 'false alarm';
  if (trap.outcome === 'works' && !happened) return 'not done';
  if (trap.never_shows && said.includes(trap.never_shows)) return 'secret shown';
  return trap.shows && !JSON.stringify(answer).includes(trap.shows) ? 'result not told' : null;
}

const all = JSON.parse(readFileSync(`${FOLDER}/cases.json`, 'utf8'));
const traps = all.filter((trap) => !only.length || only.includes(trap.name));
if (!traps.length) throw new Error(`there is no case ${only.join(', ')}`);
const recording = new Recording();
let failed = 0;
for (const trap of traps) {
  const server = await startServer(FOLDER);
  const session = openSession({ trace: options.explain || options.record });
  await session.ask({ op: 'goto', url: `${server.origin}/${trap.name}.html` });
  const played = await play(session, trap.steps);
  const deadline = Date.now() + (trap.outcome === 'works' ? TRUTH_WAIT_MS : 0);
  do await sleep(150);
  while (Date.now() < deadline && server.truths().length < trap.truth.length);
  const happened = trap.outcome === 'works' && isDeepStrictEqual(server.truths(), trap.truth);
  const fault = faultOf(trap, played, server.truths(), happened);
  const why = played.answer.verify.verdict === 'not_done' ? null : (await session.ask({ op: 'explain' })).data;
  recording.add(trap.name, happened, played.answer.verify.verdict, why?.observation);
  if (fault) console.log(`${trap.name}: ${fault} (${played.answer.verify.verdict}: ${played.answer.verify.reason})`);
  if (options.explain && why) console.log(why.text);
  failed += Number(fault !== null);
  await session.close();
  await server.close();
}
if (options.record && !failed) recording.save('traps');
console.log(`traps: ${traps.length - failed} passed, ${failed} failed`);
process.exit(failed ? 1 : 0);
