// The verdicts on a client's input.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { playwrightOn, summaryOf } from './support.mjs';

const post = (path) => `fetch('${path}', { method: 'POST' })`;
const SHOP = `<button>Dead</button><button onclick="this.after('Opened')">Open</button>
  <button onclick="${post('/api/save')}.then(() => this.after('Saved'))">Save</button>
  <button onclick="this.after('Sent'); ${post('/api/send?status=500')}">Send</button>
  <button onclick="this.after('Kept'); ${post('/api/keep?status=500&held')}">Keep</button>
  <button onclick="this.after('Broken'); missing()">Break</button>`;

test('a watch has the verdict of the click in it', async (context) => {
  const { session, click } = await playwrightOn(context, SHOP);
  const verifyOf = async (name, options) => (await session.watch(() => click(name), options)).verify;
  assert.equal((await verifyOf('Dead')).verdict, 'no_effect');
  assert.match((await verifyOf('Open')).reason, /Opened/);
  assert.equal((await verifyOf('Save', { expectText: 'Saved' })).verdict, 'verified');
  assert.equal((await verifyOf('Dead', { expectText: 'Saved' })).verdict, 'no_effect');
  assert.equal((await verifyOf('Open', { expectText: 'Paid', timeoutMs: 700 })).verdict, 'failed');
  assert.deepEqual((await verifyOf('Send')).because, ['write_failed']);
  assert.deepEqual((await verifyOf('Break')).because, ['script_error']);
});

test('a watch with no input is not ok, and one that never began is refused', async (context) => {
  const { session, page } = await playwrightOn(context, SHOP);
  const { ok, verify, value } = await session.watch(() => page.evaluate(() => document.body.append('New') ?? 7));
  assert.deepEqual([ok, value], [false, 7]);
  assert.match(verify.reason, /no click, key or navigation was seen/);
  await assert.rejects(
    session.watch(() => {}, { strict: true }),
    { code: 'not_ok' },
  );
  await assert.rejects(
    session.watch(() => Promise.reject(new RangeError('Mine'))),
    RangeError,
  );
  await assert.rejects(session.watchEnd(), /no watch is open/);
});

test('each kind of input is a step of its own', async (context) => {
  const { session, page, origin } = await playwrightOn(context, {
    '/': `<input aria-label=Name><input aria-label=Code maxlength=2><input aria-label=Day type=date><input aria-label=File type=file>
      <select aria-label=Size><option>S<option>M</select><input type=checkbox aria-label=Gift>
      <p ondblclick="this.append(' twice')">Row</p><form action=/next><input aria-label=Search></form>
      <script>setInterval(() => document.querySelector('form').dispatchEvent(new Event('click')), 20)</script>`,
    '/next': '<h1>Next</h1>',
  });
  const watched = await session.watch(async () => {
    await page.getByLabel('Name').pressSequentially('Ada');
    await page.getByLabel('Code').fill('1234');
    await page.getByLabel('Day').fill('2031-03-14');
    await page.getByLabel('File').setInputFiles(import.meta.filename);
    await page.getByLabel('Size').selectOption('M');
    await page.getByLabel('Gift').check();
    await page.getByText('Row').dblclick();
    await page.getByLabel('Search').press('Enter');
    await page.goBack();
    await page.goForward();
    await page.reload();
    await page.goto(`${origin}/gone?status=404`);
  });
  assert.deepEqual(summaryOf(watched), [
    'fill textbox "Name": verified',
    'fill textbox "Code": failed',
    'fill textbox "Day": verified',
    'upload button "File": verified',
    'select combobox "Size": verified',
    'click checkbox "Gift": changed',
    'click paragraph "Row": changed',
    'press textbox "Search": changed',
    'back: verified',
    'forward: verified',
    'reload: verified',
    'goto: failed',
  ]);
  assert.match(watched.verify.reason, /^at an earlier step, fill textbox "Code", .* holds "12"/);
});

