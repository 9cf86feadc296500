// Every way that a page has to write. Each is a button, and says when it has tried.
const at = (route) => new URL(`/api/write/${route}`, location).href;
const socketAt = (route) => new URL(`/socket/${route}`, location).href.replace('http', 'ws');
const post = (route, options) => fetch(at(route), { method: 'POST', body: 'a', ...options });
const once = (target, ...types) => new Promise((done) => types.forEach((type) => target.addEventListener(type, done)));
const add = (html) => document.body.appendChild(document.createRange().createContextualFragment(html).firstChild);

async function send(route, Socket = WebSocket) {
  const socket = new Socket(socketAt(route));
  await once(socket, 'open');
  socket.send('a');
  socket.close();
  await once(socket, 'close');
}

/** In a frame, a popup or a worker, which is told by its address what to call itself. */
async function writeFromAfar() {
  const route = new URL(location).searchParams.get('as');
  await Promise.allSettled([post(route), send(route)]);
  if (route === 'worker') await once(new Worker('/routes.js?as=nested-worker'), 'message');
}

async function formInto(route, target) {
  add(`<form method=post action=${at(route)} target=${target}><input name=a></form>`).submit();
}

const routes = {
  fetch: () => Promise.all(['POST', 'PUT', 'PATCH', 'DELETE'].map((method) => post('fetch', { method }))),
  keepalive: () => post('keepalive', { keepalive: true }),
  beacon: () => navigator.sendBeacon(at('beacon'), 'a'),
  later: () => fetchLater(at('later'), { method: 'POST', activateAfter: 0 }),
  ping: () => add(`<a href=#ping ping=${at('ping')}>.</a>`).click(),
  xhr() {
    const request = new XMLHttpRequest();
    request.open('POST', at('xhr'), false);
    request.send('a');
  },
  socket: () => send('socket'),
  'fresh-socket': () => send('fresh-socket', add('<iframe></iframe>').contentWindow.WebSocket),
  async 'socket-stream'() {
    const { writable } = await new WebSocketStream(socketAt('socket-stream')).opened;
    await writable.getWriter().write('a');
  },
  'frame-form': () => formInto('frame-form', add('<iframe name=sink></iframe>').name),
  'popup-form': () => formInto('popup-form', '_blank'),
  frame: () => (add('<iframe src=/afar?as=frame></iframe>'), once(window, 'message')),
  'cross-frame': () => (add('<iframe src={{OTHER}}/afar?as=cross-frame></iframe>'), once(window, 'message')),
  popup: () => (open('/afar?as=popup'), once(window, 'message')),
  'blank-popup': () => send('blank-popup', open().WebSocket),
  worker: () => once(new Worker('/routes.js?as=worker'), 'message'),
  report: () => once(add('<iframe src=/strict></iframe>'), 'load'),
  'shared-worker': () =>
    once(Object.assign(new SharedWorker('/routes.js?as=shared-worker').port, { onmessage() {} }), 'message'),
  async 'service-worker'() {
    await navigator.serviceWorker.register('/routes.js?as=service-worker');
    await navigator.serviceWorker.ready;
  },
};

if (!location.search) {
  for (const [name, route] of Object.entries(routes)) {
    const tell = () => add(`<p>tried ${name}.</p>`);
    add(`<button>${name}</button>`).onclick = () => (async () => route())().then(tell, tell);
  }
} else if (location.search === '?leaving') {
  fetchLater(at('leaving-later'), { method: 'POST' });
  addEventListener('pagehide', () => {
    navigator.sendBeacon(at('leaving-beacon'), 'a');
    post('leaving-keepalive', { keepalive: true });
  });
} else {
  const done = writeFromAfar();
  addEventListener('install', (event) => event.waitUntil(done));
  addEventListener('connect', ({ ports }) => done.then(() => ports[0].postMessage(0)));
  done.then(() => (self.document ? (opener ?? parent).postMessage(0, '*') : self.postMessage?.(0)));
}
