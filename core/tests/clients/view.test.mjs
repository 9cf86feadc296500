// The live view, used by a person in a real browser.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { after, test } from 'node:test';

import { Session } from 'surehand';
import { WebSocket } from 'ws';

import { FLAGS, User } from '../../cli/tests/mcp/support.mjs';
import { browserArgs, site } from './support.mjs';
import { execWithView, expect, launchBrowser, textsIn, Viewer } from './viewer.mjs';

const browser = await launchBrowser();
after(() => browser.close());

const ROWS =
  '<style>body { margin: 0 } .row { display: block; box-sizing: border-box; width: 400px; height: 50px }</style>';
const PAGES = {
  '/': `<title>Orders</title><button onclick="this.after('Added ' + ++count)">Add</button><script>count = 0</script>
    <button onclick="fetch('/api/save?status=500', { method: 'POST' })">Save</button><button>Wait</button>
    <form method=post action=/done><input name=order value=17 aria-label=Order><button>Charge customer</button></form>
    <button onclick="fetch('/api/orders/17', { method: 'DELETE' }).then(() => this.after('Gone'))">Tidy</button>`,
  '/held': '<body style="background: black"><form method=post action=/done><button>Frobnicate</button></form>',
  '/done': '<title>Done</title><h1>Charged</h1>',
  '/note': `${ROWS}<title>Note</title><input class=row id=note aria-label=Note>
    <button class=row onclick="fetch('/api/notes', { method: 'POST' }).then(() => said.append('Kept ', note.value))">Keep</button>
    <button class=row onclick="said.append(confirm('Sure?') ? 'Agreed' : 'Refused')">Ask</button>
    <p id=said></p><div style="height: 3000px"></div>`,
};
const rowAt = (nth) => [100, 25 + 50 * nth];

/** A session of `exec` at a page, and a person who watches it. */
async function watched(context, path, ...flags) {
  const [user, served] = [new User(context), await site(context, PAGES)];
  const agent = await execWithView(user, ...flags);
  const viewer = await Viewer.open(context, browser, agent.url);
  assert.equal((await agent.ask('goto', { url: served.origin + path })).ok, true);
  await expect(viewer.picture).toBeVisible();
  return { user, viewer, ...served, ...agent };
}

test('over MCP with no elicitation, one write is approved and one denied', async (context) => {
  const [user, { origin, writes }] = [new User(context), await site(context, PAGES)];
  const { says } = await user.connect(user.stdio('--view'), '2025-11-25');
  await says('goto', { url: origin }, /^verified/);
  await says('click', { target: 'Charge customer' }, /no callback or desktop dialog/);
  const url = user.run('view').trim();
  const viewer = await Viewer.open(context, browser, url);
  await expect(viewer.steps).toHaveCount(2);
  const card = viewer.page.getByRole('group', { name: 'Approval' });

  const denied = says('click', { target: 'Tidy' }, /it was not given/);
  await expect(card).toContainText(`DELETE ${origin}/api/orders/17`);
  await expect(card.getByRole('img')).toBeVisible();
  await expect(card.locator('.outline')).toBeVisible();
  await viewer.button('Deny').click();
  await denied;
  assert.deepEqual(writes, []);

  const approved = says('click', { target: 'Charge customer' }, /\(approved\)/);
  await expect(card).toContainText(/POST .*\/done.*17/s);
  await viewer.page.reload();
  await expect(card.getByRole('img')).toBeVisible();
  await viewer.button('Approve').click();
  await approved;
  assert.deepEqual(writes, ['POST /done']);
  await expect(viewer.steps.first()).toContainText('approved by a person');
  assert.equal(textsIn(join(user.env.SUREHAND_HOME, 'traces')).includes(url.split('=')[1]), false);
  assert.deepEqual(viewer.errors, []);
});

test('a form whose request is held is shown as it was sent', async (context) => {
  const { viewer, ask, origin, writes } = await watched(context, '/', '--approvals=ask');
  const steps = [
    { op: 'goto', url: `${origin}/held` },
    { op: 'click', target: 'Frobnicate' },
  ];
  const sent = ask('batch', { steps });
  await viewer.shows('Waiting for approval');
  await expect(viewer.page.locator('.question .outline')).toBeVisible();
  assert.equal(await viewer.inkIn([300, 300, 50, 50]), 1);
  await viewer.button('Approve').click();
  assert.deepEqual([(await sent).ok, writes], [true, ['POST /done']]);
});

