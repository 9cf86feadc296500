// marimo: a notebook. Commands are POSTs that answer at once; results come over a WebSocket.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const NOTEBOOK = `import marimo

app = marimo.App()

@app.cell
def _():
    import marimo as mo

    def keep(*words):
        with open('saved.txt', 'a') as file:
            print(*words, file=file)
    return keep, mo

@app.cell
def _(keep, mo):
    clerk = mo.ui.text(label='Clerk')
    notify = mo.ui.switch(label='Notify me', on_change=lambda on: keep(clerk.value, 'notify', on))
    house = mo.ui.dropdown(['Leeds', 'Lyon', 'Porto'], label='Warehouse', on_change=lambda where: keep(clerk.value, 'warehouse', where))
    mo.hstack([clerk, notify, house])
    return

@app.cell
def _(keep):
    note = 'draft'
    keep(note, 'ran')
    return

if __name__ == '__main__':
    app.run()
`;
const CONFIG = '[runtime]\nauto_instantiate = true\n[completion]\ncopilot = false\n';
const kept =
  (what) =>
  (token, { data }) =>
    existsSync(join(data, 'saved.txt')) && readFileSync(join(data, 'saved.txt'), 'utf8').includes(`${token} ${what}`);
const LAST_CELL = { role: 'textbox', name: 'code', nth: 2 };

async function open({ step, ask, origin }) {
  await step({ op: 'goto', url: origin, timeout_ms: 40_000 });
  for (const visible of ['textbox "Clerk"', LAST_CELL]) await ask({ op: 'wait_for', visible, timeout_ms: 40_000 });
}
async function cell(it, first) {
  await open(it);
  await it.step({ op: 'fill', target: LAST_CELL, text: `${first}; keep('${it.token}', 'ran')` });
  return { op: 'press', keys: 'Control+Enter' };
}
async function toggle(it) {
  await open(it);
  await it.step({ op: 'fill', target: 'textbox "Clerk"', text: it.token });
  return { op: 'click', target: 'switch "Notify me"' };
}

export default {
  faults: ['http-500', 'reset'],
  install: ({ pip, installed }) => pip(installed, 'marimo==0.26.1'),
  start({ serve, installed, data, port }) {
    writeFileSync(join(data, 'desk.py'), NOTEBOOK);
    writeFileSync(join(data, '.marimo.toml'), CONFIG);
    const flags = ['--host=127.0.0.1', `--port=${port}`, '--headless', '--no-token', '--skip-update-check'];
    return serve(port, join(installed, 'venv/bin/marimo'), ['edit', 'desk.py', ...flags], {
      cwd: data,
      env: { HOME: data },
    });
  },
  writes: [
    { name: 'switch', prepare: toggle, landed: kept('notify') },
    { name: 'run-cell', prepare: (it) => cell(it, 'pass'), landed: kept('ran') },
    { name: 'error', refused: true, prepare: (it) => cell(it, '1 / 0'), landed: kept('ran') },
    {
      name: 'slow-error',
      refused: true,
      prepare: (it) => cell(it, "__import__('time').sleep(3); 1 / 0"),
      landed: kept('ran'),
    },
  ],
};
