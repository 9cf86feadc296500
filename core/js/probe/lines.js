// Follows cause through whatever answers in its own time: workers, sockets and event streams.
import { LOAD, OLD, currentCause, enter, isRunning } from './cause.js';
import { Connection } from './connections.js';
import { endJob, finishJob, startJob } from './jobs.js';
import { afterGet, afterNew, listen, now, wrap } from './natives.js';
import { inOrder, post } from './outbox.js';

/**
 * @typedef {object} Line
 * @property {number} cause Who spoke on it last.
 * @property {number} heardAt When it last brought something that may have been unasked for.
 * @property {boolean} [owes] Whether it has been silent since it was spoken to.
 * @property {import('./jobs.js').Job} [awaited]
 * @property {Connection} [connection] If its far end is a server.
 * @property {boolean} [isShared] If its far end is a worker that tabs share.
 */

const RECENT_MS = 2000;
const CONNECTIONS_KEPT = 50;
/** @type {WeakMap<object, Line>} */
const lines = new WeakMap();
/** @type {Set<Line>} Those with a connection. */
const remote = new Set();
let heardOldAt = -Infinity;
let action = { awaitsReplies: true, askedWorker: false, askedSharedWorker: false };

/** @param {EventTarget} source @param {Partial<Line>} [traits] @returns {Line} */
function follow(source, traits) {
  /** @type {Line} */
  const line = { cause: currentCause(), heardAt: -Infinity, ...traits };
  lines.set(source, line);
  for (const type of ['open', 'message', 'error', 'close']) listen(source, type, (event) => hear(line, event));
  return line;
}

/** @param {WebSocket | EventSource} source */
function followRemote(source) {
  const line = follow(source, { connection: new Connection(source) });
  for (const old of remote) if (remote.size >= CONNECTIONS_KEPT) remote.delete(old);
  remote.add(line);
  return line;
}

/** @param {Line} line @param {Event} event */
function hear(line, event) {
  line.connection?.hear(event);
  const isAnswer = isRunning(line.cause) && (line.cause !== LOAD || line.awaited !== undefined);
  // On a line that talks by itself, any message may be the reply, or may not.
  const talks = now() - line.heardAt < RECENT_MS;
  enter(isAnswer ? line.cause : OLD, talks);
  if (!isAnswer || (talks && !line.owes)) heardOldAt = line.heardAt = now();
  line.owes = false;
  if (!line.awaited || !isAnswer || talks) return;
  finishJob(line.awaited);
  line.awaited = undefined;
}

/** @param {Line | undefined} line */
function speak(line) {
  if (!line || !isRunning(currentCause())) return;
  line.cause = currentCause();
  line.owes = true;
  action.askedWorker ||= !line.connection;
  action.askedSharedWorker ||= line.isShared === true;
  if (line.awaited) endJob(line.awaited);
  const kind = line.connection ? 'message' : 'reply';
  line.awaited = action.awaitsReplies || !line.connection ? startJob(kind, () => '') : undefined;
}

/** An app that takes a command by HTTP may tell of its end on any connection that it has. */
export function expectPushes() {
  for (const line of remote) {
    if (!line.connection?.expectPush()) continue;
    [line.cause, line.owes] = [currentCause(), true];
  }
}

/** @param {boolean} awaitsReplies False if the sockets are known to leave such an action unanswered. */
export function resetLines(awaitsReplies = true) {
  action = { awaitsReplies, askedWorker: false, askedSharedWorker: false };
  for (const { connection } of remote) connection?.reset();
}

/** What the action has asked of workers. */
export function workersAsked() {
  return { any: action.askedWorker, shared: action.askedSharedWorker };
}

/** What has gone over the connections. Each message is given only once. */
export function takeTraffic() {
  const all = [...remote].flatMap(({ connection }) => connection ?? []);
  return all.flatMap((connection) => connection.take(all) ?? []);
}

export function noteOldNews() {
  heardOldAt = now();
}

/** Whether news has been arriving that no action asked for. */
export function isHearing() {
  return now() - heardOldAt < RECENT_MS;
}

function followWorkers() {
  for (const name of ['Worker', 'BroadcastChannel']) afterNew(name, (made) => follow(made));
  afterNew('SharedWorker', ({ port }) => follow(port, { isShared: true }));
  for (const owner of [Worker.prototype, MessagePort.prototype]) {
    wrap(owner, 'postMessage', (proceed, _, self) => (proceed(), speak(lines.get(self))));
  }
  /** @type {Line | undefined} */
  let service;
  // To ask for it throws in a sandboxed frame, so the page has to ask first.
  afterGet(Navigator.prototype, 'serviceWorker', (_, container) => (service ??= follow(container, { isShared: true })));
  wrap(window.ServiceWorker?.prototype, 'postMessage', (proceed) => (proceed(), speak(service)));
}

export function followLines() {
  followWorkers();
  for (const name of ['WebSocket', 'EventSource']) afterNew(name, (made) => speak(followRemote(made)));
  wrap(WebSocket.prototype, 'send', (proceed, args, socket) =>
    post(socket, args, () => {
      proceed();
      // A socket may be older than the probe.
      const line = lines.get(socket) ?? followRemote(socket);
      line.connection?.send();
      speak(line);
    }),
  );
  for (const type of [WebSocket, EventSource]) {
    wrap(type.prototype, 'close', (proceed, _, self) =>
      inOrder(self, () => (proceed(), lines.get(self)?.connection?.close())),
    );
  }
  // A stream's events have names of the server's choosing.
  wrap(EventSource.prototype, 'addEventListener', (proceed, [type], stream) => {
    const line = lines.get(stream);
    if (line?.connection?.isNewEventType(type)) listen(stream, type, (event) => hear(line, event));
    return proceed();
  });
}
