import { once } from 'node:events';
import { createServer } from 'node:http';

import { chromium } from '@playwright/test';
import { Session } from 'surehand';

export const browserArgs = [
  '--disable-gpu',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
];

/**
 * Serves `pages` by path, with `{{OTHER}}` as this server under another site's name. Any other path answers `{}`, with the
 * `status` of its query. One that has `held` waits for `release()`.
 */
export async function site(context, pages) {
  const [writes, held] = [[], resolvers()];
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, origin);
    if (request.method !== 'GET') writes.push(`${request.method} ${pathname}`);
    if (searchParams.has('held')) await held.promise;
    const page = pages[pathname]?.replaceAll('{{OTHER}}', origin.replace('127.0.0.1', 'localhost'));
    response.writeHead(Number(searchParams.get('status') ?? 200), {
      'content-type': page ? 'text/html; charset=utf-8' : 'application/json',
    });
    response.end(page ? `<!doctype html>${page}` : '{}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;
  context.after(() => (server.close(), server.closeAllConnections()));
  return { origin, writes, release: held.resolve };
}

function resolvers() {
  let resolve;
  return { promise: new Promise((done) => (resolve = done)), resolve };
}

export async function launch(context, options) {
  const session = await Session.launch({ browserArgs, strict: false, ...options });
  context.after(() => session.close());
  return { session, url: (await session.endpoint()).data.url };
}

/** Playwright, in a session's browser, at the first of `pages`. */
export async function playwrightOn(context, pages, options) {
  const served = await site(context, typeof pages === 'string' ? { '/': pages } : pages);
  const { session, url } = await launch(context, options);
  const browser = await chromium.connectOverCDP(url);
  const page = await browser.contexts()[0].newPage();
  await page.goto(served.origin);
  const click = (name, options) => page.getByRole('button', { name, exact: true }).click(options);
  return { ...served, session, url, browser, page, click };
}

/** Each step as `op subject: verdict`. */
export function summaryOf({ data }) {
  return data.steps.map(({ op, subject, verify }) => `${[op, subject].join(' ').trim()}: ${verify.verdict}`);
}
