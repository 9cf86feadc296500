import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { click, fill, goto, press, read } from '../job-kit.mjs';

export default {
  // The tree would otherwise grow past the window.
  setUp({ data }) {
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
