// One action as this frame sees it: the page before the input, the wait for the action's work, and what came of it.
import { fades, isDecoration, isShort, isSpinner, runningMotions } from './animations.js';
import { Attribution, isOnlyUncovered } from './attribution.js';
import { busyAfter } from './busy.js';
import { diff } from './diff.js';
import { clip, focusedElement, tidy } from './dom.js';
import { Effects } from './effects.js';
import { formSignatures, loginForm } from './forms.js';
import { startTouches, stopTouches } from './history.js';
import { digestOf, makePiece } from './lines.js';
import { lookAgainAt } from './memo.js';
import { fieldNotice, messagesOf, standingTexts } from './messages.js';
import { sendNote } from './notes.js';
import { ask, onProbe } from './probe.js';
import { Issuer, keepHandleAfterAction } from './refs.js';
import { worthTelling, writeChanges } from './report.js';
import { resultsAmong, summarise } from './results.js';
import { walk } from './walk.js';
import { wall } from './walls.js';

/** @typedef {import('./lines.js').Line} Line */
/** @typedef {import('./notices.js').Notice} Notice */
/** @typedef {import('./attribution.js').Change} Change */

/** Jobs also stop being worth the wait by growing old, and nothing announces that. */
const RECHECK_MS = 50;
/** An observer may answer each drawing with another change. */
const DRAWINGS_FOLLOWED = 3;
const PASSING_MESSAGES_KEPT = 8;

/** Lets the tasks that are already queued run. */
function nextTask() {
  return scheduler.postTask(() => {});
}

/** @param {import('./animations.js').Motion} motion */
function isAwaited(motion) {
  return isShort(motion) && !isDecoration(motion);
}

/** The probe does not see a handler that is written in the markup. */
function watchesLayout() {
  return ask('watchesLayout') || document.querySelector('[onscroll], [onscrollend]') !== null;
}

/** A busy page draws late, and a frame that is out of view not at all. What the drawing has queued for the page's
 * observers is then ahead of the next task. @returns {Promise<void>} */
function nextDrawing() {
  return new Promise((resolve) => {
    requestAnimationFrame(() => resolve(nextTask()));
    setTimeout(resolve, window === top ? 1000 : 100);
  });
}

/** @returns {Promise<void>} */
function probeIdle() {
  return new Promise((resolve) => {
    onProbe('idle', () => resolve(), { once: true, signal: AbortSignal.timeout(RECHECK_MS) });
    setTimeout(resolve, RECHECK_MS);
  });
}

/** The page's lines, and its title as one more. @returns {Line[]} */
function look() {
  for (const { target } of runningMotions().filter(fades)) lookAgainAt(target);
  const lines = walk();
  const title = document.querySelector('head > title');
  if (!title || window !== top) return lines;
  const piece = makePiece(title, 'title', tidy(document.title), 'unwritten');
  return [...lines, { pieces: [piece], owner: title, depth: 0, prefix: '', urgent: false }];
}

export class Watch {
  /** @type {Map<string, Notice>} Messages seen while the action ran. */
  passing = new Map();
  /** @type {Set<Element>} Fields that the browser's own validation refused. */
  refused = new Set();
  triedSubmit = false;
  /** Set when something happens that the browser tells the page of only as it next draws. */
  needsFrame = false;
  /** @type {Line[]} */
  #before = [];
  /** @type {Set<Animation>} */
  #oldAnimations = new Set();
  /** @type {Promise<void> | undefined} */
  #loopsToPass;
  /** Whether the page has changed since it was last drawn, which is when its observers hear of that. */
  #isUndrawn = false;
  /** An animation ends by the clock, and the page hears of that only with the next drawing. */
  #wasMoving = false;
  #attribution = new Attribution([]);
  /** @type {import('./effects.js').Input} */
  #input = 'none';
  /** @type {string | null | undefined} What the input brought about at once, if its work went on after that. */
  #firstResult;
  /** @type {Effects | null} */
  effects = null;

  /** A watch that is never begun is on a new document, in which everything is news.
   * @param {number} id @param {Element | null} target */
  constructor(id, target) {
    this.id = id;
    this.target = target;
  }

