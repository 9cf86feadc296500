// The providers' computer and browser tools. The Python tests try each of their actions.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { test } from 'node:test';

import { CancelledError, DeniedError, InvalidRequestError, Session } from 'surehand';

import { openaiResponse, scriptedModel, serve } from './scripted-model.mjs';
import { browserArgs, nextEvent, node, ROOT } from './support.mjs';

const { OpenAI } = createRequire(join(ROOT, 'examples/node/package.json'))('openai');
const [SAVE, DEAD, UPDATE, DELETE] = [50, 150, 250, 350].map((x) => ({ x, y: 20 }));

const click = (at) => ({ type: 'click', button: 'left', ...at });
const computerCall = (...actions) => ({
  type: 'computer_call',
  id: 'cu',
  call_id: 'call',
  status: 'completed',
  actions,
});
const toolUse = (name, input) => ({ type: 'tool_use', id: name, toolset_name: 'browser', name, input });
const verdicts = (turn) => turn.verdicts.map(({ verdict }) => verdict);

async function site(context) {
  const writes = [];
  const url = await serve(context, (request, response) => {
    if (request.method !== 'GET') writes.push(request.url);
    response.writeHead(request.url === '/refused' ? 422 : 200, { 'content-type': 'text/html' });
    response.end(request.method === 'GET' ? readFileSync(join(ROOT, 'core/tests/computer.html')) : '');
  });
  return { url, writes };
}

async function atDesk(context, options) {
  const session = await Session.launch({ browserArgs, ...options });
  context.after(() => session.close());
  const { url, writes } = await site(context);
  await session.goto(url);
  return { session, writes };
}

test("the example runs on Anthropic's own client, and a dead button stops its turn", async (context) => {
  const { url } = await site(context);
  const clickOn = (at) => toolUse('left_click', { target: { type: 'coordinate', ...at } });
  const turns = [[toolUse('navigate', { url })], [clickOn(DEAD), clickOn(SAVE)], [{ type: 'text', text: 'Dead.' }]];
  const { env, requests } = await scriptedModel(context, ({ length }) => ({ content: turns[length - 1] }));
  assert.equal((await node(['browser-toolset.mjs', 'any-model', 'Save it'], env)).trim(), 'Dead.');

  const { tools, messages } = requests.at(-1);
  assert.equal(tools[0].type, 'browser_toolset_20260801');
  const [[loaded], [dead, skipped]] = [messages[2].content, messages[4].content];
  assert.deepEqual(
    loaded.content.map(({ type }) => type),
    ['text', 'image', 'browser_state'],
  );
  assert.deepEqual([loaded.is_error, dead.is_error, skipped.is_error], [false, true, true]);
  assert.match(dead.content[0].text, /^no_effect: /);
  assert.match(skipped.content[0].text, /^not_done: /);
});

test("a refused write reaches the model through OpenAI's own client", async (context) => {
  const { session } = await atDesk(context);
  const { url, requests } = await scriptedModel(context, () =>
    openaiResponse(computerCall(click(SAVE), click(UPDATE))),
  );
  const [client, computer] = [new OpenAI({ baseURL: url, apiKey: 'none' }), session.computer('openai_computer')];
  const { output } = await client.responses.create({ model: 'any', input: 'Update it', tools: await computer.tools() });
  const turn = await computer.answer(output);
  await client.responses.create({ model: 'any', input: turn.replies });

  assert.deepEqual([turn.ok, verdicts(turn)], [false, ['changed', 'failed']]);
  assert.equal(turn.verdicts[1].failedRequests[0].status, 422);
  const [picture, message] = requests[1].input;
  assert.match(picture.output.image_url, /^data:image\/png;base64,/);
  assert.match(message.content[0].text, /^Result: error$[^]*^failed: .*422/m);
});

test('a risky click is denied, and no write leaves in read-only mode', async (context) => {
  const { session, writes } = await atDesk(context, { readOnly: true });
  const computer = session.onApproval(() => false).computer('openai_computer');
  const risky = await computer.answer([computerCall(click(DELETE))]);
  assert.deepEqual([verdicts(risky), risky.verdicts[0].risk.kind], [['not_done'], 'delete']);
  assert.match(risky.replies[1].content[0].text, /denied/);
  const write = await computer.answer([computerCall(click(UPDATE))]);
  assert.deepEqual([verdicts(write), write.verdicts[0].failedRequests[0].blocked, writes], [['failed'], true, []]);
});

test('only the host acknowledges a safety check', async (context) => {
  const computer = (await atDesk(context)).session.computer('openai_computer');
  const output = [{ ...computerCall(click(SAVE)), pending_safety_checks: [{ id: 'one' }] }];
  await assert.rejects(computer.answer(output), DeniedError);
  const turn = await computer.answer(output, { acknowledged: ['one'] });
  assert.deepEqual([verdicts(turn), turn.replies[0].acknowledged_safety_checks], [['changed'], [{ id: 'one' }]]);
});

test("the host's mistakes and an abort are thrown, and the model's mistakes are not", async (context) => {
  const { session } = await atDesk(context);
  assert.throws(() => session.computer('other'), InvalidRequestError);
  const browser = session.computer('anthropic_browser');
  await assert.rejects(browser.answer('text'), TypeError);
  await assert.rejects(browser.answer([], { acknowledge: true }), TypeError);
  assert.deepEqual(verdicts(await browser.answer([toolUse('key', { text: 'half\ud800' })])), ['not_done']);

  await session.eval("addEventListener('keydown', () => console.log('down'))");
  const [stop, down] = [new AbortController(), nextEvent(session, 'console')];
  const holding = browser.answer([toolUse('hold_key', { text: 'a', duration: 30 })], { signal: stop.signal });
  await down;
  stop.abort();
  await assert.rejects(holding, (error) => error instanceof CancelledError && error.verify.verdict === 'unsettled');
});
