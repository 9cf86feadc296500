import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { test } from 'node:test';

import { Session } from 'surehand';

test('api keeps every number exact', async (context) => {
  const server = createServer((request, response) => request.pipe(response)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  const session = new Session({
    services: { shop: { url } },
    secrets: { shop: { value: 'Zebra-horse-991', origins: [url] } },
  });
  context.after(() => (server.close(), session.close()));
  const [body, rate] = [{ id: 10n ** 30n + 1n, count: 2n ** 53n + 1n, price: 19.99 }, '0.12345678901234567890123'];
  const { data } = await session.api('shop', '/notes', { body: { ...body, rate: { $exact_number: rate } } });
  assert.deepEqual(data.body, { ...body, rate });
});
