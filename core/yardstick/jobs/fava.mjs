import { click, fill, given, goto, read } from '../rig/job-kit.mjs';

const field = (name, nth = 0) => ({ role: 'combobox', name, nth, within: 'css=[role=dialog], dialog' });

export default {
  steps: ({ origin, token }) => [
    goto(`${origin}/books/income_statement/`),
    click('link "Journal"'),
    click('link "+"'),
    fill(field('Payee'), token),
    fill(field('Narration'), 'Lunch'),
    fill(field('Account'), 'Expenses:Food'),
    fill(field('Amount'), '4.50 EUR'),
    fill(field('Account', 1), 'Assets:Bank'),
    click('button "Save"'),
  ],
  others: { Lunch: 'Garage', 'Expenses:Food': 'Expenses:Rent', '4.50 EUR': '60 EUR' },
  refused: { '4.50 EUR': 'abc EUR' },
  faults: ['http-500', 'reset'],
  landed: (it) => read(it.data, 'books.beancount').includes(`"${it.token}" "${given(it, 'Lunch')}"`),
};
