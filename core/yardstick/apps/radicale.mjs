// Radicale: a calendar server whose page is plain JavaScript, speaking WebDAV with Basic authentication.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const PASSWORD = 'yardstick-pass-1';
const home = (data) => join(data, 'collections/collection-root/ada');
const props = (data, href) => join(home(data), href, '.Radicale.props');
const titled = (title, data) =>
  readdirSync(home(data))
    .map((href) => props(data, href))
    .some((file) => existsSync(file) && readFileSync(file, 'utf8').includes(title));
const named = (token, { data }) => titled(token, data);
const part = (scene, name) => `css=#${scene}scene [data-name=${name}]`;
const onCard = (name) => `css=article:not(.hidden) [data-name=${name}]`;

/** Signs in, with one calendar to show. The page keeps the password itself, so each tab is asked for it. */
async function open({ step, ask, origin, data }, title) {
  rmSync(home(data), { recursive: true, force: true });
  mkdirSync(join(home(data), 'work'), { recursive: true });
  writeFileSync(props(data, 'work'), JSON.stringify({ tag: 'VCALENDAR', 'D:displayname': title }));
  await step({ op: 'goto', url: `${origin}/.web/`, timeout_ms: 30_000 });
  await step({ op: 'fill', target: part('login', 'user'), text: 'ada' });
  await step({ op: 'fill', target: part('login', 'password'), text: PASSWORD, submit: true });
  await ask({ op: 'wait_for', visible: onCard('title') });
}
async function create(it, href) {
  await open(it, 'Work');
  await it.step({ op: 'click', target: part('collections', 'new') });
  await it.step({ op: 'select', target: part('createcollection', 'type'), option: 'Calendar and tasks' });
  await it.step({ op: 'fill', target: part('createcollection', 'href'), text: href });
  await it.step({ op: 'fill', target: part('createcollection', 'displayname'), text: it.token });
  return { op: 'click', target: 'button "Create"' };
}
async function rename(it) {
  await open(it, 'Work');
  await it.step({ op: 'hover', target: onCard('title') }); // A card's buttons show under the pointer.
  await it.step({ op: 'click', target: onCard('edit') });
  await it.step({ op: 'fill', target: part('editcollection', 'displayname'), text: it.token });
  return { op: 'click', target: 'button "Save"' };
}
async function remove(it) {
  await open(it, it.token);
  await it.step({ op: 'hover', target: onCard('title') });
  await it.step({ op: 'click', target: onCard('delete') });
  await it.step({ op: 'fill', target: part('deleteconfirmation', 'confirmationtxt'), text: 'DELETE' });
  return { op: 'click', target: 'button "Delete"' };
}

export default {
  faults: ['http-500', 'reset', 'signed-out'],
  install: ({ pip, installed }) => pip(installed, 'radicale==3.9.4'),
  start({ serve, installed, data, port }) {
    writeFileSync(join(data, 'users'), `ada:${PASSWORD}\n`);
    const settings = [
      `[server]\nhosts = 127.0.0.1:${port}`,
      `[auth]\ntype = htpasswd\nhtpasswd_filename = ${data}/users\nhtpasswd_encryption = plain`,
      `[storage]\nfilesystem_folder = ${data}/collections`,
    ];
    writeFileSync(join(data, 'config'), settings.join('\n'));
    return serve(port, join(installed, 'venv/bin/radicale'), ['--config', join(data, 'config')]);
  },
  writes: [
    { name: 'create', prepare: (it) => create(it, it.token), landing_ms: 1000, landed: named },
    { name: 'rename', prepare: rename, landing_ms: 1000, landed: named },
    { name: 'delete', prepare: remove, landing_ms: 1000, landed: (token, it) => !named(token, it) },
    { name: 'taken', refused: true, prepare: (it) => create(it, 'work'), landing_ms: 1000, landed: named },
  ],
};