test('an approval can last, and silence or a closed view is a no', async (context) => {
  const { viewer, ask, writes, origin } = await watched(context, '/', '--approvals=ask');
  const first = ask('click', { target: 'Tidy' });
  await viewer.button('Allow from now on').click();
  assert.equal((await first).ok, true);
  await ask('goto', { url: origin });
  assert.equal((await ask('click', { target: 'Tidy' })).ok, true);

  const unanswered = ask('click', { target: 'Charge customer' });
  await viewer.shows('Waiting for approval');
  await viewer.page.close();
  assert.match((await unanswered).error.message, /the live view was closed/);
  assert.deepEqual(writes, ['DELETE /api/orders/17', 'DELETE /api/orders/17']);
});

test('a reload and a broken tunnel lose no step, and each step can be explained', async (context) => {
  const { url, ask } = await watched(context, '/');
  const sockets = [];
  const tunnel = createServer((near) => {
    const far = connect(new URL(url).port, '127.0.0.1');
    for (const end of [near, far]) sockets.push(end.on('error', () => {}));
    near.pipe(far).pipe(near);
  });
  await once(tunnel.listen(0, '127.0.0.1'), 'listening');
  const { port } = tunnel.address();
  const cut = () => sockets.splice(0).forEach((socket) => socket.destroy());
  context.after(() => (tunnel.close(), cut()));
  const viewer = await Viewer.open(context, browser, url.replace(/127.0.0.1:\d+/, `localhost:${port}`));
  await ask('click', { target: 'Add' });
  await expect(viewer.steps.first()).toContainText('Added 1');
  await expect(viewer.page.locator('#picture .outline')).toBeVisible();

  tunnel.close();
  cut();
  await viewer.shows('Disconnected');
  await ask('click', { target: 'Save' });
  tunnel.listen(port, '127.0.0.1');
  await expect(viewer.steps.locator('.number')).toHaveText(['3', '2', '1']);
  await viewer.page.reload();
  await expect(viewer.steps.locator('.number')).toHaveText(['3', '2', '1']);

  await viewer.page.getByRole('radio', { name: 'Not ok' }).check();
  const failed = viewer.steps.filter({ visible: true });
  await expect(failed).toContainText([/failed.*POST \/api\/save.*500/s]);
  await failed.getByRole('button', { name: 'Explain' }).click();
  await expect(failed.locator('pre')).toContainText('write_failed');
});

test('a takeover holds the agent back, hides what was typed, and tells what changed', async (context) => {
  const { viewer, ask, answers, writes, user } = await watched(context, '/note', '--trace', '--approvals=ask');
  await viewer.takeOver();
  const told = await ask('snapshot', { timeout_ms: 1 });
  assert.deepEqual([told.verify.verdict, told.error.code], ['not_done', 'needs_human']);
  const waiting = ask('click', { target: 'Keep' });
  await ask('status');

  await viewer.clickAt(...rowAt(0));
  await viewer.page.keyboard.type('qince');
  for (let nth = 0; nth < 4; nth++) await viewer.page.keyboard.press('ArrowLeft');
  await viewer.page.keyboard.type('u');
  await viewer.page.keyboard.press('End');
  await viewer.page.context().grantPermissions(['clipboard-write']);
  await viewer.page.evaluate(() => navigator.clipboard.writeText(' jam'));
  await viewer.page.keyboard.press('ControlOrMeta+V');
  await viewer.clickAt(...rowAt(1));
  await expect.poll(() => writes).toEqual(['POST /api/notes']);
  await viewer.clickAt(...rowAt(2));
  await expect(viewer.page.locator('#dialog')).toContainText('Sure?');
  await viewer.button('OK').click();
  await viewer.handBack();

  const { error, verify } = await waiting;
  assert.deepEqual([error.code, writes.length], ['stale', 1]);
  assert.match(verify.meanwhile.join('\n'), /^a person took over.*\+ Kept \(hidden\)/s);
  assert.match((await ask('snapshot')).data.text, /Agreed/);
  assert.equal((await ask('assert_that', { target: 'Note', value: 'quince jam' })).ok, true);
  await ask('report');
  assert.doesNotMatch(answers.join() + textsIn(user.env.SUREHAND_HOME), /qu?ince/);
});

test('a typed word that the address had before stays readable there', async (context) => {
  const { viewer, ask, origin } = await watched(context, '/note');
  await viewer.takeOver();
  await viewer.clickAt(...rowAt(0));
  await viewer.page.keyboard.type('note');
  await viewer.handBack();
  const { data, verify } = await ask('snapshot');
  assert.equal(verify.url, `${origin}/note`);
  assert.match(data.text, /textbox "Note" \S+ = \(hidden\)/);
});

