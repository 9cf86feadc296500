// A seeded random walk over the real apps. It needs no labels, since these hold for any action:
// - one that sent something is never `no_effect` or `not_done`;
// - the snapshot before it and its `changes` give the snapshot after it, unless the answer says that it left lines out;
// - it is answered by its deadline, and with no internal error.
// Usage: node walk.mjs [--seed N] [--steps N] [APP...]
import { parseArgs } from 'node:util';
import { appNames, loadApp, newToken, withApp } from './rig/running-app.mjs';
import { withSession } from './rig/session.mjs';

const DEADLINE_MS = 6000;
/** What an answer may take beyond its deadline, with a wait for an earlier edit's save. */
const OVERTIME_MS = 11_000;
const STEPS_ON_A_PAGE = 8;
const CONTROL =
  /\b(button|link|tab|checkbox|switch|radio|menuitem|treeitem|clickable|textbox) "(?:[^"\\]|\\.)*" \[(e\d+)\]/g;
const NOTATION = /\[e\d+\]|\bscrollable\b( "[^"]*")?|\b(row|alert|status|heading): |more on hover(?=[,)])/g;
/** These would end the walk, or leave for a host that is not there. */
const AVOIDED = /log ?out|sign ?out|shut ?down|documentation|help/i;
const { values: options, positionals: only } = parseArgs({
  allowPositionals: true,
  options: { seed: { type: 'string', default: '1' }, steps: { type: 'string', default: '16' } },
});

let [passed, failed, compared] = [0, 0, 0];

/** A linear congruential generator, which gives a whole number below `limit`. */
function randomFrom(seed) {
  return (limit) => ((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) * limit * 2 ** -32) >>> 0;
}

/** How often each word stands in some lines, without what is only notation or follows the pointer. */
function wordsOf(lines) {
  const counts = new Map();
  const text = lines.join('\n').replace(NOTATION, ' ');
  for (const word of text.match(/[\p{L}\p{N}]+/gu) ?? []) counts.set(word, (counts.get(word) ?? 0) + 1);
  return counts;
}

/** The words that came with no line to tell of them, and those that went with none. A `~` line stands for the old one. */
function untold(before, after, changes) {
  const [then, now] = [before, after].map((text) => wordsOf(text.split('\n')));
  const told = (signs) => wordsOf(changes.filter((line) => signs.includes(line[0])));
  const beyond = (more, fewer, listed) =>
    [...more].filter(([word, count]) => count > (fewer.get(word) ?? 0) + (listed.get(word) ?? 0)).map(([word]) => word);
  const isReplaced = changes.some((line) => '~?'.includes(line[0]));
  return [...beyond(now, then, told('+~?')), ...(isReplaced ? [] : beyond(then, now, told('-')))];
}

function choose(snapshot, random) {
  const controls = [...snapshot.matchAll(CONTROL)].filter(([written]) => !AVOIDED.test(written));
  if (!controls.length) return null;
  const [written, role, target] = controls[random(controls.length)];
  const typing = { op: 'fill', text: `word${random(100)}`, submit: random(2) === 0 };
  const action = role === 'textbox' ? typing : { op: random(6) ? 'click' : 'hover' };
  return { written, request: { ...action, target, dialog: 'dismiss', timeout_ms: DEADLINE_MS } };
}

/** `stretch.hasTimers` tells whether an earlier step has said that it left timers in this page. */
async function step({ session: { ask }, proxy }, random, stretch) {
  const look = async () => (await ask({ op: 'snapshot', max_chars: 0 })).data?.text ?? '';
  await ask({ op: 'wait_for', quiet: true, timeout_ms: DEADLINE_MS });
  const before = await look();
  const { written, request } = choose(before, random) ?? {};
  if (!request) return [];
  const writesBefore = proxy.writes().length;
  const { verify, error } = await ask(request);
  const writes = proxy.writes().slice(writesBefore);
  const after = await look();

  const faults = [];
  const { verdict, changes = [], requests = [], streams = [] } = verify;
  // A poll is not the action's, and has been seen before it.
  const news = writes.filter((write) => !proxy.writes().slice(0, writesBefore).includes(write));
  const sent = [...news, ...requests.filter(({ method }) => method !== 'GET'), ...streams.filter((one) => one.sent)];
  if (sent.length && ['no_effect', 'not_done'].includes(verdict)) faults.push(`it sent ${JSON.stringify(sent)}`);
  if (error?.code === 'internal') faults.push('it ended in an internal error');
  if (verify.elapsed_ms > DEADLINE_MS + OVERTIME_MS) faults.push(`it took ${verify.elapsed_ms} ms`);
  // What is still running may change the page between the answer and the snapshot.
  const isFinal = !['not_done', 'unsettled'].includes(verdict) && !verify.pending && !verify.navigated_from;
  const isCut = changes.some((line) => /^. … \d+ more lines$|…$/.test(line));
  // Such a timer may fire between a snapshot and the action, where no answer can tell of it.
  const isCompared = isFinal && !isCut && !request.submit && !stretch.hasTimers;
  if (verify.navigated_from) stretch.hasTimers = false;
  stretch.hasTimers ||= verify.pending?.some((work) => work.includes('timer'));
  const missing = isCompared ? untold(before, after, changes) : [];
  compared += Number(isCompared);
  if (missing.length) faults.push(`its changes lack ${missing.slice(0, 12).join(' ')}: ${JSON.stringify(changes)}`);
  return faults.map((fault) => `${request.op} ${written} was ${verdict}, and ${fault}`);
}

/** Each stretch starts where one of the app's writes would be made. */
async function walk(rig) {
  const { name, app, running, session } = rig;
  const random = randomFrom(Number(options.seed));
  const stretch = { hasTimers: false };
  for (let taken = 0; taken < Number(options.steps); taken++) {
    if (taken % STEPS_ON_A_PAGE === 0) {
      const context = { ...running, step: session.ask, ask: session.ask, token: newToken() };
      stretch.hasTimers = false;
      await session.leave();
      await app.signIn?.(context);
      await app.writes[random(app.writes.length)].prepare(context);
    }
    const faults = await step(rig, random, stretch);
    for (const fault of faults) console.log(`${name}, step ${taken + 1}: ${fault}`);
    if (faults.length) failed++;
    else passed++;
  }
}

for (const name of appNames(only)) {
  await withApp(name, await loadApp(name), (rig) =>
    withSession('surehand', {}, (session) => walk({ ...rig, session })),
  );
}
console.log(`${compared} answers were compared with the snapshots around them`);
console.log(`walk: ${passed} passed, ${failed} failed`);
process.exit(failed || !compared ? 1 : 0);
