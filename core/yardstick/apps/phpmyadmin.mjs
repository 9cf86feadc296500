// phpMyAdmin: jQuery pages swapped in by AJAX, CodeMirror, and a grid that is edited in place.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

const PASSWORD = 'yardstick-pass-1';
const sql = ({ run, data }, query) =>
  run('mariadb', ['--no-defaults', '-S', join(data, 'db.sock'), '-Ne', query]).trim();
const has = (it, rows) => sql(it, `select count(*) from ${rows}`) !== '0';
const open = ({ step, origin }, route, more = '') =>
  step({ op: 'goto', url: `${origin}/index.php?route=${route}&db=shop${more}`, timeout_ms: 30_000 });

/** Shows a table whose only row is named by the token. */
async function browse(it) {
  sql(it, `truncate shop.items; insert into shop.items (name, stock) values ('${it.token}', 5)`);
  await open(it, '/sql', '&table=items&pos=0');
}
async function editStock(it, text) {
  await browse(it);
  await it.step({ op: 'click', target: 'clickable "5"', count: 2 });
  return { op: 'fill', target: 'textbox "edit_box"', text, submit: true };
}
async function newTable(it, column) {
  await open(it, '/table/create');
  await it.step({ op: 'fill', target: 'textbox "Table name:"', text: it.token });
  if (column) await it.step({ op: 'fill', target: { role: 'textbox', name: 'Column', nth: 0 }, text: column });
  return { op: 'click', target: 'button "Save"' };
}
const tableExists = (token, it) => has(it, `information_schema.tables where table_name = '${token}'`);
const edited = (_, it) => has(it, 'shop.items where stock != 5');

export default {
  faults: ['http-500', 'reset', 'signed-out'],
  install({ apt, run, installed }) {
    apt('mariadb-server', 'php-cli', 'php-mysql', 'phpmyadmin');
    // A copy that takes its settings from the data folder.
    run('cp', ['-rLT', '/usr/share/phpmyadmin', join(installed, 'site')]);
    run('sed', [
      '-i',
      "s|'/etc/phpmyadmin/config.inc.php'|getenv('PMA_CONFIG')|",
      join(installed, 'site/libraries/vendor_config.php'),
    ]);
  },
  async start(it) {
    const { run, serve, freePort, installed, data, port } = it;
    const [db, dbPort] = [['--no-defaults', '--user=root', `--datadir=${data}/db`], await freePort()];
    run('mariadb-install-db', [...db, '--skip-test-db']);
    const stopDb = await serve(dbPort, 'mariadbd', [
      ...db,
      '--bind-address=127.0.0.1',
      `--port=${dbPort}`,
      `--socket=${data}/db.sock`,
    ]);
    sql(
      it,
      `create database shop; create table shop.items (id int primary key auto_increment, name varchar(40) unique, stock int); grant all on shop.* to ada@localhost identified by '${PASSWORD}'`,
    );
    const settings = {
      blowfish_secret: 'x'.repeat(32),
      TempDir: join(data, 'tmp'),
      SendErrorReports: 'never',
      VersionCheck: false,
      Servers: { 1: { host: 'localhost', socket: join(data, 'db.sock') } },
    };
    writeFileSync(join(data, 'config.php'), `<?php $cfg = json_decode('${JSON.stringify(settings)}', true);`);
    const env = { PMA_CONFIG: join(data, 'config.php'), PHP_CLI_SERVER_WORKERS: '4' };
    const stop = await serve(
      port,
      'php',
      ['-d', `session.save_path=${data}`, '-S', `127.0.0.1:${port}`, '-t', join(installed, 'site')],
      { env },
    );
    return () => Promise.all([stop(), stopDb()]);
  },
  async signIn({ ask, origin, token }) {
    await ask({ op: 'goto', url: `${origin}/index.php?route=/license&fresh=${token}`, timeout_ms: 30_000 }); // The lightest page behind the login.
    if (!(await ask({ op: 'query', selector: '#input_username' })).data.count) return;
    await ask({ op: 'fill', target: 'css=#input_username', text: 'ada' });
    await ask({ op: 'fill', target: 'css=#input_password', text: PASSWORD, submit: true, timeout_ms: 30_000 });
  },
  writes: [
    { name: 'inline-edit', prepare: (it) => editStock(it, '8'), landed: edited },
    { name: 'inline-not-a-number', refused: true, prepare: (it) => editStock(it, 'many'), landed: edited },
    {
      name: 'delete',
      async prepare(it) {
        await browse(it);
        await it.step({ op: 'click', target: { role: 'link', name: 'Browse', within: 'css=#topmenu' } }); // Only a page that came by AJAX asks before it deletes.
        await it.step({
          op: 'click',
          target: { role: 'link', name: 'Delete', within: { role: 'row', name: it.token } },
        });
        return { op: 'click', target: 'button "OK"' };
      },
      landed: (token, it) => !has(it, `shop.items where name = '${token}'`),
    },
    {
      name: 'query',
      async prepare(it) {
        await open(it, '/database/sql');
        await it.step({
          op: 'fill',
          target: 'css=#sqlqueryform .CodeMirror',
          text: `INSERT INTO items (name) VALUES ('${it.token}')`,
        });
        return { op: 'click', target: 'button "Go"' };
      },
      landed: (token, it) => has(it, `shop.items where name = '${token}'`),
    },
    { name: 'create-table', prepare: (it) => newTable(it, 'amount'), landed: tableExists },
    { name: 'no-column', refused: true, prepare: (it) => newTable(it), landed: tableExists },
  ],
};
