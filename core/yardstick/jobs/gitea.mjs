import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { click, fill, given, goto, select } from '../rig/job-kit.mjs';

const PASSWORD = 'yardstick-pass-1';
const settings = ({ port, origin }) => `I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = ${origin}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
`;

async function api({ port }, path, fields) {
  const headers = { authorization: `Basic ${btoa(`ada:${PASSWORD}`)}`, 'content-type': 'application/json' };
  const write = fields ? { method: 'POST', body: JSON.stringify(fields) } : {};
  return (await fetch(`http://127.0.0.1:${port}/api/v1/${path}`, { headers, ...write })).json();
}

export const app = {
  install: ({ conda, installed }) => conda(installed, 'gitea=1.25'),
  start(it) {
    const { run, serve, installed, data, port } = it;
    const [gitea, place] = [join(installed, 'env/bin/gitea'), ['--work-path', data, '--config', join(data, 'app.ini')]];
    writeFileSync(join(data, 'app.ini'), settings(it));
    run(gitea, [...place, 'migrate']);
    run(gitea, [
      ...place,
      'admin',
      'user',
      'create',
      '--username=ada',
      `--password=${PASSWORD}`,
      '--email=ada@example.com',
    ]);
    return serve(port, gitea, [...place, 'web']);
  },
  async signIn({ ask, origin }) {
    const { verify } = await ask(goto(`${origin}/user/login`));
    if (!verify.url.includes('login')) return;
    await ask(fill('css=#user_name', 'ada'));
    await ask(fill('css=#password', PASSWORD, { submit: true, timeout_ms: 30_000 }));
  },
};

export default {
  setUp: (it) => api(it, 'user/repos', { name: 'taken' }),
  steps: ({ origin, token }) => [
    goto(`${origin}/repo/create`),
    fill('textbox "Repository Name"', token),
    select('combobox "Issue Labels"', 'Default'),
    click('button "Create Repository"'),
    click({ role: 'link', name: 'Issues', within: 'css=.secondary-nav' }),
    click('link "New Issue"'),
    select('combobox "Labels"', 'bug'),
    fill('textbox "Title"', 'It leaks'),
    fill('textbox "Leave a comment"', 'See the trace.'),
    click('button "Create Issue"'),
  ],
  others: { bug: 'question', 'It leaks': 'Why (a+b)?' },
  refused: { TOKEN: 'taken' },
  faults: ['http-500', 'reset'],
  async landed(it) {
    const { title, labels } = await api(it, `repos/ada/${it.token}/issues/1`);
    return title === given(it, 'It leaks') && labels[0]?.name === given(it, 'bug');
  },
};
