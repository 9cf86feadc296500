// DokuWiki: PHP pages and plain form posts, with a little jQuery. Its data is text files.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const PASSWORD = 'yardstick-pass-1';
const FOLDERS = 'attic cache index locks log media media_attic media_meta meta pages tmp'.split(' ');
const read = (...path) => (existsSync(join(...path)) ? readFileSync(join(...path), 'utf8') : '');
const written = (token, { data }) => read(data, 'pages', `${token}.txt`).includes(token);
const isUser = (token, { data }) => read(data, 'conf/users.auth.php').includes(token);
const open = ({ step, origin }, query) => step({ op: 'goto', url: `${origin}/doku.php?${query}`, timeout_ms: 30_000 });

async function edit(it, text) {
  await open(it, `id=${it.token}&do=edit`);
  await it.step({ op: 'fill', target: 'css=#wiki__text', text });
  return { op: 'click', target: 'button "Save"' };
}
async function addUser(it, login) {
  await open(it, 'do=admin&page=usermanager');
  const mail = `${it.token}@example.test`;
  const fields = { userid: login, userpass: PASSWORD, userpass2: PASSWORD, username: it.token, usermail: mail };
  for (const [id, text] of Object.entries(fields)) await it.step({ op: 'fill', target: `css=#add_${id}`, text });
  return { op: 'click', target: 'button "Add"' };
}

export default {
  faults: ['http-500', 'reset', 'signed-out'],
  install: ({ apt }) => apt('php-cli', 'dokuwiki'),
  start({ serve, data, port }) {
    for (const folder of ['conf', ...FOLDERS]) mkdirSync(join(data, folder));
    const settings = { title: 'Yardstick', savedir: data, useacl: 1, superuser: '@admin', updatecheck: 0 };
    const hash = createHash('md5').update(PASSWORD).digest('hex');
    const files = {
      'first.php': `<?php define('DOKU_CONF', '${data}/conf/');`,
      'local.php': `<?php $conf = json_decode('${JSON.stringify(settings)}', true) + $conf;`,
      // Which plugins are on is read from this folder too, so it takes the package's choice.
      'plugins.php': read('/etc/dokuwiki/plugins.php'),
      'plugins.local.php': read('/etc/dokuwiki/plugins.local.php'),
      'acl.auth.php': '* @ALL 1\n* @user 8\n',
      'users.auth.php': `ada:${hash}:Ada:ada@example.test:admin,user\n`,
    };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(data, 'conf', name), text);
    // Debian's copy takes its settings from the data folder if that is named before it starts.
    const flags = ['-d', `auto_prepend_file=${data}/conf/first.php`, '-t', '/usr/share/dokuwiki'];
    return serve(port, 'php', ['-S', `127.0.0.1:${port}`, ...flags], { env: { PHP_CLI_SERVER_WORKERS: '4' } });
  },
  async signIn({ ask, origin }) {
    await ask({ op: 'goto', url: `${origin}/doku.php?do=login`, timeout_ms: 30_000 });
    if ((await ask({ op: 'assert_that', text: 'Logged in as' })).ok) return;
    await ask({ op: 'fill', target: 'textbox "Username"', text: 'ada' });
    await ask({ op: 'fill', target: 'textbox "Password"', text: PASSWORD, submit: true });
  },
  writes: [
    { name: 'page', prepare: (it) => edit(it, `Notes on ${it.token}`), landing_ms: 1000, landed: written },
    { name: 'user', prepare: (it) => addUser(it, it.token), landing_ms: 1000, landed: isUser },
    { name: 'twin-user', refused: true, prepare: (it) => addUser(it, 'ada'), landing_ms: 1000, landed: isUser },
    {
      name: 'blocked-word',
      refused: true,
      prepare(it) {
        writeFileSync(join(it.data, 'conf/wordblock.local.conf'), 'lottery\n');
        return edit(it, `Win the lottery with ${it.token}`);
      },
      landing_ms: 1000,
      landed: written,
    },
  ],
};
