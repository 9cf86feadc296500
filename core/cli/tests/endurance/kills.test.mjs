// A process that does nothing but write is killed, at a moment that differs each time. All that it stored must open.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, watch } from 'node:fs';
import test from 'node:test';

import { COMMAND, serve, User } from './support.mjs';

const KILLS = 40;
const FILLING = 'word '.repeat(500);

/** Kills a process at the nth change in the user's home, which is in the midst of some write. */
function killAtChange(user, child, nth) {
  let changes = 0;
  const watcher = watch(user.home, { recursive: true }, () => ++changes === nth && child.kill('SIGKILL'));
  watcher.on('error', () => {});
  child.once('exit', () => watcher.close());
}

/** What to write for the nth time, and how to read it. */
const STORES = {
  notes: [(nth) => ({ op: 'remember', workspace: true, text: `note${nth}x` }), { op: 'recall', limit: 1000 }],
  lessons: [(nth) => ({ op: 'learn', workspace: true, text: `note${nth}x` }), { op: 'recall', query: 'LAST' }],
  lore: [(nth) => ({ op: 'lore_save', name: 'one', text: `${FILLING} note${nth}x` }), { op: 'lore_get', name: 'one' }],
  procedures: [
    (nth) => ({ op: 'procedure_save', name: 'one', yaml: `version: 1\nsteps: [{ op: find, text: note${nth}x }]` }),
    { op: 'procedure_get', name: 'one' },
  ],
};

for (const [name, [write, read]] of Object.entries(STORES)) {
  test(name, (context) => survive(new User(context), write, read));
}

test('tables', async (context) => {
  const [user, site] = [new User(context), await serve(context, '<p>Tea')];
  const session = user.exec();
  await session.must({ op: 'research_define', table: 'teas', columns: ['tea', 'price'], key: 'tea' });
  await session.must({ op: 'research_capture', table: 'teas', url: site });
  await session.close();
  const write = (nth) => ({
    op: 'research_upsert',
    table: 'teas',
    row: { tea: 'Tea', price: `note${nth}x` },
  });
  await survive(user, write, { op: 'research_get', table: 'teas' });
});

/** The last write that was answered must be there, or the one that was cut short. */
async function survive(user, write, read) {
  let nth = 0;
  for (let kill = 1; kill <= KILLS; kill++) {
    const writer = user.exec();
    await writer.must(write(++nth));
    killAtChange(user, writer.child, kill);
    for (let answer; (answer = await writer.ask(write(nth + 1))); nth++) assert.equal(answer.error, undefined);
    const reader = user.exec();
    const { data } = await reader.must({ ...read, ...(read.query && { query: `note${nth}x` }) });
    assert.ok(!data.problem && !data.problems, JSON.stringify(data));
    assert.match(JSON.stringify(data), new RegExp(`note(${nth}|${++nth})x`));
    await reader.close();
  }
}

test('the vault and the audit log', async (context) => {
  const user = new User(context);
  const run = (...words) => execFileSync(COMMAND, words, { env: user.env, encoding: 'utf8' });
  const [kept, killed] = [[], []];
  mkdirSync(user.home);
  for (let nth = 0; nth < KILLS; nth++) {
    const child = spawn(COMMAND, ['vault', 'add', `key${nth}x`, '--origin', 'https://a.test'], { env: user.env });
    killAtChange(user, child, nth % 10);
    child.stdin.end(`value-${nth}-of-a-secret`);
    const [code, signal] = await once(child, 'exit');
    assert.ok(code === 0 || signal === 'SIGKILL');
    (signal ? killed : kept).push(`key${nth}x`);
    const listed = run('vault', 'list');
    assert.deepEqual(
      kept.filter((name) => !listed.includes(name)),
      [],
    );
    run('audit', 'verify');
  }
  context.diagnostic(`${killed.length} killed`);
  assert.ok(killed.length > 0);
});
