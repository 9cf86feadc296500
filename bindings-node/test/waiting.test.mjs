import assert from 'node:assert/strict';
import { getEventListeners } from 'node:events';
import { stat } from 'node:fs/promises';
import { test } from 'node:test';

import { CancelledError, Session } from 'surehand';

import { BLOCKS, browserArgs, nextEvent, onPage } from './support.mjs';

test("waiting calls hold up neither the event loop nor libuv's threads", async (context) => {
  const session = await onPage(context);
  const began = nextEvent(session, 'console');
  const first = session.eval(`window.blocked = ${BLOCKS}`);
  await began;
  const more = Array.from({ length: 16 }, () => session.eval('blocked'));
  await stat(import.meta.filename);
  await session.eval('release(7)');
  for (const { data } of await Promise.all([first, ...more])) assert.equal(data.value, 7);
});

test('an abort cancels the call, which says that input had been sent', async (context) => {
  const session = await onPage(context, { strict: false });
  const controller = new AbortController();
  session.once('console', () => controller.abort('enough'));

  const options = { expectText: 'Never', timeoutMs: 600_000, signal: controller.signal };
  const error = await session.click('Start', options).catch((error) => error);

  assert.ok(error instanceof CancelledError);
  assert.deepEqual([error.name, error.cause, error.verify.verdict], ['AbortError', 'enough', 'unsettled']);
  assert.deepEqual(getEventListeners(controller.signal, 'abort'), []);
  assert.ok((await session.click('Save')).ok);
});

test('with a signal that has aborted, nothing is done', async (context) => {
  const session = await onPage(context);
  const signal = AbortSignal.abort();
  await assert.rejects(session.click('Save', { signal }), (error) => error.verify.verdict === 'not_done');
  await assert.rejects(session.call('click', { target: 'Save' }, { signal }), CancelledError);
  await assert.rejects(Session.launch({ browserArgs, signal }), CancelledError);
  await session.assertThat({ gone: 'text=Saved' });
});

test('handlers hear every event before close resolves, and an async one can call', async (context) => {
  const session = await onPage(context);
  const heard = [];
  const unwanted = () => heard.push('unwanted');
  session
    .on('console', ({ text }) => heard.push(text))
    .on('console', unwanted)
    .off('console', unwanted);
  const opened = new Promise((resolve) => session.once('tabOpened', async () => resolve(await session.tabs())));

  await session.newTab();
  assert.equal((await opened).data.tabs.length, 2);
  await session.eval("console.log('a'), console.log('b')");
  await session.close();
  assert.deepEqual(heard, ['a', 'b']);
});

test('a handler has heard the events of a call when that resolves, however many they are', async (context) => {
  const session = await onPage(context);
  let heard = 0;
  const count = () => heard++;
  await session.on('console', count).eval('for (let line = 0; line < 2000; line++) console.log(line)');
  await session.off('console', count).goto(new URL('data:text/html,<script>console.log(1)</script>'));
  assert.equal(heard, 2000);
});
