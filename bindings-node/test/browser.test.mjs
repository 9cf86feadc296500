import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Browser } from 'surehand';

import { browserArgs, PAGE } from './support.mjs';

test('sessions share a process, and nothing else', async (context) => {
  const browser = await Browser.launch({ browserArgs });
  const [free, guarded] = [browser.session(), browser.session({ readOnly: true })];
  context.after(() => Promise.all([free.close(), guarded.close(), browser.close()]));
  await Promise.all([free.goto(PAGE), guarded.goto(PAGE)]);
  await assert.rejects(guarded.fill('Name', 'Ada'), { code: 'read_only' });
  await guarded.close();
  await free.fill('Name', 'Ada');
  await browser.close();
  await assert.rejects(free.snapshot(), { code: 'crashed' });
});
