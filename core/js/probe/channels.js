// Follows cause through channels that answer in their own time: workers, WebSockets and event streams.
import { LOAD, OLD, currentCause, enter, isRunning, noteOldNews } from './cause.js';
import { Connection, PROMPT_MS } from './connections.js';
import { endJob, finishJob, startJob } from './jobs.js';
import { afterGet, afterNew, listen, now, wrap } from './natives.js';
import { inOrder, post } from './outbox.js';
/** @import { Job } from './jobs.js' */

/**
 * @typedef {object} Channel
 * @property {number} cause The cause of the last message that the page sent on it.
 * @property {number} askedAt When an action last sent a message on it.
 * @property {number} heardAt When it last brought something that may have been unasked for.
 * @property {boolean} [owes] Whether nothing has come since that message.
 * @property {Job} [awaited]
 * @property {Connection} [connection] If its far end is a server.
 * @property {boolean} [isShared] If its far end is a worker that tabs share.
 */

const RECENT_MS = 2000;
const CONNECTIONS_KEPT = 50;
/** @type {WeakMap<object, Channel>} */
const channels = new WeakMap();
/** @type {Set<Channel>} Those with a connection. */
const remote = new Set();
let heardOldAt = -Infinity;
let hasAny = false;
let action = { awaitsReplies: true, askedWorker: false, askedSharedWorker: false };

/** @param {EventTarget} source @param {Partial<Channel>} [traits] @returns {Channel} */
function follow(source, traits) {
  /** @type {Channel} */
  const channel = { cause: currentCause(), askedAt: -Infinity, heardAt: -Infinity, ...traits };
  channels.set(source, channel);
  hasAny = true;
  for (const type of ['open', 'message', 'error', 'close']) listen(source, type, (event) => onEvent(channel, event));
  return channel;
}

/** @param {WebSocket | EventSource} source */
function followRemote(source) {
  const channel = follow(source, { connection: new Connection(source) });
  for (const old of remote) if (remote.size >= CONNECTIONS_KEPT) remote.delete(old);
  remote.add(channel);
  return channel;
}

/** @param {Channel} channel @param {Event} event */
function onEvent(channel, event) {
  channel.connection?.hear(event);
  const isAnswer = isRunning(channel.cause) && (channel.cause !== LOAD || channel.awaited !== undefined);
  // On a channel that also pushes messages, any one of them may be the reply.
  const pushes = now() - channel.heardAt < RECENT_MS;
  enter(isAnswer ? channel.cause : OLD, pushes);
  if (!isAnswer) noteOldNews();
  const mayBeUnasked = !isAnswer || (pushes && !channel.owes);
  if (mayBeUnasked) heardOldAt = now();
  if (channel.connection?.isHearingHeartbeat) return;
  // A reply often comes as several messages. A channel that pushes goes on after them.
  if (mayBeUnasked && now() - channel.askedAt > PROMPT_MS) channel.heardAt = now();
  channel.owes = false;
  if (!channel.awaited || !isAnswer || pushes) return;
  finishJob(channel.awaited);
  channel.awaited = undefined;
}

/** @param {Channel | undefined} channel */
function noteSend(channel) {
  if (!channel || !isRunning(currentCause())) return;
  [channel.cause, channel.askedAt, channel.owes] = [currentCause(), now(), true];
  action.askedWorker ||= !channel.connection;
  action.askedSharedWorker ||= channel.isShared === true;
  if (channel.awaited) endJob(channel.awaited);
  const kind = channel.connection ? 'message' : 'reply';
  channel.awaited = action.awaitsReplies || !channel.connection ? startJob(kind, () => '') : undefined;
}

/** An app that takes a command by HTTP may tell of its end on any connection that it has. */
export function expectPushes() {
  for (const channel of remote) {
    if (!channel.connection?.expectPush()) continue;
    [channel.cause, channel.owes] = [currentCause(), true];
  }
}

/** @param {boolean} awaitsReplies False if the sockets are known to leave such an action unanswered. */
export function resetChannels(awaitsReplies = true) {
  action = { awaitsReplies, askedWorker: false, askedSharedWorker: false };
  for (const { connection } of remote) connection?.reset();
}

/** Whether the page has ever had a worker or a connection. */
export function hasChannels() {
  return hasAny;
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

export function noteUnaskedMessage() {
  heardOldAt = now();
}

/** Whether messages that no action asked for have come lately. */
export function getsUnaskedMessages() {
  return now() - heardOldAt < RECENT_MS;
}

function followWorkers() {
  for (const name of ['Worker', 'BroadcastChannel']) afterNew(name, (made) => follow(made));
  afterNew('SharedWorker', ({ port }) => follow(port, { isShared: true }));
  for (const owner of [Worker.prototype, MessagePort.prototype]) {
    wrap(owner, 'postMessage', (proceed, _, self) => (proceed(), noteSend(channels.get(self))));
  }
  /** @type {Channel | undefined} */
  let service;
  // To ask for it throws in a sandboxed frame, so the page has to ask first.
  afterGet(Navigator.prototype, 'serviceWorker', (_, container) => (service ??= follow(container, { isShared: true })));
  wrap(window.ServiceWorker?.prototype, 'postMessage', (proceed) => (proceed(), noteSend(service)));
}

export function followChannels() {
  followWorkers();
  for (const name of ['WebSocket', 'EventSource']) afterNew(name, (made) => noteSend(followRemote(made)));
  wrap(WebSocket.prototype, 'send', (proceed, args, socket) =>
    post(socket, args, () => {
      proceed();
      // A socket may be older than the probe.
      const channel = channels.get(socket) ?? followRemote(socket);
      if (channel.connection?.send(args[0])) noteSend(channel);
    }),
  );
  for (const type of [WebSocket, EventSource]) {
    wrap(type.prototype, 'close', (proceed, _, self) =>
      inOrder(self, () => (proceed(), channels.get(self)?.connection?.close())),
    );
  }
  // A stream's events have names of the server's choosing.
  wrap(EventSource.prototype, 'addEventListener', (proceed, [type], stream) => {
    const channel = channels.get(stream);
    if (channel?.connection?.isNewEventType(type)) listen(stream, type, (event) => onEvent(channel, event));
    return proceed();
  });
}
