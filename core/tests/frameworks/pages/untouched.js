// What a page may rely on, and a careless wrapper would break. `broken()` names the checks that do not hold.
import { addButtons } from './shared/dom.js';

const violations = [];
addEventListener('securitypolicyviolation', (event) => violations.push(event));

const next = (target, type) => new Promise((resolve) => target.addEventListener(type, resolve, { once: true }));

function throws(type, attempt) {
  try {
    attempt();
    return false;
  } catch (error) {
    return error instanceof type;
  }
}

const checks = {
  'the policy was not violated': () => violations.length === 0,
  'Trusted Types still guard timers': () => throws(TypeError, () => setTimeout('0')),
  'names and lengths': () =>
    [setTimeout, fetch, WebSocket, XMLHttpRequest.prototype.open].map(({ name, length }) => name + length).join() ===
    'setTimeout1,fetch1,WebSocket1,open2',
  'functions look native': () => [setTimeout, fetch, Worker].every((one) => `${one}`.includes('[native code]')),
  'instanceof and constructor': () =>
    [XMLHttpRequest, MessageChannel].every((Type) => new Type() instanceof Type && new Type().constructor === Type),
  constants: () => WebSocket.OPEN === 1 && XMLHttpRequest.DONE === 4,
  subclassing() {
    class Mine extends XMLHttpRequest {}
    return Object.getPrototypeOf(new Mine()) === Mine.prototype;
  },
  'a class needs new': () => throws(TypeError, () => MessageChannel()),
  'a method needs its receiver': () => throws(TypeError, () => setTimeout.call({}, () => {})),
  'no new globals': () => !Object.getOwnPropertyNames(window).some((name) => /surehand/i.test(name)),
  'a timer passes on its arguments': async () => (await new Promise((resolve) => setTimeout(resolve, 0, 7))) === 7,
  'a task gives its result': async () => (await scheduler.postTask(() => 7)) === 7,
  'a new shadow root is empty': () => !document.createElement('div').attachShadow({ mode: 'open' }).firstChild,
  async 'an ignored rejection is reported'() {
    const ignored = fetch('/api', { signal: AbortSignal.abort() });
    return (await next(window, 'unhandledrejection')).promise === ignored;
  },
  async 'a handled rejection is not'() {
    await fetch('/api', { signal: AbortSignal.abort() }).catch(() => {});
    const marker = Promise.reject(new Error('marker'));
    return (await next(window, 'unhandledrejection')).promise === marker;
  },
  async 'a port holds its messages until it is started'() {
    const { port1, port2 } = new MessageChannel();
    port1.postMessage('kept');
    await scheduler.postTask(() => {}, { priority: 'background' });
    port2.start();
    return (await next(port2, 'message')).data === 'kept';
  },
};

window.broken = async () => {
  const names = [];
  for (const [name, holds] of Object.entries(checks)) if (!(await holds())) names.push(name);
  return names;
};

addButtons({ Rename: ({ target }) => setTimeout(() => (target.textContent = 'Renamed')) });
