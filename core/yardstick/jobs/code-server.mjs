import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { click, fill, goto, press, read } from '../rig/job-kit.mjs';

export default {
  async setUp({ data, origin, ask }) {
    // The workbench would otherwise reopen the last run's files, and the click on notes.txt would do nothing.
    await ask({ op: 'goto', url: `${origin}/robots.txt` });
    const forget = 'indexedDB.databases().then((all) => all.forEach(({ name }) => indexedDB.deleteDatabase(name)))';
    await ask({ op: 'eval', script: forget });
    // The tree would otherwise grow past the window.
    const others = readdirSync(join(data, 'work')).filter((name) => name !== 'notes.txt');
    for (const name of others.slice(1)) rmSync(join(data, 'work', name), { recursive: true });
  },
  steps: ({ origin, token }) => [
    goto(origin),
    click('treeitem "notes.txt"'),
    click('New Folder...'),
    { op: 'type_text', text: `dir-${token}` },
    press('Enter'),
    click('New File...'),
    fill('Type file name', `${token}.txt`, { submit: true }),
    fill('css=.editor-instance .native-edit-context', `Note ${token}`),
    press('Control+s'),
  ],
  refused: { 'dir-TOKEN': 'notes.txt' },
  faults: ['socket-mute'],
  landed: ({ data, token }) => read(data, 'work', `dir-${token}`, `${token}.txt`).includes(`Note ${token}`),
};
