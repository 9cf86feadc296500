// The live view's page: it keeps the sessions, and renders the chosen one after each update.
import { BrowserWindow } from './browser-window.js';
import { connect } from './connection.js';
import { find, make, part, renderList, setText } from './dom.js';
import { renderQuestions } from './questions.js';
import { IDLE_AFTER_MS, Session } from './session.js';
/** @import { Update } from './messages.js' */

const NOTICE_MS = 8000;
/** What the page says while it has no session: its status, that one's colour, and more words. */
const WITHOUT_SESSION = {
  connecting: ['Connecting', 'read', 'Looking for surehand…'],
  open: ['Idle', 'read', 'No session has begun. It shows here with the agent’s first call.'],
  closed: ['Disconnected', 'bad', 'surehand cannot be reached. This page tries again each second.'],
  refused: ['Refused', 'bad', 'The agent’s own browser may not open the live view. Use another browser.'],
};

/** @type {Map<string, Session>} */
const sessions = new Map();
/** @type {keyof typeof WITHOUT_SESSION} */
let connection = 'connecting';
/** @type {Session | undefined} */
let chosen;
let [noticeTimer, idleTimer] = [0, 0];
const browserWindow = new BrowserWindow(render);
const send = connect(receive, (isOpen) => {
  if (connection !== 'refused') connection = isOpen ? 'open' : 'closed';
  for (const session of sessions.values()) session.isConnected = false;
  render();
});

/** @param {string} id @param {Update} update */
function receive(id, update) {
  if (update.type === 'refused') connection = 'refused';
  if (update.type === 'state' && !sessions.has(id)) add(new Session(id, update, (command) => send(id, command)));
  const session = sessions.get(id);
  const neededPerson = session?.needsPerson;
  if (session) apply(update, session);
  // Never away from a question or a takeover, whose next click would then go to another session.
  const isBusy = chosen?.needsPerson || chosen?.hasControl;
  if (session?.needsPerson && !neededPerson && !isBusy) chosen = session;
  render();
}

/** @param {Session} session */
function add(session) {
  sessions.set(session.id, session);
  const isBusy = chosen?.needsPerson || chosen?.hasControl;
  const isWanted =
    location.hash === `#${encodeURIComponent(session.state.name)}` || session.needsPerson || session.hasControl;
  if (!chosen?.isLive || (isWanted && !isBusy)) chosen = session;
}

/** @param {Update} update @param {Session} session */
function apply(update, session) {
  switch (update.type) {
    case 'state':
      return session.update(update);
    case 'steps':
      if (!session.steps.add(update.steps)) return;
      session.steppedAt = Math.min(Date.parse(session.steps.latest?.at ?? ''), Date.now());
      clearTimeout(idleTimer);
      idleTimer = setTimeout(render, IDLE_AFTER_MS);
      return;
    case 'picture':
      return browserWindow.receive(update.series, update.picture);
    case 'explanation':
      return session.steps.showExplanation(update.step, update.text);
    case 'notice':
      return showNotice(update.text, update.is_error);
    case 'lost':
      return session.update({ ...session.state, has_ended: true });
  }
}

/** @param {string} text @param {boolean} isError */
function showNotice(text, isError) {
  const notice = part('#notice');
  notice.textContent = text.charAt(0).toUpperCase() + text.slice(1);
  notice.className = isError ? 'bad' : 'good';
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => notice.replaceChildren(), NOTICE_MS);
}

function render() {
  const session = connection === 'refused' ? undefined : chosen;
  const [status, tone, explanation] = session?.status ?? WITHOUT_SESSION[connection];
  setText(part('#status'), status);
  part('#status').className = `badge ${tone}`;
  const isNeeded = [...sessions.values()].some((one) => one.needsPerson);
  document.title = `${isNeeded ? '● Waiting for you' : status} · surehand`;
  part('main').hidden = part('#sessions').hidden = !session;
  part('#empty').hidden = Boolean(session);
  part('#controls').hidden = !session?.isLive;
  setText(part('#empty h2'), status);
  setText(part('#empty p'), explanation ?? '');
  if (!session) return;
  document.body.classList.toggle('is-stale', !session.isLive);
  document.body.classList.toggle('has-control', session.hasControl);
  renderSessions();
  browserWindow.render(session);
  renderQuestions(session, browserWindow.picture ?? null);
  renderControls(session);
  setText(part('#step-count'), session.steps.summary);
  if (!session.steps.element.isConnected) part('#step-list').replaceChildren(session.steps.element);
}

function renderSessions() {
  const choose = (/** @type {Session} */ session) => {
    chosen = session;
    history.replaceState(null, '', `#${encodeURIComponent(session.state.name)}`);
    render();
  };
  renderList(
    part('#sessions'),
    [...sessions.values()],
    ({ id }) => id,
    (session) => make('button', { onclick: () => choose(session) }, session.state.name, ' ', make('span', {})),
    (button, session) => {
      const [status, tone] = session.status;
      button.ariaCurrent = String(session === chosen);
      Object.assign(button.lastElementChild ?? {}, { className: `badge ${tone}`, textContent: status });
    },
  );
}

/** @param {Session} session */
function renderControls({ state: { control, recording }, hasControl, help }) {
  const focused = document.activeElement;
  part('#pause').hidden = control !== 'agent';
  part('#resume').hidden = control === 'agent' || hasControl;
  part('#stop').hidden = control === 'stopped';
  part('#take-over').hidden = hasControl;
  part('#hand-back').hidden = part('#in-control').hidden = !hasControl;
  part('#recorder').hidden = Boolean(recording);
  part('#save-recording').hidden = !recording;
  setText(part('#save-recording'), `● Save ${recording}`);
  part('#help').hidden = !help;
  setText(part('#help b'), help ?? '');
  // The focus goes from a button that has gone to what has taken its place.
  if (focused instanceof HTMLButtonElement && !focused.checkVisibility()) {
    const typesAtOnce = hasControl && !matchMedia('(pointer: coarse)').matches;
    part(typesAtOnce ? '#keys' : '#controls button:not([hidden])').focus({ preventScroll: true });
  }
}

for (const type of /** @type {const} */ (['pause', 'resume', 'stop', 'take_over', 'hand_back', 'save_recording'])) {
  part(`#${type.replace('_', '-')}`).addEventListener('click', () => chosen?.send({ type }));
}
part('#decline').addEventListener('click', () => {
  if (chosen) chosen.stepHelpedAt = chosen.steps.latest?.number;
  chosen?.send({ type: 'decline' });
  render();
});
part('#recorder').addEventListener('submit', (event) => {
  event.preventDefault();
  const { value: name } = find('#recorder input', HTMLInputElement);
  if (chosen?.tab) chosen.send({ type: 'record', tab: chosen.tab.id, name });
});
part('#address-bar').addEventListener('submit', () => part('#notice').replaceChildren());
document.addEventListener('visibilitychange', render);
render();
