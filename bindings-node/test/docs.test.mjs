// The examples and the docs' snippets run.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { test } from 'node:test';

import { node, PAGE, ROOT } from './support.mjs';

for (const page of ['README.md', 'docs/node.md']) {
  test(`the snippets of ${page} run`, async () => {
    const snippets = [...readFileSync(join(ROOT, page), 'utf8').matchAll(/^```js\r?\n([^]*?)^```/gm)];
    assert.notEqual(snippets.length, 0);
    for (const [, snippet] of snippets) await node(['--input-type=module', '-e', snippet]);
  });
}

test('the first example runs', async () => {
  assert.match(await node(['first-click.mjs']), /^verified: [^]*^no_effect: /m);
});

/** Goes to the page, reads it, clicks the ref that it was shown, and then repeats what it was told. */
function scriptedTurn({ messages, tools }) {
  assert.ok(tools.some((tool) => tool.name === 'click' && tool.input_schema.required.includes('target')));
  const results = messages.slice(1).flatMap(({ role, content }) => (role === 'user' ? content[0].content[0].text : []));
  const use = (name, input) => ({ type: 'tool_use', id: name, name, input });
  return [
    () => use('goto', { url: PAGE }),
    () => use('snapshot', {}),
    () => use('click', { target: results[1].match(/button "Save" \[(e\d+)\]/)[1] }),
    () => ({ type: 'text', text: results[2] }),
  ][results.length]();
}

test("the example loop runs on Anthropic's own client", async (context) => {
  const server = createServer(async (request, response) => {
    const content = [scriptedTurn(await json(request))];
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ content }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  context.after(() => server.close());

  const env = {
    ...process.env,
    ANTHROPIC_BASE_URL: `http://127.0.0.1:${server.address().port}`,
    ANTHROPIC_API_KEY: 'none',
  };
  assert.match(await node(['agent-loop.mjs', 'any-model', 'Save it'], env), /^changed: [^]*Saved/);
});
