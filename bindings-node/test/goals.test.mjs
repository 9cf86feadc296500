import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';

import { onPage } from './support.mjs';

/** A model that agrees with anything, and navigates by the script. Returns its address. */
async function serveModel(context, script) {
  const server = createServer(async (request, response) => {
    const message = { role: 'assistant', content: JSON.stringify({ plan: ['Save'], agrees: true }) };
    if ((await text(request)).includes('You are the navigator.')) {
      const [name, given] = script.shift();
      message.tool_calls = [{ id: '1', type: 'function', function: { name, arguments: JSON.stringify(given) } }];
    }
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ choices: [{ message }] }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  context.after(() => server.close());
  return `http://127.0.0.1:${server.address().port}/v1`;
}

test('a run is done only with evidence on the page', async (context) => {
  const claim = ['finish', { evidence: [{ text: 'Saved' }] }];
  const llmBaseUrl = await serveModel(context, [claim, claim, claim, ['click', { target: 'Save' }], claim]);
  const home = mkdtempSync(join(tmpdir(), 'home-'));
  const session = await onPage(context, { home, llmModel: 'scripted', llmBaseUrl });
  context.after(() => rmSync(home, { recursive: true }));

  await assert.rejects(session.run('Save the form'), /Saved/);
  const { verify, data } = await session.run('Save the form');
  assert.deepEqual([verify.verdict, data.ending], ['verified', 'done']);
  assert.equal(data.steps.map(({ op }) => op).join(), 'observe,click');
});
