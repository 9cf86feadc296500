// Procedures that are recorded from a script's input or a person's, and exported as Playwright tests.
import assert from 'node:assert/strict';
import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';

import { Session } from 'surehand';

import { PASSWORD, PYTHON, startDjango } from './django.mjs';
import { browserArgs, playwrightOn } from './support.mjs';

const NEW_PASSWORD = 'maple=orbit 58!';

function folderFor(context) {
  const folder = mkdtempSync(join(tmpdir(), 'recording-'));
  context.after(() => rmSync(folder, { recursive: true, force: true, maxRetries: 10 }));
  return folder;
}

async function sessionIn(context, home, options) {
  const session = await Session.launch({ browserArgs, home, strict: false, uploadFolders: [tmpdir()], ...options });
  context.after(() => session.close());
  return session;
}

/** Runs both exports under their real runners, each with the inputs that `inputsFor` gives. */
async function runExports(context, session, name, inputsFor) {
  const folder = folderFor(context);
  const browser = process.env.SUREHAND_BROWSER ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
  const source = async (language) => (await session.procedureExport(name, language)).data.text;
  const files = {
    'job.spec.ts': await source('playwright_typescript'),
    'test_job.py': await source('playwright_python'),
    'playwright.config.ts': `export default ${JSON.stringify({ use: { launchOptions: { executablePath: browser, args: browserArgs } } })}`,
    'conftest.py': `import pytest\n@pytest.fixture(scope="session")\ndef browser_type_launch_args():\n    return ${JSON.stringify({ executable_path: browser, args: browserArgs })}\n`,
  };
  for (const [file, text] of Object.entries(files)) writeFileSync(join(folder, file), text);
  symlinkSync(join(import.meta.dirname, 'node_modules'), join(folder, 'node_modules'), 'junction');
  const runners = [
    [process.execPath, createRequire(import.meta.url).resolve('@playwright/test/cli'), 'test'],
    [PYTHON, '-m', 'pytest', '-p', 'no:cacheprovider', 'test_job.py'],
  ];
  const results = [];
  for (const [nth, [program, ...words]] of runners.entries()) {
    const inputs = Object.entries(inputsFor(nth)).map(([input, value]) => [`INPUT_${input.toUpperCase()}`, value]);
    const options = { cwd: folder, env: { ...process.env, ...Object.fromEntries(inputs) } };
    results.push(
      await new Promise((done) =>
        execFile(program, words, options, (error, out, err) =>
          done({ passed: !error, output: `${out}${err}\n${Object.values(files)[nth]}` }),
        ),
      ),
    );
  }
  return results;
}

test("a Playwright script's steps replay with other inputs, and so do their exports", async (context) => {
  const home = folderFor(context);
  const row = (name) =>
    `<li><b>${name}</b> <a href=#>View</a> <span><button onclick="remove_(this)">Remove</button></span>`;
  const { session, page, origin, writes } = await playwrightOn(
    context,
    {
      '/': `<style>li:not(:hover) span { display: none }</style><ul>${row('Bob')}${row('Cyd')}</ul>
        <form><input aria-label=Name name=who><select aria-label=Role name=job><option>Clerk<option>Cook</select>
        <label><input type=checkbox name=keen>Keen</label><input type=file id=photo hidden>
        <button type=button onclick=photo.click()>Photo</button></form><a href=/terms target=_blank>Terms</a><p role=status id=said></p>
        <script>
        const send = (path) => fetch('/api/' + path, { method: 'POST' });
        const remove_ = ({ parentNode: { parentNode: item } }) => confirm('Sure?') && send(item.firstChild.innerText).then(() => item.remove());
        document.forms[0].onsubmit = (event) => {
          event.preventDefault();
          const { who, job, keen } = event.target;
          send([who.value, job.value, keen.checked, photo.files[0].name]).then(() => said.innerText = 'Added ' + who.value);
        };
        </script>`,
      '/terms': `<button onclick="fetch('/api/terms', { method: 'POST' }).then(() => this.after('Noted, thanks'))">Note</button>`,
    },
    { home, uploadFolders: [tmpdir()] },
  );
  const [first, second] = ['a.png', 'b.png'].map((name) => join(home, '..', `${home.split('-').at(-1)}-${name}`));
  for (const file of [first, second]) {
    writeFileSync(file, 'x');
    context.after(() => rmSync(file));
  }

  await session.recordStart('hire');
  await page.goto(origin);
  await page.getByText('Bob').hover();
  page.once('dialog', (dialog) => dialog.accept());
  await page.getByRole('button', { name: 'Remove' }).click();
  await page.getByText('Bob').waitFor({ state: 'detached' });
  await page.getByLabel('Name').fill('Adda');
  await page.getByLabel('Role').selectOption('Cook');
  await page.getByText('Keen').click();
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), page.getByText('Photo').click()]);
  await chooser.setFiles(first);
  await page.getByLabel('Name').fill('Ada');
  await page.getByLabel('Name').press('Enter');
  await page.getByText('Added Ada').waitFor();
  const [terms] = await Promise.all([page.waitForEvent('popup'), page.getByText('Terms').click()]);
  await terms.getByText('Note').click();
  const { yaml, leftOut, remarks } = (await session.recordStop({ inputs: { leaver: 'Bob' } })).data;
  const ops = yaml.match(/(?<=- op: )\w+/g).join(' ');
  assert.equal(ops, 'goto hover click handle_dialog select check upload fill click click', yaml);
  assert.deepEqual([leftOut, remarks], [[], []]);

  const inputs = { leaver: 'Cyd', name: 'Eve', role: 'Clerk', file: second };
  const expected = ['Cyd', `Eve,Clerk,true,${second.split(/[\\/]/).at(-1)}`, 'terms'].map(
    (path) => `POST /api/${path}`,
  );
  writes.length = 0;
  const run = await (await sessionIn(context, home)).replay('hire', { inputs });
  assert.equal(run.verify.verdict, 'verified', `${run.verify}\n${yaml}`);
  assert.deepEqual(writes.splice(0), expected);
  for (const { passed, output } of await runExports(context, session, 'hire', () => inputs)) assert.ok(passed, output);
  assert.deepEqual(writes, [...expected, ...expected]);
});

