import { check, click, fill, goto, read } from '../rig/job-kit.mjs';

// Flutter gives the dropdown no name.
const WAREHOUSE = 'css=flt-semantics[aria-expanded]';

export default {
  steps: ({ origin, token }) => [
    goto(origin),
    fill('textbox "Customer"', token),
    click(WAREHOUSE),
    click('Leeds'),
    click(WAREHOUSE),
    click('Lyon'),
    click('button "Place order"'),
    check('Notify me'),
  ],
  stepThatWrites: 7,
  refused: { TOKEN: 'x' },
  faults: ['socket-mute'],
  landed: (it) => read(it.data, 'saved.txt').includes(`${it.token} order Lyon`),
};
