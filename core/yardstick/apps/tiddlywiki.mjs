// TiddlyWiki on Node: local first. An edit is made in the page's own store, and a queue syncs it to the server later.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const INFO = { plugins: ['tiddlywiki/tiddlyweb', 'tiddlywiki/filesystem'], themes: ['tiddlywiki/vanilla'] };
const address = (port, title) => `http://127.0.0.1:${port}/recipes/default/tiddlers/${title}`;
async function stored({ port }, title) {
  const answer = await fetch(address(port, title));
  return answer.ok ? answer.json() : null;
}

/** Opens the wiki on a new tiddler that is named by the token. */
async function open({ step, ask, origin, port, token }, text = 'First words') {
  const headers = { 'x-requested-with': 'TiddlyWiki' };
  await fetch(address(port, token), { method: 'PUT', headers, body: JSON.stringify({ title: token, text }) });
  await step({ op: 'goto', url: `${origin}/#${token}:${token}`, timeout_ms: 30_000 });
  await ask({ op: 'wait_for', visible: 'button "Edit this tiddler"', quiet: true });
}
async function edit(it, field, text) {
  await open(it);
  await it.step({ op: 'click', target: 'button "Edit this tiddler"' });
  await it.step({ op: 'fill', target: field, text });
  return { op: 'click', target: 'button "Confirm changes to this tiddler"' };
}

export default {
  faults: ['http-500', 'reset'],
  install: ({ npm, installed }) => npm(installed, 'tiddlywiki@5.4.1'),
  start({ serve, installed, data, port }) {
    mkdirSync(join(data, 'tiddlers'));
    writeFileSync(join(data, 'tiddlywiki.info'), JSON.stringify(INFO));
    const flags = ['--listen', 'host=127.0.0.1', `port=${port}`];
    return serve(port, join(installed, 'node_modules/.bin/tiddlywiki'), [data, ...flags]);
  },
  // The queue holds a change back for a second or two, so these keep the usual time to land.
  writes: [
    {
      name: 'edit',
      prepare: (it) => edit(it, 'Type the text for this tiddler', `Second words ${it.token}`),
      landed: async (token, it) => (await stored(it, token)).text.includes(token),
    },
    {
      name: 'tick',
      async prepare(it) {
        await open(it, '<$checkbox tag="done"> Water the plants</$checkbox>');
        return { op: 'check', target: 'checkbox "Water the plants"' };
      },
      landed: async (token, it) => Boolean((await stored(it, token)).tags?.includes('done')),
    },
    {
      name: 'delete',
      async prepare(it) {
        await open(it);
        await it.step({ op: 'click', target: 'button "Edit this tiddler"' });
        return { op: 'click', target: 'button "Delete this tiddler"', dialog: 'accept' };
      },
      landed: async (token, it) => !(await stored(it, token)),
    },
    {
      name: 'no-title',
      refused: true,
      prepare: (it) => edit(it, 'css=input.tc-titlebar', ''),
      // A tiddler that is renamed leaves its old title.
      landed: async (token, it) => !(await stored(it, token)),
    },
  ],
};