test('an export finds a row by its column, and chooses in a list that the page draws', async (context) => {
  const row = (name, note) => `<tr><td>${note}<td>${name}<td><button onclick="drop('${name}')">Delete</button>`;
  const { session, origin, writes } = await playwrightOn(
    context,
    `<div role=combobox aria-label=Reason id=reason tabindex=0 onclick="list.hidden = false">None</div>
    <ul role=listbox id=list hidden onclick="reason.innerText = event.target.innerText; this.hidden = true">
    <li role=option>Stale<li role=option>Sold</ul>
    <table><tr><th>Note<th>Item's name<th>${row('Tea', 'Green')}${row('Oil', 'Tea')}${row('Rye', 'Dark')}</table>
    <div role=status id=said style="display: flex"></div>
    <script>const drop = (name) => fetch('/api/' + [name, reason.innerText], { method: 'POST' })
      .then(() => said.innerHTML = '<span>Item deleted</span> <button>Undo</button>')</script>`,
    { home: folderFor(context) },
  );
  await session.recordStart('drop');
  await session.goto(origin);
  await session.select('Reason', 'Stale');
  await session.click({ role: 'button', name: 'Delete', nth: 2 });
  await session.recordStop({ inputs: { item: 'Rye' } });
  writes.length = 0;
  for (const { passed, output } of await runExports(context, session, 'drop', () => ({ item: 'Tea', reason: 'Sold' })))
    assert.ok(passed, output);
  assert.deepEqual(writes, ['POST /api/Tea,Sold', 'POST /api/Tea,Sold']);
});

test('a password that misses its field is in no step or report', async (context) => {
  const { session, page, click } = await playwrightOn(
    context,
    `<button onclick="this.after('Opened')">Open</button><script>onkeydown = () => document.body.append('.')</script>`,
    { home: folderFor(context), trace: true },
  );
  await session.recordStart('stray');
  await click('Open');
  await page.keyboard.type('qzxjv');
  const { yaml, leftOut } = (await session.recordStop()).data;
  assert.doesNotMatch(yaml, /press/);
  assert.deepEqual(leftOut, ['typing after step 2, as it went into no field']);
  const report = (await session.report({ format: 'markdown' })).data.text;
  assert.doesNotMatch(report, /\b[qzxjv]\b/);
});

