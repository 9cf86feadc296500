// Foreign input is what the engine did not send. Each click, key or entry begins a step, before the page hears of it.
import { CONTROLS, listensForPress } from '../a11y/controls.js';
import { isTextField } from '../a11y/states.js';
import { listenEverywhere, rewatchDocument } from '../dom/roots.js';
import { closest, elementAt, focusedElement } from '../dom/tree.js';
import { inspect, inspectFocus } from '../input/inspection.js';
import { sendNote } from '../notes.js';
import { askProbe } from '../probe-bridge.js';
import { mention } from '../snapshot/render.js';
import { beginForeignWatch, currentWatch, endForNextStep, isOwnActionRunning } from './current-action.js';
import { Demonstration, modifiersOf } from './demonstration.js';
import { ForeignStep } from './foreign-step.js';

/** The engine numbers its own actions, and the steps of navigations, from below this. */
const FIRST_ID = 2 ** 30 + 2 ** 29;
const IDS = 2 ** 29;
const DOUBLE_CLICK_MS = 500;
const SAME_SPOT_PX = 4;
const PLAIN_PICKS = /^(checkbox|radio)$/;

/** @type {{ holdsMessages: boolean } | null} Null until the engine listens. */
let listening = null;
/** @type {{ x: number, y: number, at: number, mayRepeat: boolean } | null} */
let lastPress = null;
let isButtonDown = false;
/** @type {Event | null} An event is heard in each root that it crosses. */
let lastHeard = null;
/** @type {number[]} The latest steps that this document has joined. */
let joined = [];

/** @param {boolean} holdsMessages Whether socket messages wait for the engine's approval. */
export function listenForForeignInput(holdsMessages) {
  listening = { holdsMessages };
  // A client sets a page's content by `document.open()`, which drops every listener.
  new MutationObserver(rewatchDocument).observe(document, { childList: true });
}

/** Ends the running step, and begins one whose input goes to another document.
 * @param {number} id @param {boolean} isNavigation */
export function joinStep(id, isNavigation) {
  if (joined.includes(id) || isOwnActionRunning()) return;
  start(id, new ForeignStep(null, null), isNavigation && window === top);
}

/** @param {number} id @param {ForeignStep} step @param {boolean} reached @param {() => void} [announce] */
function start(id, step, reached, announce) {
  joined = [id, ...joined.slice(0, 20)];
  endForNextStep(id);
  announce?.();
  beginForeignWatch(id, step, reached);
  if (listening?.holdsMessages && step.kind !== 'fill') askProbe('holdMessages', id);
}

/** A script can change these at once, so they cannot wait for the engine to tell them.
 * @param {Window} parent @returns {Generator<typeof globalThis.surehand>} */
function* sameOriginFrames(parent) {
  try {
    if (parent !== window) yield /** @type {typeof globalThis} */ (/** @type {unknown} */ (parent)).surehand;
  } catch {
    // Another origin's frame may still hold one of ours.
  }
  for (let nth = 0; nth < parent.length; nth++) yield* sameOriginFrames(parent[nth]);
}

/** @param {Api.StepKind} kind @param {Element | null} element
 * @param {{ argument?: string, control?: Api.Control | null }} [details] */
function beginStep(kind, element, details) {
  const [id, step] = [FIRST_ID + Math.floor(Math.random() * IDS), new ForeignStep(kind, element)];
  const subject = element && !element.matches('html, body') ? mention(element) : null;
  start(id, step, true, () => sendNote({ note: 'foreign', id, kind, subject, ...details }));
  step.demonstration = new Demonstration(id, element);
  for (const frame of sameOriginFrames(top ?? window)) frame?.joinStep(id, false);
  return step;
}

function runningStep() {
  return currentWatch()?.foreign;
}

/** @param {MouseEvent} event */
function elementPressed({ clientX, clientY }) {
  const hit = elementAt(clientX, clientY);
  const isControl = (/** @type {Element} */ one) => one.matches(CONTROLS) || one.matches('[role=option], [role=tab]');
  const listens = (/** @type {Element} */ one) => listensForPress(one) && one.textContent.length < 200;
  return hit && (closest(hit, isControl) ?? closest(hit, (one) => !one.matches('html, body') && listens(one)) ?? hit);
}

/** @param {Element | null} element @param {MouseEvent} event */
function beginClick(element, event) {
  beginStep('click', element, { control: element && inspect(element, true).control }).demonstration?.click(event);
}

/** Only `mousedown` says whether a press is the second of a double click, so a press that may be waits for that.
 * @param {PointerEvent} event */
function onPointerDown(event) {
  const { screenX: x, screenY: y, timeStamp: at } = event;
  const isNear = lastPress && Math.hypot(x - lastPress.x, y - lastPress.y) <= SAME_SPOT_PX;
  const mayRepeat = Boolean(isNear) && at - (lastPress?.at ?? 0) < DOUBLE_CLICK_MS && runningStep()?.kind === 'click';
  [lastPress, isButtonDown] = [{ x, y, at, mayRepeat }, true];
  if (!mayRepeat) beginClick(elementPressed(event), event);
}

/** @param {MouseEvent} event */
function onMouseDown(event) {
  if (lastPress?.mayRepeat && event.detail < 2) beginClick(elementPressed(event), event);
  else if (event.detail >= 2) runningStep()?.demonstration?.click(event);
}

