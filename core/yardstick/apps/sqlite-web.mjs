// sqlite-web: Flask pages and plain form posts, with Bootstrap and jQuery. Its data is an SQLite file.
import { join } from 'node:path';

const PASSWORD = 'yardstick-pass-1';
const QUERY = `
import sqlite3, sys
for row in sqlite3.connect(sys.argv[1], isolation_level=None).execute(sys.argv[2]):
    print(*row)
`;
const sql = ({ run, data }, query) => run('python3', ['-c', QUERY, join(data, 'shop.db'), query]).trim();
const stocked = (token, it) => sql(it, `select count(*) from items where '${token}' in (name, note)`) !== '0';
const open = ({ step, origin }, path) => step({ op: 'goto', url: `${origin}${path}`, timeout_ms: 30_000 });

async function insert(it, name) {
  await open(it, '/items/insert/');
  await it.step({ op: 'fill', target: 'textbox "name"', text: name });
  await it.step({ op: 'fill', target: 'textbox "note"', text: it.token });
  return { op: 'click', target: 'button "Insert"' };
}
async function query(it) {
  await open(it, '/items/query/');
  const text = `UPDATE items SET note = '${it.token}' WHERE name = 'Tea'`;
  await it.step({ op: 'fill', target: 'css=textarea[name=sql]', text });
  return { op: 'click', target: 'button "Execute"' };
}
async function remove(it) {
  sql(it, `insert into items (name) values ('${it.token}')`);
  await open(it, '/items/content/');
  await it.step({ op: 'check', target: { role: 'checkbox', within: { role: 'row', name: it.token } } });
  return { op: 'click', target: 'button "Bulk Delete"', dialog: 'accept' };
}

export default {
  faults: ['http-500', 'reset', 'signed-out'],
  install: ({ pip, installed }) => pip(installed, 'sqlite-web==0.8.2'),
  start(it) {
    const { serve, installed, data, port } = it;
    sql(it, 'create table items (id integer primary key, name varchar(40) not null unique, note text)');
    sql(it, `insert into items (name, note) values ('Tea', 'Green'), ('Rice', 'Long grain')`);
    const flags = ['--no-browser', '--password', '--host=127.0.0.1', `--port=${port}`, join(data, 'shop.db')];
    return serve(port, join(installed, 'venv/bin/sqlite_web'), flags, { env: { SQLITE_WEB_PASSWORD: PASSWORD } });
  },
  async signIn({ ask, origin }) {
    await ask({ op: 'goto', url: `${origin}/`, timeout_ms: 30_000 });
    if (!(await ask({ op: 'query', selector: '#id_password' })).data.count) return;
    await ask({ op: 'fill', target: 'css=#id_password', text: PASSWORD, submit: true });
  },
  writes: [
    { name: 'insert', prepare: (it) => insert(it, it.token), landing_ms: 1000, landed: stocked },
    { name: 'query', prepare: query, landing_ms: 1000, landed: stocked },
    { name: 'delete', prepare: remove, landing_ms: 1000, landed: (token, it) => !stocked(token, it) },
    { name: 'twin', refused: true, prepare: (it) => insert(it, 'Tea'), landing_ms: 1000, landed: stocked },
  ],
};
