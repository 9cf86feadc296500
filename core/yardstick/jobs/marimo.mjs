import { click, fill, goto, press, read, select } from '../rig/job-kit.mjs';

const LAST_CELL = { role: 'textbox', name: 'code', nth: 2 };

export default {
  steps: ({ origin, token }) => [
    goto(origin),
    fill('textbox "Clerk"', `clerk-${token}`),
    click('switch "Notify me"'),
    select('Warehouse', 'Lyon'),
    fill(LAST_CELL, `print('first', 6 * 7)`),
    press('Control+Enter'),
    fill(LAST_CELL, `keep('${token}', 'ran')`),
    press('Control+Enter'),
  ],
  others: { Lyon: 'Porto' },
  refused: { "keep('TOKEN', 'ran')": '1 / 0' },
  faults: ['http-500', 'reset'],
  landed: ({ data, token }) => read(data, 'saved.txt').includes(`${token} ran`),
};
