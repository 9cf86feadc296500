// Vue, which draws in a microtask and catches its handlers' errors. One render function draws the whole page.
import { Transition, createApp, defineAsyncComponent, h, reactive, vModelText, watch, withDirectives } from 'vue';
import { POLL_MS, TICK_MS, api, phrase } from './shared/common.js';

const state = reactive({
  ticks: 0,
  polls: 0,
  redraws: 0,
  cart: 0,
  step: 'First step',
  query: '',
  found: '',
  report: false,
  liked: false,
});
setInterval(() => state.ticks++, TICK_MS);
setInterval(() => api('poll').then(() => state.polls++), POLL_MS);

let debounce;
watch(
  () => state.query,
  (query) => {
    clearTimeout(debounce);
    debounce = setTimeout(() => api().then(() => (state.found = `Results for ${query}`)), 300);
  },
);

const Report = defineAsyncComponent(async () => {
  const { title } = await import('/chunk.js?delay=150');
  return () => h('h2', title);
});

const buttons = {
  Add: () => state.cart++,
  Dead: () => state.redraws++,
  Next: () => (state.step = 'Second step'),
  Report: () => (state.report = true),
  Broken() {
    state.cart++;
    state.order.total = 0;
  },
  async 'Broken later'() {
    state.cart++;
    (await api()).order.total = 0;
  },
  async Like() {
    state.liked = true;
    await api('delay=50&status=500', 'POST').catch(() => (state.liked = false));
  },
};

const render = () => [
  h('style', '.v-leave-active { transition: opacity 200ms } .v-leave-to { opacity: 0 }'),
  h('p', `Up for ${state.ticks} ticks`),
  h('p', phrase(state.polls)),
  h('p', { 'data-redraws': state.redraws }, `Now ${Math.round(performance.now())}`),
  Object.entries(buttons).map(([name, onClick]) => h('button', { onClick }, name)),
  withDirectives(h('input', { 'aria-label': 'Search', 'onUpdate:modelValue': (text) => (state.query = text) }), [
    [vModelText, state.query],
  ]),
  h('input', { 'aria-label': 'Frozen', value: '', onInput: () => state.redraws++ }),
  h('p', `In the cart: ${state.cart}`),
  h('p', state.liked ? 'Liked' : 'Not liked'),
  h('p', state.found),
  h(Transition, { mode: 'out-in' }, () => h('p', { key: state.step }, state.step)),
  state.report && h(Report),
];

createApp({ render }).mount('main');
