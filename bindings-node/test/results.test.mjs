import assert from 'node:assert/strict';
import { test } from 'node:test';

import { NotFoundError, NotOkError, SurehandError } from 'surehand';

import { onPage } from './support.mjs';

test('an outcome is in camel case, with its lists always there, and reads well', async (context) => {
  const session = await onPage(context);
  const { ok, data, verify } = await session.click('Save', { expectText: 'Saved' });

  assert.deepEqual([ok, data, verify.failedRequests], [true, null, []]);
  assert.deepEqual(verify.expectations, [{ kind: 'text', wanted: 'Saved', met: true, alreadyTrue: false }]);
  assert.match(`${verify}`, /^verified: "Saved" shows/);
  assert.deepEqual(structuredClone(verify), verify);

  const { mimeType, bytes } = (await session.screenshot()).data;
  assert.deepEqual([mimeType, bytes.toString('latin1', 1, 4)], ['image/png', 'PNG']);
});

test("users' data keeps its keys and nulls", async (context) => {
  const session = await onPage(context);
  const value = { camelKey: null, snake_key: { elapsed_ms: [1] } };
  assert.deepEqual((await session.eval(`(${JSON.stringify(value)})`)).data, { value });
  assert.deepEqual((await session.eval('undefined')).data, { value: null });
});

test('an outcome that is not ok is thrown, unless strict is off', async (context) => {
  const session = await onPage(context);
  const error = await session.click('Dead').catch((error) => error);

  assert.ok(error instanceof NotOkError && error instanceof SurehandError);
  assert.deepEqual([error.name, error.code, error.verify.verdict], ['NotOkError', 'not_ok', 'no_effect']);
  assert.equal(JSON.parse(JSON.stringify(error)).verify.verdict, 'no_effect');
  assert.match(error.stack, /^NotOkError: no_effect: [^]*results\.test\.mjs/);
  assert.equal((await session.click('Dead', { strict: false })).ok, false);
});

test('without strict, a call that was not carried out is still thrown', async (context) => {
  const session = await onPage(context, { strict: false });
  assert.equal((await session.click('Dead')).verify.verdict, 'no_effect');

  const error = await session.switchTab('t99').catch((error) => error);
  assert.ok(error instanceof NotFoundError && error.message.includes(error.hint));
});

test('a tool call takes an object or JSON text, and tells the model what it got wrong', async (context) => {
  const session = await onPage(context);
  for (const input of [{ target: 'Save' }, '{"target":"Save"}']) {
    assert.match(`${await session.call('click', input)}`, /^changed: /);
  }
  const { ok, error } = await session.call('click', '{"target":');
  assert.deepEqual([ok, error.code], [false, 'invalid_request']);
});