/** A person at a screen of their own. The session is only asked where things are, and when a step has been seen. */
async function personAt(context, home) {
  const screen = spawn('Xvfb', ['-displayfd', '1', '-nolisten', 'tcp', '-screen', '0', '1600x1200x24']);
  context.after(() => screen.kill());
  const before = process.env.DISPLAY;
  process.env.DISPLAY = `:${`${(await once(screen.stdout, 'data'))[0]}`.trim()}`;
  const env = { ...process.env };
  const args = [...browserArgs, '--ozone-platform=x11', '--window-size=1500,1100', '--window-position=0,0'];
  const session = await sessionIn(context, home, { headless: false, browserArgs: args });
  if (before === undefined) delete process.env.DISPLAY;
  else process.env.DISPLAY = before;
  const xdotool = (...words) => execFileSync('xdotool', words.map(String), { env });
  const { chromium } = await import('@playwright/test');
  const [page] = (await chromium.connectOverCDP((await session.endpoint()).data.url)).contexts()[0].pages();
  const onScreen = (element) => {
    element.scrollIntoView({ block: 'nearest', behavior: 'instant' });
    const { x, y, width, height } = element.getBoundingClientRect();
    return [
      screenX + (outerWidth - innerWidth) / 2 + x + Math.min(width / 2, 40),
      screenY + outerHeight - innerHeight + y + height / 2,
    ];
  };
  return {
    session,
    async click(css) {
      await page.waitForLoadState();
      xdotool('mousemove', ...(await page.locator(css).evaluate(onScreen)).map(Math.round), 'click', 1);
    },
    type: (text) => xdotool('type', '--', text),
    press: (...keys) => xdotool('key', ...keys),
    sees: (text) => page.getByText(text).first().waitFor(),
  };
}

test(
  'the Django job, done with the real pointer and keys, replays and is exported',
  { skip: process.platform !== 'linux' },
  async (context) => {
    const home = folderFor(context);
    const [django, { session, click, type, press, sees }] = await Promise.all([
      startDjango(context),
      personAt(context, home),
    ]);
    await session.recordStart('staff', { watch: true });
    await click('html');
    press('ctrl+l');
    type(`${django.admin}\n`);
    await click('#id_username');
    type('admin\tnot the one\n');
    await sees('correct username');
    await click('#id_password');
    type(`${PASSWORD}\n`);
    await click('#content .model-user .addlink');
    await sees('Password confirmation');
    await click('#id_username');
    type('clekr');
    press('BackSpace', 'BackSpace');
    type('rk');
    for (const [password, answer] of [
      ['qwerty123', 'too common'],
      [NEW_PASSWORD, 'was added successfully'],
    ]) {
      await click('#id_password1');
      type(`${password}\t${password}`);
      await click('[name=_save]');
      await sees(answer);
    }
    await click('label[for=id_is_staff]');
    await click('#id_user_permissions_from option:text("Can change log entry")');
    await click('#id_user_permissions_add');
    await click('[name=_save]');
    await sees('was changed successfully');
    const { yaml, procedure, remarks } = (await session.recordStop()).data;
    assert.doesNotMatch(yaml, /lantern|orbit|qwerty|not the one|clekr/);
    assert.deepEqual(remarks, [], yaml);
    const names = procedure.inputs.map(({ name, kind }) => `${name} ${kind}`);
    assert.deepEqual(
      names.slice(0, 5),
      ['site url', 'username text', 'password password', 'username_2 text', 'password_2 password'],
      yaml,
    );

    const permission = procedure.inputs.at(-1).name;
    const inputsFor = (user) => ({
      password: PASSWORD,
      username_2: user,
      password_2: 'fern/ladder 31',
      [permission]: 'Authentication and Authorization | group | Can view group',
    });
    const run = await (await sessionIn(context, home)).replay('staff', { inputs: inputsFor('zoë') });
    assert.equal(run.verify.verdict, 'verified', `${run.verify}\n${yaml}`);
    for (const { passed, output } of await runExports(context, session, 'staff', (nth) => inputsFor(`cook.${nth}`)))
      assert.ok(passed, output);
    const granted = `SELECT username, is_staff, codename FROM auth_user JOIN auth_user_user_permissions ON user_id = auth_user.id JOIN auth_permission ON permission_id = auth_permission.id ORDER BY user_id`;
    const viewers = ['zoë', 'cook.0', 'cook.1'].map((user) => [user, 1, 'view_group']);
    assert.deepEqual(await django.sql(granted), [['clerk', 1, 'change_logentry'], ...viewers]);
    for (const { passed, output } of await runExports(context, session, 'staff', () => inputsFor('clerk'))) {
      assert.equal(passed, false);
      assert.match(output, /already exists/);
    }
  },
);
