// A loopback proxy in front of an app, which can keep the browser's writes from reaching it.
import { request as send } from 'node:http';
import { connect } from 'node:net';
import { listen } from '../lib/server.mjs';

export const FAULTS = {
  'http-500': "a write is answered with a gateway's error page",
  reset: "a write's connection is cut",
  'signed-out': 'the cookies and the Authorization header are gone',
  'socket-mute': 'what the page sends over a socket is lost, and the socket stays open',
  'socket-closed': 'sockets are closed, and new ones refused',
};
const READS = new Set(['GET', 'HEAD', 'OPTIONS']);

export async function startProxy(port) {
  let chosen = null;
  let isDue = () => true;
  const faultNow = () => (chosen && isDue() ? chosen : null);
  let hits = 0;
  const sockets = new Set();
  const writes = [];

  const server = await listen((request, response) => {
    const [isWrite, fault] = [!READS.has(request.method), faultNow()];
    if (isWrite) writes.push(`${request.method} ${request.url.split('?')[0]}`);
    if (isWrite && fault === 'reset') return (hits++, request.socket.destroy());
    if (isWrite && fault === 'http-500')
      return (hits++, response.writeHead(500, { 'content-type': 'text/html' }).end('<h1>Internal Server Error</h1>'));
    const headers = { ...request.headers };
    if (fault === 'signed-out' && (headers.cookie || headers.authorization)) {
      hits++;
      delete headers.cookie;
      delete headers.authorization;
    }
    const onward = send({ host: '127.0.0.1', port, path: request.url, method: request.method, headers }, (answer) => {
      response.writeHead(answer.statusCode, answer.rawHeaders).flushHeaders();
      answer.on('error', () => response.destroy()).pipe(response);
    });
    onward.on('error', () => response.destroy());
    response.on('close', () => onward.destroy());
    request.pipe(onward);
  });

  server.http.on('upgrade', (request, page, head) => {
    if (faultNow() === 'socket-closed') return (hits++, page.destroy());
    const app = connect(port, '127.0.0.1');
    const end = () => (sockets.delete(page), page.destroy(), app.destroy());
    for (const side of [page, app]) side.on('error', end).on('close', end);
    const headers = Object.entries(request.headers).map(([name, value]) => `${name}: ${value}\r\n`);
    app.write(`GET ${request.url} HTTP/1.1\r\n${headers.join('')}\r\n`);
    app.write(head);
    app.pipe(page);
    page.on('data', (bytes) => (faultNow() === 'socket-mute' ? hits++ : app.write(bytes)));
    sockets.add(page);
  });

  return {
    origin: server.origin,
    /** How often the present fault has had something to act on. */
    hits: () => hits,
    /** The method and path of each write so far. */
    writes: () => writes,
    /** With `from`, the fault acts only while that gives true. */
    set(next, from = () => true) {
      [chosen, isDue, hits] = [next, from, 0];
      if (faultNow() !== 'socket-closed') return;
      hits += sockets.size;
      for (const socket of sockets) socket.destroy();
    },
    close() {
      for (const socket of sockets) socket.destroy();
      server.close();
    },
  };
}
