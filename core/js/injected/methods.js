// The methods that the engine calls. Each is declared in Rust with `page_calls!`, and contract.ts holds it to that.
import * as dropdowns from './input/dropdowns.js';
import * as editing from './input/editing.js';
import * as upload from './input/upload.js';
import * as secrets from './login/secrets.js';
import { isSpinner, sliderState } from './a11y/widgets.js';
import { drawMarks, findMarks } from './content/marks.js';
import { markupOf, reportPasswords } from './content/markup.js';
import { selectAll } from './content/query.js';
import { readOutline } from './content/reading.js';
import { frameWindow, framesIn, ownerOf, pointInFrame } from './dom/frames.js';
import { boxes, layOutAnew, viewport } from './dom/rects.js';
import { withShadowRootHint } from './dom/roots.js';
import { withStyleCache } from './dom/style-cache.js';
import { elementAt, focusedElement } from './dom/tree.js';
import { isShown } from './dom/visibility.js';
import { introduce, offer } from './identity/candidates.js';
import { durable } from './identity/durable-targets.js';
import { elementOf, entryOf } from './identity/handles.js';
import { clues } from './identity/locators.js';
import { resolve } from './identity/resolve.js';
import { search } from './identity/search.js';
import { aim, focusedField, spotInView, throughFrame, twoFrames } from './input/actionability.js';
import { calendarStep, holdsDay, isCalendarOpen } from './input/calendar.js';
import { copyToClipboard, selectedCode } from './input/clipboard.js';
import { setGuard, typedBeforeStray } from './input/guard.js';
import { inspect, inspectFocus, isClickedAt } from './input/inspection.js';
import { isAsWhenLifted, landing, noteDestination } from './input/landing.js';
import { forgetScans, seekOption } from './input/long-lists.js';
import { insertLines } from './input/many-lines.js';
import { cornerOnScreen, listenFor, untilHeard } from './input/os-input.js';
import { findOverlay } from './input/overlays.js';
import { hasPanned } from './input/panning.js';
import {
  clickByScript,
  dropSpot,
  holdHintedMs,
  isDragNative,
  lift,
  pointOver,
  steadyUnderPointer,
} from './input/pointer.js';
import { planScroll, scrollPosition, scrollProgress } from './input/scroll.js';
import { enterSegment, leaveSegments, planSegments, readSegments } from './input/segments.js';
import { fieldsFollowing, wasFieldRedrawn } from './input/successors.js';
import { loginForm } from './login/forms.js';
import { randomWords } from './login/random-words.js';
import { hideTypedFields, noteTyping, typedValues } from './login/typed-fields.js';
import { shownText, unmaskSecrets, maskSecrets } from './login/secret-mask.js';
import { loginPart, surveyLogin } from './login/survey.js';
import { loadStatus, wall } from './login/walls.js';
import { askProbe } from './probe-bridge.js';
import { describe, pageText, readLines, reads } from './snapshot/read.js';
import { walk } from './snapshot/walk.js';
import { arm, finish, settle } from './watch/current-action.js';
import { joinStep } from './watch/foreign-input.js';
import { msSinceChange } from './watch/mutations.js';
import { isAtRest } from './watch/readiness.js';
/** @import { DocumentMethods, ElementMethods } from './contract.js' */

/** Reads the element `within`, or else the whole document. The result is null if that element has gone.
 * @template T @param {number | null} within @param {(root: Element, lines: Line[]) => T} read */
function readWithin(within, read) {
  // The walk is also what finds closed shadow roots.
  const lines = walk(true);
  const root = within === null ? document.documentElement : elementOf(within);
  reportPasswords();
  return withShadowRootHint(root && read(root, lines));
}

// The engine calls some methods only on such elements.
const asInput = (/** @type {Element} */ element) => /** @type {HTMLInputElement} */ (element);
const asSelect = (/** @type {Element} */ element) => /** @type {HTMLSelectElement} */ (element);

