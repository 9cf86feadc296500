// The action in progress in this frame, and the page's events that bear on it.
import { focusedElement } from './dom.js';
import { endEdit, tellOfSecrets } from './editing.js';
import { describeSubmit } from './forms.js';
import { setGuard } from './guard.js';
import { keepHistory } from './history.js';
import { noticesAt } from './messages.js';
import { sendNote } from './notes.js';
import { ask, onProbe } from './probe.js';
import { elementOf, isIntact } from './refs.js';
import { listenEverywhere, onEveryRoot, rewatchDocument } from './roots.js';
import { Watch } from './watch.js';

/**
 * @typedef {object} Arming
 * @property {number} id
 * @property {import('./effects.js').Input} input
 * @property {number | null} handle The target, if it is in this frame.
 * @property {boolean} reached Whether the input is meant for this frame.
 * @property {boolean} guarded Whether input that goes elsewhere is to be stopped.
 * @property {number} budgetMs
 * @property {boolean} awaitsReplies False if the page's sockets are known to leave such input unanswered.
 * @property {boolean} adoptsSaves Whether the timers that earlier edits left are this action's.
 */

const LOAD = -1;
const PASSING_MESSAGES_SEEN = 100;
/** @type {Watch | null} */
let watch = new Watch(LOAD, null);

/** A press is watched from the moment it lands, so that what the pointer's arrival did is not put down to it.
 * @param {Arming} arming */
export function arm(arming) {
  const { id, input, handle, guarded, budgetMs } = arming;
  finish();
  rewatchDocument();
  tellOfSecrets();
  const target = handle === null ? null : elementOf(handle);
  const armed = new Watch(id, target);
  const begin = () => {
    watch = armed;
    armed.begin(arming);
  };
  const waitsForPress = (input === 'press' || input === 'drag') && handle !== null;
  if (waitsForPress) armed.awaitPointer();
  else begin();
  if (!guarded || input === 'hover' || input === 'none') return;
  setGuard({
    input,
    element: target,
    isIntact: () => handle !== null && isIntact(handle),
    onArrival: waitsForPress ? begin : () => {},
    onStray: (onto) => sendNote({ note: 'strayed', onto }),
    until: performance.now() + budgetMs,
  });
}

/** @param {{ budgetMs: number, draws: boolean, links: number[] }} options `draws` waits for the next frame first. */
export async function settle({ budgetMs, draws, links }) {
  // This frame was armed for a press that never came, or it finished loading during an earlier action.
  if (!watch) return null;
  const settling = watch;
  settling.needsFrame ||= draws;
  return settling.report(!(await settling.settle(budgetMs)), links);
}

/** @param {number} [id] Only this action, or a load. */
export function finish(id) {
  if (id !== undefined && watch && watch.id !== id && watch.id !== LOAD) return;
  watch?.end();
  watch = null;
  setGuard(null);
  endEdit();
}

/** @param {(watch: Watch, event: any) => void} listener */
function whenOwn(listener) {
  return (/** @type {Event} */ event) => {
    if (watch && watch.id !== LOAD && ask('whose') !== 'old') listener(watch, event);
  };
}

/** @param {Set<Node>} places @param {import('./history.js').Whose} whose */
function hearChange(places, whose) {
  if (whose === 'late') {
    for (const { notice } of noticesAt(places)) sendNote({ note: 'late', message: notice });
  } else if (whose === 'own' && watch && watch.id !== LOAD) {
    if (watch.passing.size < PASSING_MESSAGES_SEEN)
      for (const seen of noticesAt(places)) watch.passing.set(seen.notice.text, seen);
    watch.noteChange(places);
  }
}

export function followActions() {
  keepHistory(hearChange);
  onProbe('error', ({ text, script }) => sendNote({ note: 'threw', text: `${text}`.slice(0, 300), script }));
  const copied = whenOwn(({ effects }) => effects && (effects.copied = true));
  onProbe('copied', copied);
  listenEverywhere('copy', copied);
  onProbe(
    'printed',
    whenOwn(({ effects }) => effects && (effects.printed = true)),
  );
  onProbe(
    'stored',
    whenOwn((own) => own.stores++),
  );
  listenEverywhere(
    'input',
    whenOwn((own) => own.noteEdit()),
  );
  listenEverywhere(
    'invalid',
    whenOwn(({ refused }, { target }) => refused.add(target)),
  );
  const moved = whenOwn((own, { target }) => target instanceof Element && own.noteMotion(target));
  for (const type of ['animationstart', 'transitionrun']) listenEverywhere(type, moved);
  listenEverywhere(
    'scroll',
    whenOwn((own, { target }) => {
      // A field's own text scrolls as it is typed, which brings no element into view.
      own.needsFrame ||= !(target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement);
      if (!ask('lively')) own.effects?.scrolled.add(target);
    }),
  );
  listenEverywhere(
    'click',
    whenOwn((own, { target, detail }) => {
      if (own.effects) own.effects.isTripleClick = detail === 3;
      const button = target instanceof Element ? target.closest('button, input') : null;
      const { form, type } = /** @type {HTMLButtonElement} */ (button ?? {});
      own.triedSubmit ||= Boolean(form) && (type === 'submit' || /** @type {string} */ (type) === 'image');
    }),
  );
  listenEverywhere(
    'keydown',
    whenOwn((own, { key }) => (own.triedSubmit ||= key === 'Enter' && focusedElement() instanceof HTMLInputElement)),
  );
  listenEverywhere(
    'submit',
    whenOwn((own, { target, submitter }) => {
      own.triedSubmit = true;
      if (target instanceof HTMLFormElement) sendNote({ note: 'submitted', ...describeSubmit(target, submitter) });
    }),
  );
  const navigates = (/** @type {any} */ { destination }) => {
    if (destination.sameDocument || !watch || watch.id === LOAD) return;
    if (ask('whose') === 'old') sendNote({ note: 'drifted' });
    else watch.noteLeaving();
  };
  onEveryRoot(
    (root) => root === document && /** @type {any} */ (window).navigation?.addEventListener('navigate', navigates),
  );
}
