// The web server of every benchmark, on a free port of loopback.
import { once } from 'node:events';
import { createServer } from 'node:http';

/** @param {import('node:http').RequestListener} handle */
export async function listen(handle) {
  const http = createServer(handle);
  await once(http.listen(0, '127.0.0.1'), 'listening');
  const { port } = /** @type {import('node:net').AddressInfo} */ (http.address());
  return { http, port, origin: `http://127.0.0.1:${port}`, close: () => http.close().closeAllConnections() };
}

/** @typedef {{ body: string | Buffer, type?: string, headers?: Record<string, string> }} File */

/** @param {(path: string) => Promise<File | undefined>} find A file that it does not give is a 404. */
export function serveFiles(find) {
  return listen(async (request, response) => {
    const { pathname } = new URL(request.url, 'http://127.0.0.1');
    const file = request.method === 'GET' && (await find(pathname).catch(() => undefined));
    if (!file) return response.writeHead(404, { 'content-type': 'text/plain' }).end('Not found');
    const { body, type = 'text/html', headers } = file;
    response
      .writeHead(200, { 'content-type': `${type}; charset=utf-8`, 'cache-control': 'no-store', ...headers })
      .end(body);
  });
}
