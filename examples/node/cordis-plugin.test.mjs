import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Context as HarnessContext } from '@deepseek-ai/cordis';
import SystemPrompt from '@deepseek-ai/dsh-system-prompt';
import ToolRuntime from '@deepseek-ai/dsh-tools';
import { Context } from 'cordis';

import * as plugin from './cordis-plugin.mjs';

const browserArgs = ['--disable-gpu', '--host-resolver-rules=MAP * ~NOTFOUND'];
const url = `data:text/html,<button onclick="this.after('Saved')">Save</button><button>Dead</button>`;

test("its tools run in the harness's own registry", async () => {
  const context = new HarnessContext();
  await context.plugin(SystemPrompt);
  await context.plugin(ToolRuntime);
  const fiber = await context.plugin(plugin, { browserArgs });
  const { signal } = new AbortController();
  const call = (name, input) => context.tools.execute({ callId: name, name, arguments: input, signal });

  await call('browser_goto', { url });
  const [saved, dead] = [
    await call('browser_click', { target: 'Save' }),
    await call('browser_click', { target: 'Dead' }),
  ];
  await fiber.dispose();
  assert.deepEqual([saved.isError, dead.isError], [false, true]);
  assert.match(saved.content[0].text, /^changed: [^]*Saved/);
  assert.match(dead.content[0].text, /no_effect: /);
  assert.deepEqual(context.tools.schemas(), []);
});

test('on plain Cordis it waits for the registry, and takes its tools and its browser with it', async () => {
  const [context, tools] = [new Context(), new Map()];
  const fork = context.plugin(plugin, { browserArgs });
  context.set('tools', { register: (tool) => tools.set(tool.name, tool) && (() => tools.delete(tool.name)) });
  await context.start();

  const goto = tools.get('browser_goto');
  assert.match(await goto.execute({ url }, {}), /^verified: /);
  assert.ok(!tools.has('browser_eval'));
  fork.dispose();
  await context.stop();
  assert.equal(tools.size, 0);
  await assert.rejects(goto.execute({ url }, {}), { code: 'closed' });
});
