// Who may connect, what they see, and what is left when they go.
import assert from 'node:assert/strict';
import { on, once } from 'node:events';
import { test } from 'node:test';

import { chromium } from '@playwright/test';
import puppeteer from 'puppeteer-core';
import { Browser } from 'surehand';
import { WebSocket } from 'ws';

import { browserArgs, launch, playwrightOn, site } from './support.mjs';

async function rawClient(url) {
  const socket = new WebSocket(url);
  const messages = on(socket, 'message');
  await once(socket, 'open');
  async function answerTo(text) {
    socket.send(text);
    for (;;) {
      const message = JSON.parse((await messages.next()).value[0]);
      if (!message.method) return message;
    }
  }
  let id = 0;
  const ask = (method, params, sessionId) => answerTo(JSON.stringify({ id: ++id, method, params, sessionId }));
  async function attachToPage() {
    const { targetId } = (await ask('Target.getTargets')).result.targetInfos.find(({ type }) => type === 'page');
    return (await ask('Target.attachToTarget', { targetId, flatten: true })).result.sessionId;
  }
  return { socket, answerTo, ask, attachToPage };
}

test('a wrong token and a web page are refused', async (context) => {
  const { session, url } = await launch(context);
  assert.match(url, /^ws:\/\/127\.0\.0\.1:\d+\/.*[\da-f]{48}$/);
  assert.equal((await session.endpoint()).data.url, url);
  const statusOf = async (...how) => (await once(new WebSocket(...how), 'unexpected-response'))[1].statusCode;
  assert.equal(await statusOf(url.slice(0, -1)), 401);
  assert.equal(await statusOf(new URL('/', url)), 401);
  assert.equal(await statusOf(url, { origin: 'https://shop.example' }), 403);
  const tools = session.tools('anthropic').map(({ name }) => name);
  assert.ok(!tools.includes('endpoint'));
  await session.close();
  assert.equal((await once(new WebSocket(url), 'error'))[0].code, 'ECONNREFUSED');
});

test('garbage is answered with errors, and the client and the session go on', async (context) => {
  const { session, url } = await launch(context);
  const client = await rawClient(url);
  for (const text of ['{', '[]', '{"id":"a","method":"x"}', '{"id":7}', '{"id":8,"method":"x","params":3}']) {
    assert.equal((await client.answerTo(text)).error.code, -32600, text);
  }
  assert.match((await client.ask('Page.enable', {}, 'NO-SUCH')).error.message, /not found/);
  assert.match((await client.ask('No.such')).error.message, /wasn't found/);
  assert.match((await client.ask('Browser.getVersion')).result.product, /Chrome/);
  assert.deepEqual((await client.ask('Browser.close')).result, {});
  assert.equal((await session.goto('data:text/html,Here')).verify.verdict, 'verified');
});

test('a client that crashes leaves no key or button down, and makes no click', async (context) => {
  const { origin } = await site(context, {
    '/': `<button style="width:99px;height:99px">Pay</button><script>heard = [];
      for (const type of ['keyup', 'pointerup', 'click']) addEventListener(type, () => heard.push(type));
      released = new Promise((resolve) => addEventListener('keyup', resolve)).then(() => heard)</script>`,
  });
  const { session, url } = await launch(context);
  await session.goto(origin);
  const client = await rawClient(url);
  const page = await client.attachToPage();
  await client.ask('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Shift', code: 'ShiftLeft' }, page);
  await client.ask(
    'Input.dispatchMouseEvent',
    { type: 'mousePressed', x: 50, y: 50, button: 'left', clickCount: 1 },
    page,
  );
  client.socket.terminate();
  assert.deepEqual((await session.eval('released')).data.value, ['pointerup', 'keyup']);
});

test('the session and a client share tabs, and dialogs go to whoever acts', async (context) => {
  const { session, page, click, browser, origin } = await playwrightOn(context, {
    '/': `<button onclick="alert('Hello'); this.after(confirm('Sure?') ? 'Agreed' : 'Declined')">Ask</button>
      <a href="/file" download="a.json">Get</a>`,
  });
  const heard = [];
  page.on('dialog', (dialog) => heard.push(dialog.message()) && dialog.dismiss());
  await click('Ask');
  assert.deepEqual(heard, ['Hello', 'Sure?']);
  assert.match((await session.click('Ask', { dialog: 'accept' })).verify.changes.join(), /Agreed/);
  assert.equal(heard.length, 2);
  const download = page.waitForEvent('download');
  await page.getByText('Get').click();
  assert.ok(await (await download).path());

  await browser.close();
  await session.goto(origin);
  assert.match((await session.click('Get')).verify.downloads[0].path, /a.*\.json$/);
});

test('in a shared browser a client sees only its own session', async (context) => {
  const { origin } = await site(context, { '/mine': '<title>Mine</title>', '/theirs': '<title>Theirs</title>' });
  const shared = await Browser.launch({ browserArgs });
  context.after(() => shared.close());
  const [mine, theirs] = [shared.session(), shared.session()];
  await theirs.goto(`${origin}/theirs`);
  await theirs.eval('document.cookie = "who=theirs"');
  await mine.goto(`${origin}/mine`);
  await mine.eval('document.cookie = "who=mine"');
  const { url } = (await mine.endpoint()).data;

  const browser = await chromium.connectOverCDP(url);
  const [own] = browser.contexts();
  assert.deepEqual(await Promise.all(own.pages().map((page) => page.title())), ['Mine']);
  assert.deepEqual(
    (await own.cookies()).map(({ value }) => value),
    ['mine'],
  );
  await theirs.newTab({ url: `${origin}/theirs` });
  await (await own.newPage()).goto(`${origin}/mine`);
  await (await browser.newPage()).goto(`${origin}/mine`);
  assert.equal(own.pages().length, 2);
  assert.equal((await mine.tabs()).data.tabs.length, 3);
  await browser.close();

  const other = await puppeteer.connect({ browserWSEndpoint: url });
  assert.ok(other.targets().every((target) => !target.url().includes('theirs')));
  assert.equal(await (await other.pages())[0].title(), 'Mine');
  await other.close();
  assert.deepEqual(
    (await theirs.tabs()).data.tabs.map(({ title }) => title),
    ['Theirs', 'Theirs'],
  );
  assert.equal((await mine.goto(`${origin}/mine`)).verify.title ?? 'Mine', 'Mine');
});
