// The session's policy holds for a client's pages too.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { playwrightOn } from './support.mjs';

const ADMIN = `<button onclick="fetch('/api/notes', { method: 'POST' }).then(() => this.after('Saved'))">Save</button>
  <form method=post action=/api/run><button>Charge customer</button></form>`;

test('read-only mode blocks its writes, also in a context of its own', async (context) => {
  const { session, browser, origin, writes } = await playwrightOn(context, ADMIN, { readOnly: true });
  const page = await browser.newPage();
  await page.goto(origin);
  const { verify } = await session.watch(() => page.getByText('Save').click());
  assert.deepEqual([verify.verdict, verify.failedRequests[0].blocked, writes], ['failed', true, []]);
});

test('it cannot reach a domain that is not allowed', async (context) => {
  const { session, page, origin } = await playwrightOn(context, ADMIN, { allowDomains: ['127.0.0.1'] });
  const { ok } = await session.watch(() => assert.rejects(page.goto(origin.replace('127.0.0.1', 'localhost')), /ERR_/));
  assert.equal(ok, false);
});

test('a risky write waits for a person, and an everyday one does not', async (context) => {
  const { session, click, writes } = await playwrightOn(context, ADMIN, { approvals: 'ask' });
  const [asked, answers] = [[], [false, true]];
  session.onApproval(({ action }) => asked.push(action) && answers.shift());
  assert.equal((await session.watch(() => click('Save'))).ok, true);
  const charge = () => session.watch(() => click('Charge customer'));
  assert.match((await charge()).verify.reason, /was not sent/);
  assert.deepEqual(writes, ['POST /api/notes']);
  assert.equal((await charge()).verify.risk.approved, true);
  assert.deepEqual(writes, ['POST /api/notes', 'POST /api/run']);
  assert.deepEqual(asked, ['click button "Charge customer"', 'click button "Charge customer"']);
});
