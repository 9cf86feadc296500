// The seal: blocks what request interception never sees. It runs by itself, in pages and in workers, before any
// of their scripts. It is theirs to tamper with afterwards, so it calls only built-ins that it has taken beforehand.
import { apply, beforeNew, dispatch, wrap } from './natives.js';

/**
 * @typedef {object} Terms
 * @property {boolean} isReadOnly
 * @property {boolean} isTabOnly Whether workers that tabs share are not sealed.
 * @property {boolean} endsWithTab Whether requests are held only for as long as the tab is open.
 * @property {string} allowed A regular expression for `host:port`.
 * @property {string} denied The same.
 * @property {string} reads One for the URLs of the sockets that may be sent to.
 */

const global = /** @type {Record<string, any>} */ (globalThis);
const { DOMException, Event, URL } = globalThis;
const { exec } = RegExp.prototype;
const { stringify } = JSON;
const tell = global.surehandSeal;

/** @param {object} owner @param {string} name @returns {(self: object) => string} */
function getter(owner, name) {
  const get = /** @type {() => string} */ (Object.getOwnPropertyDescriptor(owner, name)?.get);
  return (self) => apply(get, self, []);
}

const URL_PARTS = ['href', 'protocol', 'host', 'hostname', 'port', 'pathname'];
const [href, protocol, host, hostname, port, pathname] = URL_PARTS.map((name) => getter(URL.prototype, name));

/** @param {string} method @param {string} url @param {string} option */
function report(method, url, option) {
  // Only a page has a probe, to say whose work is running.
  const isOwn = global.document ? !dispatch(globalThis, new Event('surehand:own', { cancelable: true })) : null;
  tell?.(stringify({ __proto__: null, seal: 'blocked', method, url, option, isOwn }));
}

/** @param {string} method @param {string} url @param {string} option @returns {never} */
function refuse(method, url, option) {
  report(method, url, option);
  throw new DOMException(`Blocked by ${option}`, 'SecurityError');
}

/** @param {Terms} terms */
function sealSockets(terms) {
  const [allowed, denied, reads] = [terms.allowed, terms.denied, terms.reads].map((source) => new RegExp(source));
  const matches = (/** @type {RegExp} */ pattern, /** @type {string} */ text) => apply(exec, pattern, [text]) !== null;
  const isRead = (/** @type {URL} */ url) => matches(reads, `${protocol(url)}//${host(url)}${pathname(url)}`);
  for (const name of ['WebSocket', 'WebSocketStream', 'WebTransport']) {
    beforeNew(name, (args) => {
      const url = new URL(args[0], global.document?.baseURI ?? location.href);
      // The URL that was checked is the one that is used.
      args[0] = href(url);
      const place = `${hostname(url)}:${port(url) || (protocol(url) === 'ws:' || protocol(url) === 'http:' ? 80 : 443)}`;
      if (matches(denied, place)) refuse('CONNECT', args[0], 'deny_domains');
      if (!matches(allowed, place)) refuse('CONNECT', args[0], 'allow_domains');
      // A plain socket may listen. These give streams, which cannot be held to that.
      if (terms.isReadOnly && name !== 'WebSocket' && !isRead(url)) refuse('CONNECT', args[0], 'read_only');
    });
  }
  if (!terms.isReadOnly || !global.WebSocket) return;
  const addressOf = getter(WebSocket.prototype, 'url');
  wrap(WebSocket.prototype, 'send', (proceed, _, socket) =>
    isRead(new URL(addressOf(socket))) ? proceed() : report('SEND', addressOf(socket), 'read_only'),
  );
  // The reason for closing is a message too.
  wrap(WebSocket.prototype, 'close', (proceed, args) => {
    args.length = 0;
    return proceed();
  });
}

/** @param {string | null} barrier The option that bars them, where their requests would not be held. */
function noteSharedWorkers(barrier) {
  const note = () => {
    tell?.('{"seal":"sharesWorker"}');
    if (barrier) refuse('CONNECT', 'worker:', barrier);
  };
  beforeNew('SharedWorker', note);
  wrap(global.ServiceWorkerContainer?.prototype, 'register', async (proceed) => (note(), proceed()));
  wrap(global.ServiceWorker?.prototype, 'postMessage', (proceed) => (note(), proceed()));
}

/** What is sent as a tab closes would find nothing to hold it. @param {string} option */
function sealLeaving(option) {
  const { create } = Object;
  const withoutKeepalive = (/** @type {any} */ options) => create(options ?? null, { keepalive: { value: false } });
  wrap(global, 'fetch', (proceed, args) => ((args[1] = withoutKeepalive(args[1])), proceed()));
  wrap(global, 'fetchLater', (_, args) => refuse('POST', String(args[0]), option));
  wrap(global.Navigator?.prototype, 'sendBeacon', (_, args) => (report('POST', String(args[0]), option), false));
}

/** @param {Terms} terms */
function seal(terms) {
  delete global.surehandSeal;
  sealSockets(terms);
  // Neither says beforehand where it goes.
  const option = terms.isReadOnly ? 'read_only' : terms.allowed ? 'allow_domains' : 'deny_domains';
  for (const name of ['RTCPeerConnection', 'webkitRTCPeerConnection'])
    beforeNew(name, () => refuse('CONNECT', 'webrtc:', option));
  wrap(global.BackgroundFetchManager?.prototype, 'fetch', async () => refuse('FETCH', 'background-fetch:', option));
  if (terms.endsWithTab) sealLeaving(option);
  if (terms.isTabOnly) noteSharedWorkers(terms.endsWithTab ? option : null);
}

seal(sealTerms);
