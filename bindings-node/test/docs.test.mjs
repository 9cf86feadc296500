// The examples and the docs' snippets run.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { openaiResponse, scriptedModel } from './scripted-model.mjs';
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
  const { env } = await scriptedModel(context, (requests) => ({ content: [scriptedTurn(requests.at(-1))] }));
  assert.match(await node(['agent-loop.mjs', 'any-model', 'Save it'], env), /^changed: [^]*Saved/);
});

test('the example for the Vercel AI SDK gives the model each verdict and the picture', async (context) => {
  const calls = [
    ['goto', { url: PAGE }],
    ['click', { target: 'Save' }],
    ['click', { target: 'Dead' }],
    ['screenshot', {}],
  ];
  const items = calls.map(([name, input], nth) => {
    return { type: 'function_call', id: `fc_${nth}`, call_id: `call_${nth}`, name, arguments: JSON.stringify(input) };
  });
  const content = [{ type: 'output_text', text: 'It is saved.', annotations: [] }];
  const last = { type: 'message', id: 'msg', role: 'assistant', content };
  const { env, requests } = await scriptedModel(context, ({ length }) => openaiResponse(items[length - 1] ?? last));
  assert.equal((await node(['with-vercel-ai.mjs', 'any-model', 'Save it'], env)).trim(), 'It is saved.');

  const { tools, input } = requests.at(-1);
  assert.deepEqual(tools.find(({ name }) => name === 'click').parameters.required, ['target']);
  const [, saved, dead, picture] = input.filter(({ type }) => type === 'function_call_output');
  assert.match(saved.output, /^changed: [^]*Saved/);
  assert.match(dead.output, /no_effect: /);
  assert.match(picture.output[1].image_url, /^data:image\/png;base64,/);
});
