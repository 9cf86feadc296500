// The browser's own ways of bringing a result later, and of changing a page by itself.
import { POLL_MS, TICK_MS, api, phrase, scene } from './shared/common.js';
import { add, addButtons } from './shared/dom.js';

const show = (text) => add('p', text);

/** A line that has something new to say each time that `advance` is called. */
function changing(say) {
  let count = 0;
  const line = show(say(count));
  return () => (line.textContent = say(++count));
}

/** Below everything else, so that it pushes no button about as it grows. */
const addFeed = () => add('ul', '', document.body);
const addToFeed = (feed, text) => add('li', text, feed);

const scenes = {
  Later() {
    const policy = trustedTypes.createPolicy('worker', { createScriptURL: (url) => url });
    const worker = new Worker(policy.createScriptURL('/worker.js'));
    worker.onmessage = ({ data }) => show(data);
    const drawer = show('Drawer');
    drawer.style.transition = 'translate 200ms';
    drawer.ontransitionend = () => show('Transition done');
    addButtons({
      Dead() {},
      XHR() {
        const request = Object.assign(new XMLHttpRequest(), { onload: () => show('XHR done') });
        request.open('GET', '/api?delay=400');
        request.send();
      },
      Worker: () => worker.postMessage('question'),
      IndexedDB() {
        const opening = indexedDB.open(crypto.randomUUID());
        opening.onupgradeneeded = () => opening.result.createObjectStore('notes');
        opening.onsuccess = () => {
          const transaction = opening.result.transaction('notes', 'readwrite');
          transaction.objectStore('notes').put('note', 1);
          transaction.oncomplete = () => show('IndexedDB done');
        };
      },
      Transition: () => (drawer.style.translate = '40px'),
      Animation: () => drawer.animate({ translate: '40px' }, 200).finished.then(() => show('Animation done')),
      Idle: () => requestIdleCallback(() => show('Idle done'), { timeout: 500 }),
      Import: () => import('/chunk.js?delay=400').then(({ title }) => show(title)),
      Spinner() {
        const spinner = show('Loading…');
        setTimeout(() => (spinner.textContent = 'Spinner done'), 1500);
      },
    });
  },

  Endless() {
    const spin = () => setTimeout(spin, 50);
    const draw = () => requestAnimationFrame(draw);
    addButtons({ Start: () => (show('Started'), spin(), draw()), Dead: () => (spin(), draw()) });
  },

  Queue() {
    const queue = [];
    setInterval(() => queue.length && show(queue.pop()), 150);
    addButtons({ Export: () => queue.push('Export ready') });
  },

  SlowClock() {
    const clock = show('');
    const draw = () => (clock.textContent = `Now ${Math.round(performance.now())}`);
    draw();
    setInterval(draw, 1000);
    addButtons({ Dead: draw });
  },

  /** The button draws, a little early, what the timer would have drawn. */
  Feed() {
    const feed = addFeed();
    let arrived = 0;
    const draw = () => feed.replaceChildren(...Array.from({ length: 3 }, () => add('li', phrase(arrived++))));
    let rounds = 0;
    setInterval(() => {
      draw();
      if (++rounds === 3) show('Under way');
    }, 200);
    addButtons({ Dead: draw });
  },

  /** No timer draws these: one follows a transition that a timer began, the other a looping animation. */
  Carousel() {
    addButtons({ Dead() {} });
    add('style', '@keyframes drift { to { translate: 9px } }');
    const slide = show('Slide');
    slide.style.transition = 'translate 60ms';
    slide.ontransitionend = changing(phrase);
    setInterval(() => (slide.style.translate = slide.style.translate ? '' : '9px'), 200);
    const banner = show('Banner');
    banner.style.animation = 'drift 150ms infinite';
    const feed = addFeed();
    let rounds = 0;
    banner.onanimationiteration = () => addToFeed(feed, `${phrase(rounds++)} is here`);
  },

  Socket() {
    const feed = addFeed();
    let pushes = 0;
    const socket = new WebSocket(`ws://${location.host}/socket`);
    socket.onmessage = ({ data }) => (data === 'push' ? addToFeed(feed, phrase(pushes++)) : show(data));
    socket.onopen = () =>
      addButtons({
        Ask: () => socket.send('question'),
        Ignored: () => socket.send('remark'),
        Post: () => add('li', 'My own post', feed),
        Dead() {},
      });
  },

  Stream() {
    const feed = addFeed();
    let pushes = 0;
    new EventSource('/pushes').addEventListener('news', () => addToFeed(feed, phrase(pushes++)));
    addButtons({
      Ask() {
        const stream = new EventSource('/answer');
        stream.onmessage = ({ data }) => (show(data), stream.close());
      },
      Dead() {},
    });
  },
};

setInterval(
  changing((ticks) => `Up for ${ticks} ticks`),
  TICK_MS,
);
const polled = changing(phrase);
setInterval(() => api('poll').then(polled), POLL_MS);
scenes[scene]();
