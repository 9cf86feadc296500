import { check, click, fill, given, goto, read, select } from '../rig/job-kit.mjs';

export default {
  steps: ({ origin, token }) => [
    goto(origin),
    fill('textbox "Clerk"', `clerk-${token}`),
    select('combobox "Warehouse"', 'Lyon'),
    check('Notify me'),
    fill('textbox "Customer"', token),
    select('combobox "Product"', 'Coffee'),
    fill('spinbutton "Amount"', '3'),
    fill('slider "Discount"', '10'),
    click('Place order'),
  ],
  others: { Lyon: 'Porto', Coffee: 'Cocoa', 3: '12' },
  refused: { 10: '40' },
  faults: ['socket-mute'],
  landed: (it) => read(it.data, 'saved.txt').includes(`\n${it.token} order ${given(it, 'Coffee')}`),
};
