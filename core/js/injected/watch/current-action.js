// The action in progress in this frame, and the page's events that bear on it.
import { listenEverywhere, onEveryRoot, rewatchDocument } from '../dom/roots.js';
import { contains, focusedElement } from '../dom/tree.js';
import { elementOf, isIntact } from '../identity/handles.js';
import { endEdit, reportPasswordFields } from '../input/editing.js';
import { setGuard } from '../input/guard.js';
import { describeSubmit } from '../login/forms.js';
import { sendNote } from '../notes.js';
import { askProbe, onProbe } from '../probe-bridge.js';
import { noticesAt } from './messages.js';
import { trackMutations } from './mutations.js';
import { Watch } from './watch.js';
/** @import { Output } from '../../probe/bridge.js' */
/** @import { ForeignStep } from './foreign-step.js' */
/** @import { Whose } from './mutations.js' */

/** @typedef {(watch: Watch, event: any) => void} OwnListener */

const LOAD = -1;
const FIRST_FOREIGN_ID = 2 ** 30;
const TRANSIENT_MESSAGES_SEEN = 100;
/** @type {Watch | null} */
let watch = new Watch(LOAD, null);
/** @type {number | null} The engine's own action, from when it is armed. */
let ownAction = null;

export function currentWatch() {
  return watch;
}

export function isOwnActionRunning() {
  return ownAction !== null;
}

/** Sends the running watch's last report, as a step of foreign input is about to begin. @param {number} nextStep */
export function endForNextStep(nextStep) {
  if (watch) {
    if (watch.foreign) watch.foreign.isDisturbed = true;
    const json = JSON.stringify(watch.report(askProbe('work')?.prompt ?? false, []));
    sendNote({ note: 'overtaken', step: watch.id === LOAD ? null : watch.id, nextStep, json });
    askProbe('deferAll');
  }
  finish();
}

/** @param {number} id @param {ForeignStep} step @param {boolean} reached */
export function beginForeignWatch(id, step, reached) {
  reportPasswordFields();
  watch = new Watch(id, step.element, step);
  watch.begin({ input: step.input, reached, awaitsReplies: step.kind !== 'fill', adoptsSaves: false });
}

/** Starts watching an action. A click is watched only from the press on, so that hover effects do not count for it.
 * @param {Api.ActionPlan} plan */
export function arm(plan) {
  const { id, input, handle = null, guarded, budgetMs } = plan;
  finish();
  ownAction = id;
  rewatchDocument();
  reportPasswordFields();
  const target = handle === null ? null : elementOf(handle);
  const armed = new Watch(id, target);
  const begin = () => {
    watch = armed;
    armed.begin(plan);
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
    onStray: (onto, hasSlipped) => sendNote({ note: 'strayed', onto, hasSlipped }),
    onResume() {
      armed.resumePress();
      sendNote({ note: 'resumed' });
    },
    until: performance.now() + budgetMs,
  });
}

/** @param {number} id @param {number} budgetMs @param {boolean} draws Whether to wait for the next frame first.
 * @param {number[]} links */
export async function settle(id, budgetMs, draws, links) {
  // This frame was armed for a press that never came, or it finished loading during an earlier action.
  if (!watch || isLaterStep(watch, id)) return null;
  const settling = watch;
  settling.needsFrame ||= draws;
  const hasEnded = await settling.settle(budgetMs);
  return watch && isLaterStep(watch, id) ? null : settling.report(!hasEnded, links);
}

/** @param {Watch} running @param {number} id */
function isLaterStep(running, id) {
  return running.foreign !== null && running.id !== id && id >= FIRST_FOREIGN_ID;
}

/** @param {number} [id] If given, only this action or a page load is finished. */
export function finish(id) {
  if (id !== undefined && watch && watch.id !== id && watch.id !== LOAD) return;
  if (id === undefined || id === ownAction) ownAction = null;
  watch?.end();
  watch = null;
  setGuard(null);
  endEdit();
}

/** Wraps a listener so that it hears only what the running action causes. @param {OwnListener} listener */
function whenOwn(listener) {
  return (/** @type {unknown} */ event) => {
    if (watch && watch.id !== LOAD && askProbe('whose') !== 'old') listener(watch, event);
  };
}

/** @param {Set<Node>} places @param {Whose} whose */
function onMutations(places, whose) {
  if (whose === 'late') {
    for (const { notice } of noticesAt(places)) sendNote({ note: 'late', message: notice });
  } else if (whose === 'own' && watch && watch.id !== LOAD) {
    if (watch.transient.size < TRANSIENT_MESSAGES_SEEN)
      for (const seen of noticesAt(places)) watch.transient.set(seen.notice.text, seen);
    watch.noteChange(places);
  }
}

export function followActions() {
  trackMutations(onMutations);
  onProbe('error', ({ text, script, isLate }) =>
    sendNote({ note: 'threw', text: `${text}`.slice(0, 300), script, isLate }),
  );
  onProbe('held', (message) => sendNote({ note: 'held', ...message }));
  const onOwnOutput = (/** @type {Output} */ type, /** @type {OwnListener} */ hear) => onProbe(type, whenOwn(hear));
  const onOwn = (/** @type {string} */ type, /** @type {OwnListener} */ hear) => listenEverywhere(type, whenOwn(hear));
  onOwnOutput('copied', ({ effects }) => effects && (effects.copied = true));
  onOwnOutput('printed', ({ effects }) => effects && (effects.printed = true));
  onOwnOutput('stored', (own) => own.stores++);
  onOwn('copy', ({ effects }) => effects && (effects.copied = true));
  onOwn('input', (own) => own.noteEdit());
  onOwn('invalid', ({ refused }, { target }) => refused.add(target));
  for (const type of ['animationstart', 'transitionrun'])
    onOwn(type, (own, { target }) => target instanceof Element && own.noteMotion(target));
  onOwn('scroll', (own, { target }) => {
    // A field's own text scrolls as it is typed, which brings no element into view.
    own.needsFrame ||= !(target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement);
    // A client scrolls to its element just before its input. Scrolling around the element shows in the offsets anyway.
    const mayBeClients = own.foreign !== null && own.target !== null && contains(target, own.target);
    if (!mayBeClients && !askProbe('isPageActive')) own.effects?.scrolled.add(target);
  });
  onOwn('click', (own, { target, detail }) => {
    if (own.effects) own.effects.isTripleClick = detail === 3;
    const button = target instanceof Element ? target.closest('button, input') : null;
    const { form, type } = /** @type {HTMLInputElement} */ (button ?? {});
    own.triedSubmit ||= Boolean(form) && (type === 'submit' || type === 'image');
  });
  onOwn('mouseup', ({ effects }) => effects && (effects.hasReleased = true));
  onOwn('keydown', (own, { key }) => {
    own.triedSubmit ||= key === 'Enter' && focusedElement() instanceof HTMLInputElement;
  });
  onOwn('submit', (own, { target, submitter }) => {
    own.triedSubmit = true;
    if (target instanceof HTMLFormElement) sendNote({ note: 'submitted', ...describeSubmit(target, submitter) });
  });
  const navigates = (/** @type {NavigateEvent} */ { destination }) => {
    if (destination.sameDocument || !watch || watch.id === LOAD) return;
    if (askProbe('whose') === 'old') sendNote({ note: 'drifted' });
    else watch.noteLeaving();
  };
  onEveryRoot((root) => root === document && window.navigation?.addEventListener('navigate', navigates));
}
