// A server on loopback in the place of a provider's API.

import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

/** Gives the address of a server that lasts as long as the test. */
export async function serve(context, handler) {
  const server = createServer(handler);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  context.after(() => server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

/** `turn` makes each answer from the requests so far. `env` leads both providers' clients to it. */
export async function scriptedModel(context, turn) {
  const requests = [];
  const url = await serve(context, async (request, response) => {
    requests.push(await json(request));
    response.setHeader('content-type', 'application/json').end(JSON.stringify(turn(requests)));
  });
  const keys = { ANTHROPIC_API_KEY: 'none', OPENAI_API_KEY: 'none' };
  return { url, requests, env: { ...process.env, ...keys, ANTHROPIC_BASE_URL: url, OPENAI_BASE_URL: url } };
}

export function openaiResponse(...output) {
  const usage = { input_tokens: 1, output_tokens: 1 };
  return { id: 'resp', object: 'response', created_at: 1, model: 'scripted', status: 'completed', output, usage };
}
