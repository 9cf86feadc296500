import assert from 'node:assert/strict';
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