test('a typed word is hidden from the agent, but not in surehand’s own words or from the person', async (context) => {
  const { viewer, ask, origin } = await watched(context, '/note', '--approvals=ask');
  await viewer.takeOver();
  for (const word of ['failed', 'not']) {
    await viewer.clickAt(...rowAt(0));
    await viewer.page.keyboard.type(word);
  }
  await viewer.page.getByLabel('Address').fill(`${origin}/?link=Plum7`);
  await viewer.page.keyboard.press('Enter');
  await expect(viewer.page.locator('#tabs')).toContainText('Orders');
  await viewer.handBack();
  await ask('view_url');
  const blind = await ask('press', { keys: 'Enter' });
  assert.deepEqual(
    [blind.error.code, blind.verify.meanwhile[0].match(/http\S+\)/)[0]],
    ['stale', `${origin}/?link=(hidden)`],
  );

  assert.match((await ask('click', { target: 'Save' })).verify.reason, /HTTP 500/);
  await expect(viewer.steps.first().locator('.verdict')).toHaveText(/^failed/);
  await ask('fill', { target: 'Order', text: 'Plum7' });
  const denied = ask('click', { target: 'Charge customer' });
  await expect(viewer.page.locator('.sent')).toContainText('Plum7');
  await viewer.button('Deny').click();
  assert.match((await denied).error.hint, /^do not try/);
});

test('the wheel scrolls the page, and Shift+Escape leaves it', async (context) => {
  const { viewer, ask } = await watched(context, '/note');
  await viewer.takeOver();
  await viewer.picture.hover();
  await viewer.page.mouse.wheel(0, 600);
  await expect.poll(() => viewer.inkIn([0, 0, 400, 150])).toBe(0);
  await viewer.page.keyboard.press('Shift+Escape');
  await viewer.page.keyboard.press('Enter');
  assert.equal((await ask('eval', { script: 'scrollY > 150' })).data.value, true);
});

test('Pause makes calls wait, and Stop cancels and refuses them', async (context) => {
  const { viewer, ask } = await watched(context, '/');
  await viewer.button('Pause').click();
  await viewer.shows('Paused');
  assert.match((await ask('click', { target: 'Add', timeout_ms: 1 })).error.message, /paused/);
  const waiting = ask('click', { target: 'Add' });
  await viewer.button('Resume').click();
  assert.match((await waiting).verify.reason, /Added 1/);

  const running = ask('wait_for', { text: 'Never', timeout_ms: 600_000 });
  await ask('status');
  await viewer.button('Stop').click();
  assert.match((await running).error.message, /stopped/);
  await viewer.takeOver();
  await viewer.handBack();
  assert.equal((await ask('click', { target: 'Add' })).error.code, 'denied');
  await viewer.button('Resume').click();
  await expect(viewer.button('Pause')).toBeVisible();
  assert.match((await ask('click', { target: 'Add' })).verify.reason, /Added 2/);
});

test('a viewer that vanishes in a takeover, or never reads, holds nothing up', async (context) => {
  const { viewer, ask, url, origin } = await watched(context, '/');
  const handedOver = ask('hand_over', { url: origin });
  await viewer.shows('Waiting for you');
  await viewer.takeOver();
  await viewer.page.close();
  assert.match((await handedOver).verify.reason, /the person is done/);
  assert.equal((await ask('click', { target: 'Add' })).ok, true);

  const socket = new WebSocket(url.replace('/?', '/socket?'), { origin: new URL(url).origin });
  context.after(() => socket.terminate());
  await once(socket, 'open');
  socket.pause();
  const steps = Array.from({ length: 50 }, () => ({ op: 'click', target: 'Add' }));
  assert.match((await ask('batch', { steps })).verify.reason, /Added 51/);
});

test('hand_over waits in the view, and may be declined', async (context) => {
  const { viewer, ask, origin } = await watched(context, '/');
  const declined = ask('hand_over', { url: `${origin}/note` });
  await viewer.shows('Waiting for you');
  await viewer.button('Not now').click();
  assert.match((await declined).error.message, /declined/);
});

test('a demonstration is recorded, and replays with other inputs', async (context) => {
  const { viewer, ask, writes } = await watched(context, '/note');
  await viewer.takeOver();
  await viewer.page.getByLabel('Name of the procedure').fill('keep');
  await viewer.button('Record').click();
  await expect(viewer.button('● Save keep')).toBeVisible();
  await viewer.clickAt(...rowAt(0));
  await viewer.page.keyboard.type('oolong');
  await viewer.clickAt(...rowAt(1));
  await expect(viewer.steps.first()).toContainText('click button "Keep"');
  await viewer.handBack();
  await expect(viewer.page.locator('#notice')).toContainText('A draft of');
  const replayed = await ask('replay', { name: 'keep', inputs: { note: 'rice' } });
  assert.deepEqual([replayed.verify.verdict, writes.length], ['verified', 2], replayed.verify.reason);
  assert.match((await ask('text')).data.text, /Kept rice/);

  await ask('reload');
  await viewer.takeOver();
  await viewer.clickAt(...rowAt(0));
  await viewer.page.keyboard.type('7');
  await expect(viewer.steps.first()).toContainText('fill textbox "Note"');
  await expect(viewer.steps.first()).not.toContainText('"7"');
});

