// The agent: runs in a world of its own in every frame, where the page can neither see nor alter it.
import { arm, finish, followActions, settle } from './actions.js';
import { aim, controlFor, factsOf, reactToScroll, spotInView, throughFrame } from './aim.js';
import { calendarMethods } from './calendar.js';
import { copyToClipboard, selectedCode, serveClipboard } from './clipboard.js';
import { contentMethods } from './content.js';
import { hearOfListeners } from './controls.js';
import { deskMethods } from './desk.js';
import { focusedElement } from './dom.js';
import { dropdownMethods } from './dropdowns.js';
import { durable } from './durable.js';
import {
  acceptsPicked,
  caretToEnd,
  choicesOf,
  focus,
  followEdits,
  leave,
  readBack,
  returnToField,
  selectWords,
  setByScript,
  setPicked,
  startEdit,
} from './editing.js';
import { isTextField } from './fields.js';
import { adoptFileInput, fileInput, fileMethods, followDrops } from './files.js';
import { loginForm } from './forms.js';
import { hasArea } from './geometry.js';
import { setGuard, standGuard } from './guard.js';
import { msSinceChange } from './history.js';
import { loginMethods } from './login.js';
import { forgetAround, forgetOnRestyle, lookAgainAt } from './memo.js';
import { onElement, withSuspects } from './methods.js';
import { sendNote } from './notes.js';
import { findOverlay } from './overlays.js';
import { followDrags, pointingMethods } from './pointing.js';
import { ask, greetProbe, onProbe, shownRoot } from './probe.js';
import { randomWords } from './random-words.js';
import { nameFrame, readingMethods } from './reading.js';
import { elementOf } from './refs.js';
import { adoptRoot, onNextDocument, rewatchDocument, takeSuspectHosts } from './roots.js';
import { planScroll, positionIn, scrollPosition } from './scrolling.js';
import { guardSecrets, secretMethods } from './secrets.js';
import { inspect, inspectFocus, isClickedAt } from './signs.js';
import { introduce, resolve, search } from './targets.js';
import { veilMethods } from './veil.js';
import { loadStatus, wall } from './walls.js';
import { isSpinner, sliderState } from './widgets.js';

/** @type {Map<string, WeakRef<HTMLElement>>} */
const frameOwners = new Map();

/** @type {import('./methods.js').Methods} */
const methods = {
  ...readingMethods,
  ...contentMethods,
  ...pointingMethods,
  ...fileMethods,
  ...dropdownMethods,
  ...calendarMethods,
  ...secretMethods,
  ...veilMethods,
  randomWords,
  loadStatus,
  ...deskMethods,
  ...loginMethods,
  inspect: onElement(inspect),
  inspectFocus,
  isClickedAt: onElement(isClickedAt),
  wall,
  anyWall: () => wall()?.kind ?? (loginForm() && 'login'),
  findOverlay,
  introduce: onElement(introduce),
  copyToClipboard,
  selectedCode: onElement(selectedCode),
  selectWords: onElement(selectWords),
  sliderState: onElement(sliderState),
  isSpinner: onElement(isSpinner),
  search: withSuspects(search),
  resolve,
  arm,
  settle,
  finish,
  reactToScroll,
  returnToField,
  caretToEnd,
  scrollPosition,
  scrollProgress: positionIn,
  view: () => [
    [innerWidth, innerHeight],
    [scrollX, scrollY],
  ],
  dropGuard: () => setGuard(null),
  holdMessages: (action) => ask('holdMessages', action),
  settleMessage: (ruling) => ask('settleMessage', ruling),
  focusedField() {
    const field = focusedElement();
    return field && document.hasFocus() && isTextField(field) ? [introduce(field), factsOf(field)] : null;
  },
  isOpen: onElement((select) => select.matches(':open')),
  spotInView: onElement(spotInView),
  isShown: onElement((element) => hasArea(element) && element.checkVisibility({ opacityProperty: true })),
  msSinceChange: () => (ask('hasLateWork') ? 0 : msSinceChange()),
  readBack: onElement(readBack),
  focus: onElement(focus),
  leave: onElement(leave),
  choices: onElement(choicesOf),
  startEdit: onElement((field, { selection }) => startEdit(field, selection)),
  acceptsPicked: onElement((field, { value }) => acceptsPicked(field, value)),
  setPicked: onElement((field, { value }) => setPicked(field, value)),
  setOption: onElement((select, { index }) => setByScript(select, () => (select.selectedIndex = index)) ?? true),
  option: onElement((select, { index }) => introduce(select.options[index])),
  reveal: onElement((element) => {
    element.scrollIntoView({ block: 'center', inline: 'center', behavior: 'instant' });
    return true;
  }),
  planScroll: ({ handle, direction }) => planScroll(handle === null ? null : elementOf(handle), direction),
  durable: onElement((element, { handle }) => durable(element, handle, true)),
  aim: onElement(async (element, { handle, use, at, offset }) => {
    const control = controlFor(element, use);
    if (!control) return { spot: { hindrance: 'unsuited' } };
    const instead = control === element ? null : introduce(control);
    const facts = factsOf(control);
    const spot = await aim(control, use, at, offset);
    const { x, y, width, height } = control.getBoundingClientRect();
    const position = at && control.matches('canvas, svg, img') ? { x: at.x - x, y: at.y - y } : null;
    const own = instead && durable(control, instead.control.handle, false);
    const lasting = own?.target ? own : durable(element, handle, false);
    const sight = { bounds: [x, y, width, height], scroll: [scrollX, scrollY] };
    return { instead, facts, spot, sight, durable: { ...lasting, position } };
  }),
  throughFrame({ frame, point }) {
    const owner = frameOwners.get(frame)?.deref();
    return owner?.isConnected ? throughFrame(owner, point) : { hindrance: 'gone' };
  },
};

/** @type {any} */ (globalThis).surehand = {
  /** @param {string} method @param {unknown} argument */
  async call(method, argument) {
    return JSON.stringify((await methods[method](argument)) ?? null);
  },
  takeSuspectHosts,
  adoptFileInput,
  fileInput,
  /** @param {ShadowRoot} root */
  adoptRoot(root) {
    adoptRoot(root);
    lookAgainAt(root.host);
  },
  /** @param {HTMLElement} owner @param {string} frame */
  adoptFrame(owner, frame) {
    frameOwners.set(frame, new WeakRef(owner));
    nameFrame(owner, frame);
  },
};

greetProbe();
onNextDocument(() => (greetProbe(), rewatchDocument()));
standGuard();
onProbe('root', () => adoptRoot(shownRoot()));
onProbe('held', (message) => sendNote({ note: 'held', ...message }));
hearOfListeners(forgetAround);
forgetOnRestyle();
followEdits();
followDrags();
followDrops();
serveClipboard();
guardSecrets();
followActions();
