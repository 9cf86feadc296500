// zone.js wraps the same built-ins as the probe. As in Angular, every binding is checked after every task.
import 'zone.js';
import { POLL_MS, TICK_MS, api, phrase } from './shared/common.js';
import { add, addButtons } from './shared/dom.js';

const state = { ticks: 0, polls: 0, cart: 0, result: '' };
const bindings = [
  () => `Up for ${state.ticks} ticks`,
  () => phrase(state.polls),
  () => `Now ${Math.round(performance.now())}`,
  () => `In the cart: ${state.cart}`,
  () => state.result,
].map((read) => ({ read, node: add('p', read()) }));

const zone = Zone.current.fork({
  name: 'app',
  onInvokeTask(delegate, _, target, ...task) {
    try {
      return delegate.invokeTask(target, ...task);
    } finally {
      for (const { read, node } of bindings) if (node.textContent !== read()) node.textContent = read();
    }
  },
  onHandleError(_delegate, _current, _target, error) {
    console.error('ERROR', error);
    return false;
  },
});

function xhr(method, query, onload) {
  const request = Object.assign(new XMLHttpRequest(), { onload });
  request.open(method, `/api?${query}`);
  request.send();
}

const show = (text) => () => (state.result = text);

zone.run(() => {
  setInterval(() => state.ticks++, TICK_MS);
  const poll = () => xhr('GET', 'poll', () => setTimeout(poll, POLL_MS, state.polls++));
  poll();
  addButtons({
    Add: () => state.cart++,
    Dead() {},
    Timer: () => setTimeout(show('Timer done'), POLL_MS),
    Fetch: () => api('delay=100').then(show('Fetch done')),
    XHR: () => xhr('GET', 'delay=100', show('XHR done')),
    Refused: () => xhr('POST', 'status=500', show('Saved')),
    Broken: () => setTimeout(() => (state.cart++, state.order.total), 50),
    'Broken promise': () => api().then(({ order }) => (state.cart++, order.total)),
  });
});