test('the result of one step is never credited to another', async (context) => {
  const { session, page, click, release } = await playwrightOn(
    context,
    `${SHOP}<button onclick="fetch('/api/list?held').then(() => this.after('Listed'))">List</button>
     <div style="height:2000px"></div><style>#far:hover + p { display:block } #far + p { display:none }</style>
     <button id=far onpointerover="document.body.append('Hint')">Far</button><p>More</p><div style="height:2000px"></div>`,
  );
  const oks = ({ data }) => data.steps.map(({ ok }) => ok);
  assert.deepEqual(oks(await session.watch(() => click('Dead').then(() => click('Open')))), [false, true]);
  assert.deepEqual(oks(await session.watch(() => click('Dead').then(() => click('Far')))), [false, false]);
  const watched = await session.watch(async () => {
    for (const name of ['Keep', 'List', 'Dead']) await click(name);
    release();
    await page.getByText('Listed').waitFor();
  });
  assert.deepEqual(summaryOf(watched), [
    'click button "Keep": failed',
    'click button "List": unsettled',
    'click button "Dead": no_effect',
  ]);
  assert.deepEqual(
    watched.data.faults.map(({ kind }) => kind),
    ['lost_write'],
  );
  assert.deepEqual(watched.data.steps[2].verify.failedRequests ?? [], []);
});

test('what a step that was cut short sends or throws later is a fault all the same', async (context) => {
  const { session, page, click, release } = await playwrightOn(
    context,
    `${SHOP}<button onclick="fetch('/api/token?held').then(() => ${post('/api/pay?status=500')}).then(() => {
       this.after('Done'); missing() })">Pay</button>`,
  );
  const { data } = await session.watch(async () => {
    await click('Pay');
    await click('Open');
    release();
    await page.getByText('Done').waitFor();
  });
  assert.deepEqual(
    data.faults.map(({ kind }) => kind),
    ['lost_write', 'script_error'],
  );
  assert.equal(data.steps[1].ok, true);
});

test('frames of any origin and popups are watched', async (context) => {
  const { session, page, click } = await playwrightOn(context, {
    '/': `<iframe name=near src=/near></iframe><iframe name=far src={{OTHER}}/far></iframe>
      <button onclick="window.open('/popup')">Pop</button>
      <script>onmessage = ({ data }) => (document.body.append('Told'), data && ${post('/api/told?status=500')})</script>`,
    '/near': `<button onclick="parent.document.body.append('From near')">Go</button>`,
    '/far': `<button onclick="parent.postMessage('', '*')">Tell</button><button onclick="parent.postMessage('save', '*')">Go</button>`,
    '/popup': SHOP,
  });
  const inFrame = async (name, button) =>
    (await session.watch(() => page.frame(name).getByText(button).click())).verify;
  assert.match((await inFrame('near', 'Go')).reason, /From near/);
  assert.match((await inFrame('far', 'Tell')).reason, /Told/);
  assert.match((await inFrame('far', 'Go')).reason, /told.* 500/);
  const watched = await session.watch(async () => {
    const [popup] = await Promise.all([page.waitForEvent('popup'), click('Pop')]);
    await popup.getByText('Send').click();
  });
  assert.deepEqual(summaryOf(watched), ['click button "Pop": changed', 'click button "Send": failed']);
});

test('a dialog is part of its step, whoever answers it', async (context) => {
  const { session, page, click } = await playwrightOn(
    context,
    `<button onclick="confirm('Sure?') && this.after('Removed')">Remove</button>`,
  );
  assert.equal((await session.watch(() => click('Remove'))).verify.verdict, 'no_effect');
  assert.equal((await session.watch(() => click('Remove'), { dialog: 'accept' })).verify.verdict, 'changed');
  page.on('dialog', (dialog) => dialog.accept());
  assert.equal((await session.watch(() => click('Remove'))).verify.verdict, 'changed');
});

