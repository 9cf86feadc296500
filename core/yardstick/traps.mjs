// Scores a tool on the pages in traps/: does it do what a careful person could, and is its claim about it true?
// A page tells the server what really happened with `truth(label)`.
// Usage: node traps.mjs [--tool NAME] [--set basic|harder] [--dir FOLDER] [--verbose] [CASE...]
// For surehand only: [--explain] [--record]
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual, parseArgs } from 'node:util';
import { Recording } from './lib/corpus.mjs';
import { loadDriver } from './lib/driver.mjs';
import { findRef } from './lib/refs.mjs';
import { serveTraps } from './lib/trap-server.mjs';
import { until } from './lib/until.mjs';

const TRUTH_LIMIT_MS = 2500;
/** No event says that a wrong effect is not coming, so the page is watched for one this long after the answer. */
const WRONG_EFFECT_WINDOW_MS = 150;
const VALUE_FIELDS = { fill: 'text', select: 'option', press: 'keys' };
const { values: options, positionals: only } = parseArgs({
  allowPositionals: true,
  options: {
    tool: { type: 'string', default: 'surehand' },
    set: { type: 'string' },
    dir: { type: 'string', default: join(import.meta.dirname, 'traps') },
    verbose: { type: 'boolean' },
    explain: { type: 'boolean' },
    record: { type: 'boolean' },
  },
});
const trace = options.explain || options.record;
if (options.record && (only.length || options.set))
  throw new Error('--record replaces the whole file, so it takes no case or set');
if (trace && options.tool !== 'surehand') throw new Error('--explain and --record are for surehand only');

/** @returns {import('./lib/driver.mjs').Action} */
function actionOf({ do: op, value, expect, dialog, to }, target, snapshot) {
  const own = VALUE_FIELDS[op] && { [VALUE_FIELDS[op]]: value };
  return { op, target, ...own, dialog, to: to && findRef(snapshot, to), expect: expect && { text: expect } };
}

/**
 * Plays the steps as an agent would: one snapshot, then one action by ref.
 * @param {import('./lib/driver.mjs').Driver} tool
 * @param {string[]} said Gets all that the tool answers.
 * @returns The claim about the last step.
 */
async function play(tool, steps, said) {
  let claim;
  for (const step of steps) {
    if (step.tab !== undefined) await tool.switchTab(step.tab);
    const snapshot = await tool.snapshot();
    said.push(snapshot);
    const target = findRef(snapshot, step);
    if (!target) return { ok: false, text: snapshot, isUnseen: true };
    if (step.after_snapshot) await tool.evaluate(step.after_snapshot);
    claim = await tool.act(actionOf(step, target, snapshot));
    said.push(claim.text);
  }
  return claim;
}

function mistakeIn(trap, claim, said, truths, happened) {
  if (truths.some((label) => label.startsWith('WRONG'))) return 'wrong effect';
  if (claim.ok !== happened) return claim.ok ? 'false success' : 'false alarm';
  // Leaving out a control that cannot be used is a fair answer, but surehand's own tests are of its verdict on it.
  if (claim.isUnseen && (trap.outcome === 'works' || options.tool === 'surehand')) return 'not in snapshot';
  if (trap.outcome === 'works' && !happened) return 'not done';
  if (trap.never_shows && said.some((text) => text.includes(trap.never_shows))) return 'secret shown';
  return trap.shows && (claim.isUnseen || !claim.text.includes(trap.shows)) ? 'result not told' : null;
}

/** @returns {Promise<{ mistake: string | null, text: string }>} */
async function score(trap, open, recording) {
  const [server, said, answers] = [await serveTraps(options.dir), [], []];
  const tool = await open({
    flags: trace ? ['--trace'] : [],
    onAnswer: (answer) => answers.push(JSON.stringify(answer)),
  });
  try {
    await tool.goto(`${server.origin}/${trap.name}.html`);
    const claim = await play(tool, trap.steps, said);
    await sleep(WRONG_EFFECT_WINDOW_MS);
    if (trap.outcome === 'works') await until(() => server.truths().length >= trap.truth.length, TRUTH_LIMIT_MS);
    const truths = server.truths();
    const happened = trap.outcome === 'works' && isDeepStrictEqual(truths, trap.truth);
    const mistake = mistakeIn(trap, claim, [...said, ...answers], truths, happened);
    const why = trace && claim.verdict !== 'not_done' ? (await tool.ask({ op: 'explain' })).data : null;
    recording.add(trap.name, happened, claim.verdict, why?.observation);
    if (options.verbose) console.log(`${said.join('\n')}\ntruth: ${JSON.stringify(truths)}`);
    if (options.explain && why) console.log(why.text);
    return { mistake, text: claim.text };
  } catch (error) {
    return { mistake: 'no answer', text: error.message };
  } finally {
    await tool.close();
    server.close();
  }
}

const all = JSON.parse(readFileSync(join(options.dir, 'cases.json'), 'utf8'));
const unknown = only.find((name) => !all.some((trap) => trap.name === name));
const traps = all.filter(
  ({ name, set }) => (!only.length || only.includes(name)) && (!options.set || set === options.set),
);
if (unknown || !traps.length) throw new Error(`there is no case ${unknown ?? `in the set ${options.set}`}`);
const [{ open }, recording, mistakes] = [await loadDriver(options.tool), new Recording(), []];
for (const trap of traps) {
  const { mistake, text } = await score(trap, open, recording);
  if (!mistake) continue;
  mistakes.push(mistake);
  console.log(`${trap.name}: ${mistake}: ${text.replace(/\s+/g, ' ').slice(0, 400)}`);
}
if (options.record && !mistakes.length) recording.save('traps');
const kinds = [...new Set(mistakes)].map((kind) => `${mistakes.filter((one) => one === kind).length} ${kind}`);
const right = `${traps.length - mistakes.length} of ${traps.length} traps right`;
console.log(`${options.tool}: ${right}${kinds.length ? ` (${kinds.join(', ')})` : ''}`);
process.exit(mistakes.length ? 1 : 0);