/** @satisfies {DocumentMethods} */
export const documentMethods = {
  anyWall: () => wall()?.kind ?? (loginForm() && 'login'),
  arm,
  attributeTexts: secrets.attributeTexts,
  caretToEnd: editing.caretToEnd,
  copyToClipboard,
  cornerOnScreen,
  drawMarks,
  dropGuard: () => setGuard(null),
  elementAt: ({ x, y }) => offer(elementAt(x, y), null),
  enterSegment,
  expectDrop: upload.expectDrop,
  expectPicker: () => void askProbe('expectPicker'),
  filesHeld: upload.filesHeld,
  filesTaken: upload.filesTaken,
  findMarks: (area, most) => withShadowRootHint(findMarks(area, most)),
  findOverlay,
  finish,
  focusedField,
  formattedBlocks: editing.formattedBlocks,
  hasOpenList: () => focusedElement()?.matches(':is(select:open)') ?? false,
  frameOwner: (frame) => offer(ownerOf(frame), null)?.[0],
  frameWindow,
  hasDeferredTimers: () => askProbe('hasDeferredTimers') ?? false,
  hasPanned,
  hasRealFocus: () => document.hasFocus(),
  holdHintedMs,
  holdMessages: (action) => void askProbe('holdMessages', action),
  inspectFocus,
  isAsWhenLifted,
  isAtRest,
  isDragNative,
  isDropIgnored: upload.isDropIgnored,
  joinStep,
  landing,
  layOutAnew,
  leaveSegments,
  listenFor,
  loadStatus,
  loginPart,
  markup: (within, scripts, styles) => readWithin(within, (root) => markupOf(root, scripts, styles)),
  msSinceChange: () => (askProbe('hasLateWork') ? 0 : msSinceChange()),
  offeredOption: dropdowns.offeredOption,
  outline: readOutline,
  planScroll: (handle, direction) => planScroll(handle === null ? null : elementOf(handle), direction),
  randomWords,
  reactToScroll: twoFrames,
  readLines: (...request) => withShadowRootHint(withStyleCache(() => readLines(...request))),
  readSegments,
  reads,
  resolve,
  returnToField: editing.returnToField,
  scrollPosition,
  scrollProgress,
  search: (within, request) => withShadowRootHint(search(within, request)),
  seenText: pageText,
  selectAll: (within, ...request) => readWithin(within, (root, lines) => selectAll(root, lines, ...request)),
  settle,
  settleMessage: (id, mayLeave) => void askProbe('settleMessage', { id, mayLeave }),
  shownText,
  shows: (text) => reads(pageText(), text),
  successorOf: (handle) => offer(fieldsFollowing(entryOf(handle)?.node.deref())[0], null),
  surveyLogin,
  throughFrame,
  typedBeforeStray,
  unselect: () => void getSelection()?.removeAllRanges(),
  untilFolderIsRead: upload.untilFolderIsRead,
  untilHeard,
  unmaskSecrets,
  maskSecrets,
  noteTyping,
  typedValues,
  hideTypedFields,
  view: () => [
    [innerWidth, innerHeight],
    [scrollX, scrollY],
  ],
  viewport,
  viewportCorner: () => ({ x: innerWidth, y: innerHeight }),
  wall,
  wasFieldRedrawn,
  wholeText: secrets.wholeText,
};

/** @satisfies {ElementMethods} */
export const elementMethods = {
  acceptsDrop: upload.acceptsDrop,
  acceptsPicked: (field, value) => editing.acceptsPicked(asInput(field), value),
  aim,
  backingChoices: dropdowns.backingChoices,
  boxes,
  calendarStep,
  choices: (field) => editing.choicesOf(asSelect(field)),
  clickByScript,
  clues,
  describe,
  dropSpot,
  durable: (element, handle) => durable(element, handle, true),
  enterSecret: secrets.enterSecret,
  focus: editing.focus,
  framesIn,
  hasFocus: (field) => focusedElement() === field,
  holdsDay,
  insertLines,
  inspect,
  introduce: (element) => introduce(element),
  isCalendarOpen,
  isClickedAt,
  isListOpen: dropdowns.isListOpen,
  isOpen: (select) => select.matches(':open'),
  isOrdinaryField: secrets.isOrdinaryField,
  isSame: (element, other) => element === elementOf(other),
  isShown,
  isSpinner,
  keepSecret: secrets.keepSecret,
  leave: editing.leave,
  lift,
  noteDestination,
  offeredOptions: dropdowns.offeredOptions,
  option: (select, index) => introduce(asSelect(select).options[index]),
  planSegments,
  pointInFrame,
  pointOver,
  readBack: editing.readBack,
  recipient: secrets.recipient,
  reveal: (element) => void element.scrollIntoView({ block: 'center', inline: 'center', behavior: 'instant' }),
  seekOption,
  selectWords: editing.selectWords,
  selectedCode,
  setOption: (select, index) => editing.setOption(asSelect(select), index),
  setPicked: (field, value) => editing.setPicked(asInput(field), value),
  shadowHost: (element) => introduce(/** @type {ShadowRoot} */ (element.getRootNode()).host),
  shownValue: secrets.shownValue,
  showsChosen: dropdowns.showsChosen,
  sliderState,
  spotInView,
  startChoosing: (control) => (forgetScans(), dropdowns.startChoosing(control)),
  startEdit: editing.startEdit,
  steadyUnderPointer,
  useFileInput: (input) => upload.adoptFileInput(asInput(input)),
  waysIn: upload.waysIn,
};
