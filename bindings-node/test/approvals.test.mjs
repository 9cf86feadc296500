import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';

import { DeniedError } from 'surehand';

import { onPage } from './support.mjs';

test('only true approves', async (context) => {
  const session = await onPage(context, { approvals: 'ask', riskyWords: ['save'] });
  for (const ask of [() => false, () => 'no', async () => {}]) {
    await assert.rejects(session.onApproval(ask).click('Save'), DeniedError);
  }
  session.onApproval(
    async ({ risk }) => risk.kind === 'keyword' && !(await session.text()).data.text.includes('Saved'),
  );
  assert.equal((await session.click('Save', { expectText: 'Saved' })).verify.risk.approved, true);
});

test('always lasts', async (context) => {
  const home = mkdtempSync(join(tmpdir(), 'home-'));
  const session = await onPage(context, { approvals: 'ask', home });
  context.after(() => rmSync(home, { recursive: true }));
  const body = `<button onclick="this.after('Gone')">Delete</button>`;
  await session.mockRequests('http://shop.test/', { body, headers: { 'content-type': 'text/html' } });
  await session.goto('http://shop.test/');
  for (const ask of [() => 'always', () => false]) {
    assert.equal((await session.onApproval(ask).click('Delete')).verify.risk.approved, true);
  }
});
