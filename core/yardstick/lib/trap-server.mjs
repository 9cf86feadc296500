// Serves the trap pages and records what really happened on them.
import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { listen } from './server.mjs';

const MAX_WAIT_MS = 30_000;
const TRUTH_JS = `window.truth = (label) => void navigator.sendBeacon('/truth', label);\n`;
const NOT_FOUND = '<!doctype html><title>Not found</title><h1>This page does not exist</h1>';

export async function serveTraps(folder) {
  const labels = [];
  let flakyCalls = 0;

  async function readPage(path) {
    if (!/^\/[\w.-]+\.(html|js)$/.test(path)) return null;
    const html = await readFile(join(folder, path), 'utf8').catch(() => null);
    return html?.replaceAll('{{ORIGIN}}', origin).replaceAll('{{CROSS}}', crossOrigin) ?? null;
  }

  async function handle(req, res) {
    const { pathname: path, searchParams: query } = new URL(req.url, origin);
    const send = (status, type = 'text/plain', body = '', headers = {}) =>
      res
        .writeHead(status, { 'content-type': `${type}; charset=utf-8`, 'cache-control': 'no-store', ...headers })
        .end(body);
    const sendAfter = (ms, status) => {
      const timer = setTimeout(send, Math.min(ms, MAX_WAIT_MS), status, 'application/json', JSON.stringify({ status }));
      res.on('close', () => clearTimeout(timer));
    };

    if (path.startsWith('/api/')) {
      for (const what of ['origin', 'methods', 'headers']) res.setHeader(`access-control-allow-${what}`, '*');
      if (req.method === 'OPTIONS') return send(204);
    }
    // Each `say` is one server-sent event, `every` ms apart; with `open` the stream is never ended.
    if (path === '/api/stream') {
      res.writeHead(200, { 'content-type': 'text/event-stream', 'cache-control': 'no-store' }).flushHeaders();
      for (const words of query.getAll('say')) {
        await sleep(Number(query.get('every')) || 200);
        res.write(`data: ${words}\n\n`);
      }
      return query.has('open') || res.end();
    }
    if (path === '/truth.js') return send(200, 'text/javascript', TRUTH_JS);
    if (path === '/truth') {
      labels.push(await text(req));
      return send(204);
    }
    const status = path.match(/^\/api\/status\/([2-5]\d\d)$/)?.[1];
    if (status) return sendAfter(Number(query.get('delay')) || 0, Number(status));
    if (path === '/api/flaky') return sendAfter(0, ++flakyCalls > Number(query.get('failures')) ? 200 : 503);
    if (path === '/api/json')
      return send(
        200,
        'application/json',
        JSON.stringify({ ...JSON.parse(query.get('body')), filler: 'x'.repeat(Number(query.get('pad'))) || undefined }),
      );
    if (path === '/redirect')
      return send(302, 'text/plain', '', { location: new URL(query.get('to'), origin).pathname });
    if (path === '/api/hang') return sendAfter(MAX_WAIT_MS, 504);
    if (path === '/download') {
      labels.push('downloaded');
      return send(200, 'text/csv', 'item,count\nbolts,12\n', {
        'content-disposition': 'attachment; filename="report.csv"',
      });
    }
    if (path === '/favicon.ico') return send(204);
    const html = await readPage(path);
    return send(
      html === null ? 404 : 200,
      html !== null && path.endsWith('.js') ? 'text/javascript' : 'text/html',
      html ?? NOT_FOUND,
    );
  }

  const server = await listen((req, res) => handle(req, res).catch(() => res.destroy()));
  const [origin, crossOrigin] = [server.origin, `http://localhost:${server.port}`];
  // A WebSocket that answers each of its first `answers` text messages with every `say` (under 126 bytes), each after its `delay` in ms.
  const sockets = new Set();
  server.http.on('upgrade', (req, socket) => {
    const query = new URL(req.url, origin).searchParams;
    const accept = createHash('sha1')
      .update(`${req.headers['sec-websocket-key']}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`)
      .digest('base64');
    let answers = Number(query.get('answers') ?? Infinity);
    const say = (words, nth) =>
      setTimeout(
        () => socket.write(Buffer.from([0x81, Buffer.byteLength(words), ...Buffer.from(words)])),
        Number(query.getAll('delay')[nth]) || 0,
      );
    sockets.add(socket.on('error', () => {}));
    socket.write(
      `HTTP/1.1 101 Switching Protocols\r\nupgrade: websocket\r\nconnection: upgrade\r\nsec-websocket-accept: ${accept}\r\n\r\n`,
    );
    socket.on('data', (frame) => frame[0] === 0x81 && answers-- > 0 && query.getAll('say').forEach(say));
  });

  return {
    origin,
    truths: () => [...labels],
    close() {
      for (const socket of sockets) socket.destroy();
      server.close();
    },
  };
}
