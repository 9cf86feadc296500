import { click, fill, goto, read, select } from '../rig/job-kit.mjs';

const FLOWS = [
  { id: 'main', type: 'tab', label: 'Main' },
  { id: 'spare', z: 'main', type: 'debug', name: 'Spare', active: true, complete: 'false', x: 400, y: 220, wires: [] },
  {
    id: 'wait',
    z: 'main',
    type: 'delay',
    name: 'Pause',
    pauseType: 'delay',
    timeout: '5',
    timeoutUnits: 'seconds',
    rate: '1',
    nbRateUnits: '1',
    rateUnits: 'second',
    randomFirst: '1',
    randomLast: '5',
    randomUnits: 'seconds',
    outputs: 1,
    x: 200,
    y: 120,
    wires: [['spare']],
  },
];

export default {
  setUp: ({ port }) =>
    fetch(`http://127.0.0.1:${port}/flows`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(FLOWS),
    }),
  steps: ({ origin, token }) => [
    goto(origin),
    click('clickable "Spare"', { count: 2 }),
    fill('textbox "Name"', `Log ${token}`),
    click('button "Done"'),
    click('clickable "Pause"', { count: 2 }),
    fill('css=#node-input-timeout', '25'),
    select('css=#node-input-timeoutUnits', 'Minutes'),
    click('button "Done"'),
    click('link "Deploy"'),
  ],
  others: { 25: '40', Minutes: 'Hours' },
  refused: { 25: '' },
  faults: ['http-500', 'reset'],
  landed: ({ data, token }) => read(data, 'flows.json').includes(`Log ${token}`),
};
