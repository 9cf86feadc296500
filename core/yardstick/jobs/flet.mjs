import { check, click, fill, given, goto, read } from '../job-kit.mjs';

export default {
  steps: ({ origin, token }) => [
    goto(origin),
    fill('textbox "Customer"', `first-${token}`),
    check('Notify me'),
    click('button "Place order"'),
    fill('textbox "Customer"', token),
    click('css=flt-semantics[aria-expanded]'),
    click('Lyon'),
    click('button "Place order"'),
  ],
  refused: { TOKEN: 'x' },
  faults: ['socket-mute'],
  landed: (it) => read(it.data, 'saved.txt').includes(`\n${it.token} order ${given(it, 'Lyon')}`),
};
