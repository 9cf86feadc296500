import assert from 'node:assert/strict';
import { test } from 'node:test';

import { BrowserNotFoundError, ClosedError, InvalidRequestError, Session } from 'surehand';

import { run } from '../dist/jobs.js';
import { native } from '../dist/native.js';

const cycle = { css: 'a' };
cycle.within = cycle;

for (const [call, type, message] of [
  [(s) => s.click(7), TypeError, 'click(): `target` must be a string or an object, not number'],
  [(s) => s.click(), TypeError, '`target` must be a string or an object, not undefined'],
  [(s) => s.click(/Save/), TypeError, 'not regexp'],
  [(s) => s.click('a', 'b'), TypeError, '`options` must be an object, not string'],
  [(s) => s.click('a', { expect_text: 'b' }), TypeError, '`expect_text` is not known; write expectText'],
  [(s) => s.click('a', { target: 'b' }), TypeError, '`target` is an argument, not an option'],
  [(s) => s.click({ css: 'a', text: 'b' }), InvalidRequestError, 'in `target`'],
  [(s) => s.click({ x: NaN, y: 1 }), RangeError, '`target.x` must be finite'],
  [(s) => s.click(cycle), RangeError, 'nested too deeply'],
  [(s) => s.click('a', { timeoutMs: 1.5 }), RangeError, '`timeoutMs` must be a whole number'],
  [(s) => s.click('a', { dialog: 'yes' }), TypeError, "`dialog` must be one of 'accept', 'dismiss'"],
  [(s) => s.click('a', { signal: true }), TypeError, '`signal` must be an AbortSignal'],
  [(s) => s.fill('PIN', 4711), TypeError, '`text` must be a string, not number'],
  [(s) => s.typeText('\ud83d'), TypeError, 'typeText(): `text` must not hold half of a surrogate pair'],
  [(s) => s.fillForm([{ text: 'a' }]), TypeError, '`fields[0].target` must be'],
  [(s) => s.call('tabs', {}, { sgnal: 1 }), TypeError, '`sgnal` is not known'],
  [(s) => s.tools('gemini'), TypeError, '`format` must be one of'],
  [(s) => s.on('tab_opened', () => {}), TypeError, 'tabOpened'],
  [() => Session.launch({ browserArgs: '--flag' }), TypeError, '`browserArgs` must be an array'],
  [() => Session.launch({ browser: '/nowhere' }), BrowserNotFoundError, '/nowhere'],
]) {
  test(`a wrong argument is named and not quoted: ${message}`, async () => {
    const session = new Session();
    await assert.rejects(
      async () => call(session),
      (error) => error instanceof type && error.message.includes(message) && !error.message.includes('4711'),
    );
    assert.equal((await session.status()).data.browser, undefined);
  });
}

test('a disposed session rejects, and may be closed again', async () => {
  const session = new Session();
  await session[Symbol.asyncDispose]();
  await session.close();
  await assert.rejects(session.status(), ClosedError);
  await assert.rejects(session.call('status'), ClosedError);
});

test('a panic is an error, and the engine lives on', async () => {
  const engine = new native.Engine('{}');
  await assert.rejects(run(engine.panic()), { code: 'internal' });
  assert.equal(JSON.parse(await run(engine.request('status', '{}'))).ok, true);
});
