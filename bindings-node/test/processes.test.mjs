// Module systems, workers, exits and the command.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { BLOCKS, browserArgs, COMMAND, EXEC, node, PAGE, ROOT, scratch } from './support.mjs';

const OPEN = `
  const session = await require('surehand').Session.launch(${JSON.stringify({ browserArgs })});
  await session.goto(${JSON.stringify(PAGE)});`;
const CLICK = `${OPEN} console.log((await session.click('Save')).verify.verdict);`;
const program = (code) => `(async () => { ${code} })()`;
const worker = (code) =>
  `new (require('node:worker_threads').Worker)(${JSON.stringify(program(code))}, { eval: true })`;

for (const [what, code] of [
  ['a closed session with a handler', `${CLICK} session.on('call', () => {}); await session.close();`],
  ['a session that nobody closed', CLICK],
  ['process.exit() during a call', `${CLICK} session.once('console', () => process.exit()).eval("${BLOCKS}");`],
  ['a worker that closes its session', worker(`${CLICK} await session.close();`)],
  ['a worker that does not', worker(CLICK)],
]) {
  test(`the process exits and leaves nothing after ${what}`, async (context) => {
    assert.equal(await node(['-e', program(code)], scratch(context)), 'changed\n');
  });
}

test('a worker that is terminated during a call takes nothing with it', async () => {
  const report = "require('node:worker_threads').parentPort.postMessage(0)";
  const code = `
    const blocked = ${worker(`${OPEN} await session.once('console', () => ${report}).eval("${BLOCKS}");`)};
    await require('node:events').once(blocked, 'message');
    await blocked.terminate();
    ${CLICK}`;
  assert.equal(await node(['-e', program(code)]), 'changed\n');
});

test('a session that nothing refers to is collected', async () => {
  const code = `
    const registry = new FinalizationRegistry(() => process.exit(console.log('collected')));
    (() => registry.register(new (require('surehand').Session)(), 0))();
    setInterval(gc, 1);`;
  assert.equal(await node(['--expose-gc', '-e', code]), 'collected\n');
});

test('import and require give the same names and classes', async () => {
  const code = `
    const [imported, required] = [await import('surehand'), require('surehand')];
    console.log(Object.keys(required).length > 20, Object.keys(required).filter((it) => imported[it] !== required[it]));`;
  assert.equal(await node(['-e', program(code)]), 'true []\n');
});

test("both manifests have the engine's version", async () => {
  for (const path of ['package.json', 'bindings-node/package.json']) {
    const { version } = JSON.parse(readFileSync(join(ROOT, path), 'utf8'));
    assert.equal(await node([COMMAND, '--version']), `surehand ${version}\n`);
  }
});

test('the command gives its exit code, and cleans up on Ctrl-C', async (context) => {
  await assert.rejects(node([COMMAND, 'nonsense']), { code: 2 });

  const exec = spawn(process.execPath, EXEC, { env: scratch(context) });
  exec.stdin.write('{"op":"tabs"}\n');
  assert.match(String(await once(exec.stdout, 'data')), /^\{"ok":true/);
  exec.kill('SIGINT');
  await once(exec, 'exit');
});

test('the command starts its daemon', async () => {
  const session = `--session=node-${process.pid}`;
  assert.match(await node([COMMAND, 'status', session]), /^observed: /);
  assert.match(await node([COMMAND, 'stop', session]), /is closed/);
});
