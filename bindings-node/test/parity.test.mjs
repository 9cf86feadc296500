import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { Session } from 'surehand';

import { browserArgs, EXEC, ROOT } from './support.mjs';

const { steps } = JSON.parse(readFileSync(join(ROOT, 'core/tests/scenario.json'), 'utf8'));
const ARGUMENTS = ['url', 'target', 'text', 'fields', 'script', 'tab'];
const USERS_DATA = ['value', 'attributes'];

const camelCase = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());

/** In camel case, without times, and without the empty fields that the wire leaves out. */
function essence(value, rename) {
  if (Array.isArray(value)) return value.map((item) => essence(item, rename));
  if (typeof value !== 'object') return value;
  const kept = Object.entries(value).filter(([key, item]) => item && item.length !== 0 && rename(key) !== 'elapsedMs');
  return Object.fromEntries(
    kept.map(([key, it]) => [rename(key), USERS_DATA.includes(key) ? it : essence(it, rename)]),
  );
}

function answer(session, { op, expect, ...fields }) {
  const options = { ...essence(fields, camelCase), maxChars: fields.max_chars, expectText: expect?.text };
  const given = Object.entries(options).filter(([key, value]) => value !== undefined && !ARGUMENTS.includes(key));
  const required = ARGUMENTS.filter((name) => name in options).map((name) => options[name]);
  return session[camelCase(op)](...required, Object.fromEntries(given)).catch((error) => error.outcome ?? error);
}

test('the typed methods answer the shared scenario as exec does', async (context) => {
  const input = steps.map(({ request }) => JSON.stringify(request)).join('\n');
  const answersOfExec = execFileSync(process.execPath, EXEC, { input, encoding: 'utf8' }).trim().split('\n');
  const session = new Session({ browserArgs });
  context.after(() => session.close());

  for (const [index, { request, verdict }] of steps.entries()) {
    const outcome = await answer(session, request);
    assert.deepEqual(essence(outcome, String), essence(JSON.parse(answersOfExec[index]), camelCase));
    assert.equal(outcome.verify.verdict, verdict);
  }
});