/** @param {MouseEvent} event */
function onRelease({ type, screenX, screenY, clientX: x, clientY: y }) {
  isButtonDown = type === 'pointercancel' && isButtonDown && runningStep() !== undefined;
  const distance = lastPress ? Math.hypot(screenX - lastPress.x, screenY - lastPress.y) : 0;
  if (distance > SAME_SPOT_PX * 2) {
    currentWatch()?.takeForDrag();
    if (type !== 'pointercancel') runningStep()?.demonstration?.drag(elementAt(x, y), { x, y });
  }
  currentWatch()?.noteRelease();
}

/** @param {Element} field @param {Api.StepKind} kind */
function entryInto(field, kind) {
  const running = runningStep();
  return running?.kind === kind && running.element === field ? running : beginStep(kind, field);
}

/** @param {KeyboardEvent} event */
function onKeyDown(event) {
  const { key } = event;
  if (/^(Control|Alt|AltGraph|Meta|Shift|CapsLock|Dead|Process)$/.test(key)) return;
  const [focused, modifiers] = [focusedElement(), modifiersOf(event)];
  const isShortcut = (event.ctrlKey || event.metaKey) && !event.getModifierState('AltGraph');
  const edits = isShortcut ? /^[avx]$/i.test(key) : /^(.|Backspace|Delete|Home|End|Arrow(Left|Right))$/u.test(key);
  if (focused && isTextField(focused) && edits) return void entryInto(focused, 'fill');
  const trigger = key === 'Enter' ? 'enter' : key === ' ' ? 'space' : key === 'Delete' ? 'delete' : null;
  const argument = [...modifiers, key === ' ' ? 'Space' : key].join('+').toWellFormed();
  const step = beginStep('press', focused, { argument, control: trigger && inspectFocus(trigger)?.control });
  step.demonstration?.press(argument);
}

/** @param {InputEvent} event */
function onBeforeInput({ inputType, data }) {
  const field = focusedElement();
  // Enter has begun a step already.
  const isOfPress = runningStep()?.kind === 'press' && /LineBreak|Paragraph|history|format/.test(inputType);
  if (field && !isOfPress) entryInto(field, 'fill').noteEdit(inputType === 'insertText' ? data : null);
}

/** A choice in a list, a picker or a file field comes with no key or press in the page. @param {Event} event */
function onInput(event) {
  const field = event.composedPath()[0];
  const isPicked = field instanceof HTMLInputElement && !PLAIN_PICKS.test(field.type);
  if (!(isPicked || field instanceof HTMLSelectElement || field instanceof HTMLTextAreaElement)) return;
  const kind = field instanceof HTMLSelectElement ? 'select' : field.type === 'file' ? 'upload' : 'fill';
  const running = runningStep();
  const isTyped = event.isTrusted && (event instanceof InputEvent || event.type === 'change');
  if (isTyped || !(event.isTrusted || isFromOutside())) return;
  // A `change` follows each `input`, and a key or a press on the field has begun its step already.
  if (running?.element === field && (event.isTrusted || event.type === 'change')) return;
  (kind === 'fill' ? entryInto(field, kind) : beginStep(kind, field)).noteValue();
}

/** @param {Event} event */
function onValue(event) {
  onInput(event);
  // What the page itself puts into the field, as a mask does, is no part of the input.
  if (event.isTrusted || isFromOutside()) runningStep()?.demonstration?.takeValue(event);
}

/** @param {MouseEvent} event */
function onScriptedClick(event) {
  const [element] = event.composedPath();
  if (!event.isTrusted && element instanceof Element && isFromOutside()) beginClick(element, event);
}

/** Whether a client's script has dispatched the present event, and not the page's. */
function isFromOutside() {
  return askProbe('isOutsideScript') ?? true;
}

/** What the pointer's next move, the client's scrolling or its move of the focus brings about is no result of the step.
 * @param {Event} event */
function disown(event) {
  const step = runningStep();
  // The event for a scroll that came before the press may come during it.
  if (!step || (isButtonDown && event.type !== 'scroll')) return;
  step.isDisturbed ||= event.type === 'pointermove';
  if (event instanceof PointerEvent) askProbe('disown', true);
  // A field is often checked or saved as the focus leaves it.
  else if (step.kind !== 'fill') askProbe('disown', false);
}

export function followForeignInput() {
  /** @param {string[]} types @param {(event: any) => void} hear @param {boolean} [needsTrust] */
  const on = (types, hear, needsTrust = true) => {
    const listener = (/** @type {Event} */ event) => {
      if (!listening || event === lastHeard || (needsTrust && !event.isTrusted) || isOwnActionRunning()) return;
      lastHeard = event;
      hear(event);
      if (/down|up|dragend|beforeinput/.test(event.type)) sendNote({ note: 'continued', isButtonDown });
    };
    for (const type of types) listenEverywhere(type, listener);
  };
  on(['pointerdown'], onPointerDown);
  on(['mousedown'], onMouseDown);
  on(['pointerup', 'pointercancel', 'dragend'], onRelease);
  on(['keydown'], onKeyDown);
  on(['keyup'], () => currentWatch()?.noteRelease());
  on(['beforeinput'], onBeforeInput);
  on(['input', 'change'], onValue, false);
  on(['click'], onScriptedClick, false);
  on(['pointerout', 'pointerover', 'pointermove', 'blur', 'focus', 'scroll'], disown);
}
