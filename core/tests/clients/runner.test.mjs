// `watched`, under Playwright's own test runner.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';

import { site } from './support.mjs';

const button = (name, script) => `<button onclick="this.after('${name} done'); ${script}">${name}</button>`;

test('one line of config fails the tests that lost a write or threw', async (context) => {
  const { origin } = await site(context, {
    '/': [
      button('Save', "fetch('/api/save', { method: 'POST' })"),
      button('Send', "fetch('/api/send?status=500', { method: 'POST' })"),
      button('Break', 'missing()'),
    ].join('<p>'),
  });
  const output = mkdtempSync(join(tmpdir(), 'runner-'));
  context.after(() => rmSync(output, { recursive: true, force: true }));
  const words = [
    createRequire(import.meta.url).resolve('@playwright/test/cli'),
    'test',
    '--reporter=json',
    `--output=${output}`,
  ];
  const options = { cwd: join(import.meta.dirname, 'runner'), env: { ...process.env, SITE: origin } };
  const printed = await new Promise((resolve) => execFile(process.execPath, words, options, (_, out) => resolve(out)));

  const { specs } = JSON.parse(printed).suites[0];
  const failures = specs.filter(({ ok }) => !ok).map(({ title, tests }) => [title, tests[0].results[0].error.message]);
  assert.equal(specs.length, 6);
  assert.deepEqual(
    failures.map(([title]) => title),
    ['lost write', 'script error', 'one refusal too many'],
    `${failures}`,
  );
  assert.match(failures[0][1], /click button "Send": failed: POST \/api\/send.* got HTTP 500/);
  assert.match(failures[1][1], /ReferenceError: missing is not defined/);
});