test('a page that the client writes, and a request that it holds, are watched', async (context) => {
  const { session, page, click, origin } = await playwrightOn(context, SHOP);
  await page.route('**/api/save', (route) => route.fulfill({ status: 503 }));
  const watched = await session.watch(() => click('Save').then(() => page.goto(origin)));
  assert.deepEqual(summaryOf(watched), ['click button "Save": failed', 'goto: verified']);
  await page.setContent(`<button onclick="this.after('Written')">Write</button>`);
  assert.match((await session.watch(() => click('Write'))).verify.reason, /Written/);
});

test('with no watch, steps are in events and in the report, and secrets are not', async (context) => {
  const { session, page, click } = await playwrightOn(
    context,
    `<input aria-label=Password type=password><input aria-label=CVC><input aria-label="API key">${SHOP}`,
    { trace: true },
  );
  const calls = [];
  session.on('call', (call) => call.watched && calls.push(call));
  const secrets = { Password: 'maple orbit 58', CVC: '737', 'API key': 'quiet-lantern' };
  for (const [label, text] of Object.entries(secrets)) await page.getByLabel(label).pressSequentially(text);
  await click('Send');
  const report = (await session.report({ format: 'markdown' })).data.text;
  assert.match(report, /click button "Send"\s+\*\*failed/);
  assert.deepEqual(
    calls.slice(-2).map(({ op, subject, ok }) => [op, subject, ok]),
    [
      ['fill', 'textbox "API key"', true],
      ['click', 'button "Send"', false],
    ],
  );
  assert.doesNotMatch(report + JSON.stringify(calls), /maple|"737|lantern/);
});

test('a download, a tab, a URL or a text that an earlier step brings is no result of a dead button', async (context) => {
  const later = (name, script) => `<button onclick="${post('/api/wait?held')}.then(() => ${script})">${name}</button>`;
  for (const [script, options] of [
    ["window.open('/')", {}],
    ['document.open()', {}],
    ["(document.body.style.background = 'black')", {}],
    ["history.pushState(null, '', '/done')", {}],
    ["this.after('Saved')", { expectText: 'Saved' }],
  ]) {
    const { session, click, release } = await playwrightOn(context, `${later('First', script)}<button>Dead</button>`);
    const { data } = await session.watch(async () => (await click('First'), await click('Dead'), release()), options);
    assert.equal(data.steps[1].ok, false, `${script}: ${data.steps[1].verify}`);
  }
});

test('a watch waits for the write that a step put off, and one with no answer is a fault', async (context) => {
  const { session, page, click } = await playwrightOn(
    context,
    `<input aria-label=Note oninput="setTimeout(() => ${post('/api/note?status=500')}, 800)"><input type=checkbox>
    <button onclick="this.after('Kept'); ${post('/api/keep?held')}">Keep</button>`,
  );
  const debounced = await session.watch(async () => {
    await page.getByLabel('Note').fill('a');
    await page.getByRole('checkbox').check();
  });
  assert.match(debounced.verify.reason, /POST \/api\/note.* got HTTP 500/);
  assert.deepEqual([debounced.ok, debounced.data.faults.length], [false, 1]);
  const unanswered = await session.watch(() => click('Keep'), { timeoutMs: 700 });
  assert.deepEqual([unanswered.ok, unanswered.data.faults[0].kind], [false, 'lost_write']);
});

test('a search that gives up its request for the next has lost nothing', async (context) => {
  const search = `window.last?.abort(); last = new AbortController();
    fetch('/api/find' + (value.length < 3 ? '?held' : ''), { method: 'POST', body: value, signal: last.signal }).catch(() => {})`;
  const { session, page } = await playwrightOn(context, `<input aria-label=Find oninput="${search}">`);
  const { ok, data, verify } = await session.watch(() => page.getByLabel('Find').pressSequentially('abc'));
  assert.deepEqual([ok, data.faults], [true, []], `${verify}`);
});
