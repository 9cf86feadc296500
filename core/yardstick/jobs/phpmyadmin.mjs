import { join } from 'node:path';
import { click, fill, given, goto, select } from '../rig/job-kit.mjs';

const sql = ({ run, data }, query) =>
  run('mariadb', ['--no-defaults', '-S', join(data, 'db.sock'), '-Ne', query]).trim();

export default {
  steps: ({ origin, token }) => [
    goto(`${origin}/index.php?route=/database/structure&db=shop`),
    fill('textbox "Table name"', token),
    click('button "Create"'),
    fill({ role: 'textbox', name: 'Column', nth: 0 }, 'amount'),
    select('css=#field_0_2', 'DECIMAL'),
    fill({ role: 'textbox', name: 'Column', nth: 1 }, 'remark'),
    select('css=#field_1_2', 'TEXT'),
    click('button "Save"'),
  ],
  others: { amount: 'price', DECIMAL: 'BIGINT' },
  refused: { remark: 'amount' },
  faults: ['http-500', 'reset'],
  landed: (it) =>
    sql(it, `select column_name from information_schema.columns where table_name = '${it.token}'`).includes(
      given(it, 'amount'),
    ),
};
