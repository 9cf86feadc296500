// Fava: a Svelte front end to a Beancount ledger, with a JSON API and CodeMirror.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const LEDGER = `option "title" "Books"
option "operating_currency" "EUR"
option "documents" "."

2020-01-01 open Assets:Bank EUR
2020-01-01 open Expenses:Food EUR
2020-01-01 open Expenses:Rent EUR
2020-01-01 open Income:Salary EUR

2024-01-02 * "Acme" "Salary"
  Income:Salary  -2000.00 EUR
  Assets:Bank

2024-01-03 * "Landlord" "January rent"
  Expenses:Rent  800.00 EUR
  Assets:Bank
`;
const landed = (token, { data }) => readFileSync(join(data, 'books.beancount'), 'utf8').includes(token);
const open = ({ step, origin }, page) => step({ op: 'goto', url: `${origin}/books/${page}` });
const field = (name, nth = 0) => ({ role: 'combobox', name, nth, within: 'css=[role=dialog], dialog' });
const SAVE = { op: 'click', target: 'button "Save"' };

async function transaction(it, amount) {
  await open(it, 'journal/#add-transaction');
  await it.step({ op: 'fill', target: field('Payee'), text: it.token });
  await it.step({ op: 'fill', target: field('Account'), text: 'Expenses:Food' });
  await it.step({ op: 'fill', target: field('Amount'), text: amount });
  await it.step({ op: 'fill', target: field('Account', 1), text: 'Assets:Bank' });
  return SAVE;
}
const edit = ({ step, token }, find) =>
  step({ op: 'replace_text', target: 'textbox "code"', find, replacement: `${find} ${token}` });

export default {
  faults: ['http-500', 'reset'],
  install: ({ pip, installed }) => pip(installed, 'fava==1.30.16'),
  start({ serve, installed, data, port }) {
    writeFileSync(join(data, 'books.beancount'), LEDGER);
    return serve(
      port,
      join(installed, 'venv/bin/fava'),
      ['--host', '127.0.0.1', '--port', `${port}`, 'books.beancount'],
      { cwd: data },
    );
  },
  writes: [
    { name: 'transaction', prepare: (it) => transaction(it, '4.50 EUR'), landed },
    { name: 'bad-amount', refused: true, prepare: (it) => transaction(it, 'abc EUR'), landed },
    {
      name: 'editor-keys',
      prepare: async (it) => (
        await open(it, 'editor/'),
        await edit(it, 'January rent'),
        { op: 'press', keys: 'Control+s' }
      ),
      landed,
    },
    {
      name: 'entry-source',
      async prepare(it) {
        await open(it, 'journal/');
        await it.step({ op: 'click', target: 'link "2024-01-02"' });
        await edit(it, 'Acme');
        return SAVE;
      },
      landed,
    },
    {
      name: 'bad-query',
      refused: true,
      async prepare(it) {
        await open(it, 'query/');
        await it.step({ op: 'fill', target: 'css=form .cm-content', text: 'SELECT nope FROM' });
        return { op: 'click', target: 'button "Submit"' };
      },
      landing_ms: 0,
      landed: () => false,
    },
  ],
};