  /** @param {import('./effects.js').Input} input @param {boolean} reached Whether the input itself comes to this frame. */
  begin(input, reached) {
    const motions = runningMotions();
    this.#input = input;
    this.#oldAnimations = new Set(motions.map(({ animation }) => animation));
    this.#attribution = new Attribution(motions.filter(fades).map(({ target }) => target));
    this.#before = look();
    this.effects = new Effects(reached ? input : 'none', this.target);
    startTouches();
    ask('begin', { id: this.id, reached: reached || window === top || frameElement !== null });
    if (!reached) return;
    const [atLogin, atCaptcha] = [loginForm() !== null, wall() !== null];
    sendNote({ note: 'began', standing: standingTexts(this.#before), atLogin, atCaptcha });
  }

  /** A page whose state owns a field may put it back on its next round, so an edit has to outlast one. */
  noteEdit() {
    const period = ask('quickLoopMs');
    if (period) this.#loopsToPass = new Promise((resolve) => setTimeout(resolve, period));
  }

  /** @param {Set<Node>} places */
  noteChange(places) {
    this.#isUndrawn = true;
    for (const place of places) this.needsFrame ||= place instanceof HTMLDialogElement;
  }

  /** It may be over before the first look. @param {Element} element */
  noteMotion(element) {
    this.#wasMoving ||= runningMotions([element]).some(isAwaited);
  }

  noteLeaving() {
    sendNote({ note: 'leaving', digest: digestOf(this.#before) });
  }

  end() {
    ask('end');
    stopTouches();
  }

  #newMotions() {
    return runningMotions().filter(({ animation }) => !this.#oldAnimations.has(animation));
  }

  /** A page may show a result before it has one, and then take it back. A passing message is not that. */
  #glimpse() {
    if (!this.effects) return null;
    const all = new Attribution([]).sort(diff(this.#before, look()), ask('lively') ?? false);
    const own = all.filter(({ cause }) => cause === 'own');
    if (busyAfter(own, this.#newMotions(), this.target)) return null;
    const results = resultsAmong(own, this.target, this.#input);
    const lasting = results.filter(
      ({ piece }) => !piece.notice || results.some((gone) => gone.sign === '-' && gone.piece.notice === piece.notice),
    );
    const isLocking = own.some(({ sign, piece }) => sign === '+' && piece.detail.includes('disabled'));
    return isLocking ? null : (writeChanges(lasting, null)[0] ?? null);
  }

  /** Waits for the action's prompt work. @param {number} budgetMs @returns {Promise<boolean>} Whether it has ended. */
  async settle(budgetMs) {
    const end = performance.now() + budgetMs;
    // All of a new document is a change.
    this.#isUndrawn ||= !this.effects;
    let drawingsLeft = DRAWINGS_FOLLOWED;
    do {
      this.#isUndrawn &&= !this.needsFrame;
      if (this.needsFrame) await nextDrawing();
      await this.#loopsToPass;
      this.needsFrame = false;
      await nextTask();
      const moving = this.#newMotions().filter(isAwaited);
      this.#wasMoving ||= moving.length > 0;
      if (ask('work')?.prompt) {
        if (this.#firstResult === undefined) this.#firstResult = this.#glimpse();
        await probeIdle();
      } else if (moving.length) {
        await Promise.race([Promise.allSettled(moving.map(({ animation }) => animation.finished)), probeIdle()]);
      } else if (this.#wasMoving) {
        [this.#wasMoving, this.needsFrame] = [false, true];
      } else if (this.#isUndrawn && drawingsLeft-- > 0 && watchesLayout()) this.needsFrame = true;
      else if (!this.needsFrame) return true;
    } while (performance.now() < end);
    return false;
  }

  /** @param {boolean} working Whether prompt work is left. */
  report(working) {
    const after = look();
    const isNewPage = !this.effects;
    const changes = this.#attribution.sort(diff(this.#before, after), !isNewPage && (ask('lively') ?? false));
    const by = (/** @type {Change['cause'][]} */ ...causes) => changes.filter(({ cause }) => causes.includes(cause));
    const own = by('own');
    const results = resultsAmong(own, this.target, this.#input);
    const told = results.length ? changes.filter((one) => one.cause === 'own' || isOnlyUncovered(one)) : own;
    if (this.target) keepHandleAfterAction(this.target, after);
    const issuer = new Issuer(after);
    const { slow = [], spoke = false } = ask('work') ?? {};
    const report = {
      working,
      isUp: after.some(({ pieces }) => pieces[0].role !== 'title') && !(isNewPage && runningMotions().some(isSpinner)),
      title: clip(tidy(document.title), 200),
      ...summarise(own, results),
      undone: results.length ? null : this.#firstResult,
      changes: writeChanges(worthTelling(told, isNewPage), issuer),
      doubtful: writeChanges(by('doubtful'), issuer),
      unexplained: writeChanges(by('unexplained'), issuer),
      effects: this.effects?.list() ?? [],
      messages: this.#messages(after, by('own', 'doubtful')),
      triedSubmit: this.triedSubmit,
      busy: busyAfter(by('own', 'doubtful'), this.#newMotions(), this.target),
      animating: this.#newMotions().some(isShort),
      slow,
      spoke,
      login: loginForm(),
      wall: wall(),
      digest: isNewPage ? digestOf(after) : null,
      forms: isNewPage ? formSignatures() : [],
    };
    return { report, identities: issuer.issued };
  }

  /** @param {Line[]} after @param {Change[]} own */
  #messages(after, own) {
    const present = messagesOf(this.#before, after, own, this.target);
    const earlier = this.passing.size ? standingTexts(this.#before) : [];
    const isKnown = (/** @type {string} */ text) =>
      [...earlier, ...present.map((one) => one.text)].some((known) => known.includes(text) || text.includes(known));
    const passed = [...this.passing.values()].filter(({ text }) => !isKnown(text)).slice(-PASSING_MESSAGES_KEPT);
    // Script also asks the browser whether a form is valid, and then nothing is shown or refused.
    const refused = [...this.refused].filter(
      (field) => this.triedSubmit || (field === focusedElement() && field !== this.target),
    );
    const validation = refused.map((field) =>
      fieldNotice(field, /** @type {HTMLInputElement} */ (field).validationMessage, 'new', this.target),
    );
    return [
      ...validation.slice(0, PASSING_MESSAGES_KEPT),
      ...present,
      ...passed.map((notice) => ({ ...notice, passed: true })),
    ];
  }
}
