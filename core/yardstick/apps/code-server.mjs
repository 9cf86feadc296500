// code-server: VS Code, whose files are read and written over a WebSocket.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const SETTINGS = {
  'files.autoSave': 'off',
  'files.hotExit': 'off',
  'workbench.startupEditor': 'none',
  'telemetry.telemetryLevel': 'off',
  'extensions.autoCheckUpdates': false,
  'extensions.ignoreRecommendations': true,
  'chat.disableAIFeatures': true,
  'remote.autoForwardPorts': false,
};
const NAME = 'Type file name';
const exists = (token, { data }) => existsSync(join(data, 'work', token));

async function open({ step, ask, origin }) {
  await step({ op: 'goto', url: origin, timeout_ms: 60_000 });
  await ask({ op: 'wait_for', visible: 'treeitem "notes.txt"', timeout_ms: 60_000 });
  // Not scored: the workbench may have opened the file again by itself.
  await ask({ op: 'click', target: 'treeitem "notes.txt"', timeout_ms: 30_000 });
  await ask({ op: 'wait_for', text: 'Plain Text', quiet: true, timeout_ms: 20_000 });
}
async function newFile(it, name) {
  await open(it);
  await it.step({ op: 'click', target: 'New File...' });
  return { op: 'fill', target: NAME, text: name, submit: true };
}
async function save(it) {
  await open(it);
  await it.step({ op: 'fill', target: 'css=.editor-instance .native-edit-context', text: it.token });
  return { op: 'press', keys: 'Control+s' };
}
async function newFolder(it) {
  await open(it);
  await it.step({ op: 'click', target: 'New Folder...' });
  await it.step({ op: 'type_text', text: it.token });
  return { op: 'press', keys: 'Enter' };
}

export default {
  faults: ['socket-mute', 'socket-closed'],
  install: ({ conda, installed }) => conda(installed, 'code-server=4.114.0'),
  start({ serve, installed, data, port }) {
    for (const folder of ['work', 'user/User']) mkdirSync(join(data, folder), { recursive: true });
    writeFileSync(join(data, 'user/User/settings.json'), JSON.stringify(SETTINGS));
    writeFileSync(join(data, 'work/notes.txt'), 'Buy tea\nCall Ada\n');
    const off = ['telemetry', 'update-check', 'workspace-trust', 'proxy'].map((what) => `--disable-${what}`);
    const env = { HOME: data, PATH: `${join(installed, 'env/bin')}:${process.env.PATH}`, EXTENSIONS_GALLERY: '{}' };
    return serve(
      port,
      join(installed, 'env/bin/code-server'),
      [`--bind-addr=127.0.0.1:${port}`, '--auth=none', '--user-data-dir=user', ...off, 'work'],
      { cwd: data, env },
    );
  },
  writes: [
    {
      name: 'save',
      prepare: save,
      landed: (token, { data }) => readFileSync(join(data, 'work/notes.txt'), 'utf8').includes(token),
    },
    { name: 'new-file', prepare: (it) => newFile(it, it.token), landed: exists },
    { name: 'new-folder', prepare: newFolder, landed: exists },
    {
      name: 'taken-name',
      refused: true,
      prepare: (it) => newFile(it, 'notes.txt'),
      landed: (_, { data }) => !readFileSync(join(data, 'work/notes.txt'), 'utf8'),
    },
  ],
};