test('a secret is dots in the picture, and markup stays text', async (context) => {
  const { viewer, ask } = await watched(context, '/');
  const secret = '██████';
  const markup = '<img src=x onerror=alert(1)>';
  const page = `<meta charset=utf-8><title>${markup}</title><body style="margin: 0; font: 80px/100px monospace">
    <div id=said></div><div style="position: fixed; top: 200px; width: 200px; height: 100px" id=mark></div><input type=password aria-label=Pin style="position: fixed; top: 400px"
    oninput="said.textContent = value; mark.style.background = value.length === 6 ? 'black' : ''">`;
  await ask('goto', { url: `data:text/html,${encodeURIComponent(page)}` });
  await ask('fill', { target: 'Pin', text: secret });
  await expect.poll(() => viewer.inkIn([10, 220, 150, 60])).toBeGreaterThan(0.9);
  assert.ok((await viewer.inkIn([10, 20, 150, 60])) < 0.5);
  await expect(viewer.page.locator('#tabs')).toContainText(markup);
  assert.deepEqual(viewer.errors, []);
});

test('a wrong token, Host or Origin is refused, and so is the agent’s own browser', async (context) => {
  const { url, ask } = await watched(context, '/');
  const respond = async (address, headers) => (await once(get(address, { headers }), 'response'))[0].resume();
  const page = await respond(url);
  assert.match(page.headers['content-security-policy'], /^default-src 'none'; script-src 'sha256-/);
  const refusals = [
    await respond(url.slice(0, -1)),
    await respond(url.replace(/\?.*/, 'socket')),
    await respond(url, { host: 'rebound.test' }),
    await respond(url.replace('/?', '/socket?'), { origin: 'http://127.0.0.1:1' }),
  ];
  assert.deepEqual(
    refusals.map(({ statusCode }) => statusCode),
    [401, 401, 403, 403],
  );

  assert.equal((await ask('goto', { url })).error.code, 'denied');
  await ask('goto', { url: `data:text/html,<a href="${url}">View</a>` });
  const followed = await ask('click', { target: 'View', expect: { text: 'may not open the live view' } });
  assert.equal(followed.ok, true, followed.verify.reason);
  assert.equal(JSON.stringify(followed).includes(url.split('=')[1]), false);
  assert.doesNotMatch((await ask('snapshot')).data.text, /Take over/);
});

test('`surehand view` shows every running session, with its earlier steps', async (context) => {
  const [user, { origin }] = [new User(context), await site(context, PAGES)];
  assert.throws(() => user.run('view'), /no session is running/);
  for (const name of ['shop', 'mail']) user.run('start', '--session', name, ...FLAGS);
  user.run('goto', 'data:text/html,<title>Inbox</title>', '--session', 'mail');
  const viewer = await Viewer.open(context, browser, user.run('view').trim());
  const { ask } = await execWithView(user);
  await ask('goto', { url: origin });
  const sessions = viewer.page.getByRole('navigation').getByRole('button');
  await expect(sessions).toHaveCount(3);
  await sessions.filter({ hasText: 'mail' }).click();
  await expect(viewer.steps).toContainText(['Inbox']);
  await sessions.filter({ hasText: 'exec 1' }).click();
  await expect(viewer.picture).toBeVisible();
  await viewer.button('Stop').click();
  await viewer.shows('Stopped');
  assert.equal((await ask('snapshot')).error.code, 'denied');
  user.run('stop', '--session', 'shop');
  await expect(sessions.filter({ hasText: 'shop' })).toContainText('Ended');
});

test('a program has a view of its own, unless the operator forbids it', async (context) => {
  const { env } = new User(context);
  const launch = async () => {
    const session = await Session.launch({ browserArgs, home: env.SUREHAND_HOME, view: true, strict: false });
    context.after(() => session.close());
    return session;
  };
  const [one, other] = [await launch(), await launch()];
  await one.goto('data:text/html,<title>First</title>');
  const [{ data }, second] = [await one.viewUrl(), await other.viewUrl()];
  assert.notEqual(data.url.split('=')[1], second.data.url.split('=')[1]);
  const viewer = await Viewer.open(context, browser, data.url, { viewport: { width: 360, height: 700 } });
  await expect(viewer.steps).toContainText(['First']);
  assert.equal(await viewer.page.evaluate(() => document.documentElement.scrollWidth), 360);
  await Promise.all([one.close(), other.close()]);
  await viewer.shows('Ended');

  mkdirSync(env.SUREHAND_HOME, { recursive: true });
  writeFileSync(join(env.SUREHAND_HOME, 'config.toml'), 'view = false');
  const forbidden = await launch();
  await assert.rejects(forbidden.viewUrl(), { code: 'denied' });
  await forbidden.close();
});
