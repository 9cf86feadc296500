// One action as this frame sees it: the page before the input, the wait for the action's work, and what came of it.
import { fades, isDecoration, isShort, runningMotions } from './animations.js';
import { Attribution, isOnlyUncovered } from './attribution.js';
import { busyAfter } from './busy.js';
import { diff } from './diff.js';
import { clip, focusedElement, tidy } from './dom.js';
import { Effects } from './effects.js';
import { isTextField } from './fields.js';
import { formSignatures, isSignedIn, loginForm } from './forms.js';
import { startTouches, stopTouches } from './history.js';
import { digestOf, makePiece } from './lines.js';
import { lookAgainAt } from './memo.js';
import { fieldNotice, hasPassed, messagesOf, standingTexts } from './messages.js';
import { sendNote } from './notes.js';
import { ask, onProbe } from './probe.js';
import { isSparse, unreadiness } from './readiness.js';
import { Issuer, keepHandleAfterAction } from './refs.js';
import { changedLines, linkDigests, listChanges, recordOf } from './report.js';
import { isOnlySelecting, resultsAmong } from './results.js';
import { walk } from './walk.js';
import { wall } from './walls.js';
import { codeEditorAround } from './widgets.js';

/** @typedef {import('./lines.js').Line} Line */
/** @typedef {import('./notices.js').Notice} Notice */
/** @typedef {import('./attribution.js').Change} Change */

/** Jobs also stop being worth the wait by growing old, and nothing announces that. */
const RECHECK_MS = 50;
/** An observer may answer each drawing with another change. */
const DRAWINGS_FOLLOWED = 3;
const PASSING_MESSAGES_KEPT = 8;
/** Controls that only change what is in view. */
const VIEW_CONTROLS = '[role=tab], summary, [aria-expanded], [aria-haspopup]:not([aria-haspopup=false])';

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

/** @param {Element | null} target */
function kindOfTarget(target) {
  if (target && (isTextField(target) || codeEditorAround(target))) return 'text';
  return target?.matches(VIEW_CONTROLS) ? 'view' : 'other';
}

export class Watch {
  /** @type {Map<string, { notice: Notice, element: Element }>} Messages seen while the action ran. */
  passing = new Map();
  /** @type {Set<Element>} Fields that the browser's own validation refused. */
  refused = new Set();
  triedSubmit = false;
  edited = false;
  /** How often the action has written to storage. */
  stores = 0;
  /** Set when something happens that the browser tells the page of only as it next draws. */
  needsFrame = false;
  /** @type {Line[]} */
  #before = [];
  /** @type {Line[] | null} The page before the pointer came. */
  #beforeApproach = null;
  #linesChangedByApproach = 0;
  #targetKind = 'other';
  #changedAt = 0;
  /** @type {Element | null} The target, or else what had the focus. */
  #control = null;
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
  /** @type {ReturnType<typeof recordOf> | null | undefined} What the input brought about at once, if its work went on after that. */
  #firstResult;
  /** @type {Effects | null} */
  effects = null;

  /** A watch that is never begun is on a new document, in which everything is news.
   * @param {number} id @param {Element | null} target */
  constructor(id, target) {
    this.id = id;
    this.target = target;
  }

  /** What the pointer changes on its way is no result, but the caller's snapshot does not have it. */
  awaitPointer() {
    this.#beforeApproach = look();
  }

  /** @param {import('./actions.js').Arming} arming */
  begin({ input, reached, awaitsReplies, adoptsSaves }) {
    const motions = runningMotions();
    this.#input = input;
    this.#oldAnimations = new Set(motions.map(({ animation }) => animation));
    this.#attribution = new Attribution(motions.filter(fades).map(({ target }) => target));
    this.#before = look();
    const { added, removed } = this.#beforeApproach
      ? diff(this.#beforeApproach, this.#before)
      : { added: [], removed: [] };
    this.#linesChangedByApproach = new Set([...added, ...removed].map(({ line }) => line.owner)).size;
    this.#targetKind = kindOfTarget(this.target);
    this.#control = this.target ?? focusedElement();
    this.edited = adoptsSaves;
    this.effects = new Effects(reached ? input : 'none', this.target);
    startTouches();
    ask('begin', {
      id: this.id,
      reached: reached || window === top || frameElement !== null,
      awaitsReplies,
      adoptsSaves,
    });
    if (!reached) return;
    const [atLogin, atCaptcha] = [loginForm() !== null, wall() !== null];
    sendNote({ note: 'began', standing: standingTexts(this.#before), atLogin, atCaptcha });
  }

  /** A page whose state owns a field may put it back on its next round, so an edit has to outlast one. */
  noteEdit() {
    this.edited = true;
    const period = ask('quickLoopMs');
    if (period) this.#loopsToPass = new Promise((resolve) => setTimeout(resolve, period));
  }

  /** @param {Set<Node>} places */
  noteChange(places) {
    this.#isUndrawn = true;
    this.#changedAt = performance.now();
    for (const place of places) this.needsFrame ||= place instanceof HTMLDialogElement;
  }

  /** It may be over before the first look. @param {Element} element */
  noteMotion(element) {
    this.#wasMoving ||= runningMotions([element]).some(isAwaited);
  }

  noteLeaving() {
    sendNote({
      note: 'leaving',
      digest: digestOf(this.#before),
      links: linkDigests(this.#before),
      signedIn: isSignedIn(),
    });
  }

  end() {
    ask('end', this.edited);
    stopTouches();
  }

  #newMotions() {
    return runningMotions().filter(({ animation }) => !this.#oldAnimations.has(animation));
  }

  /** A page may show a result before it has one, and then take it back. A passing message is not that. */
  #glimpse() {
    if (!this.effects) return null;
    const all = new Attribution([]).sort(diff(this.#before, look()), ask('lively') ?? false);
    const own = all.filter(({ cause, piece }) => cause === 'own' && piece.role !== 'title');
    if (busyAfter(own, this.#newMotions(), this.target)) return null;
    const results = resultsAmong(own, this.target, this.#input);
    const lasting = results.filter(
      ({ piece }) => !piece.notice || results.some((gone) => gone.sign === '-' && gone.piece.notice === piece.notice),
    );
    const isLocking = own.some(({ sign, piece }) => sign === '+' && piece.detail.includes('disabled'));
    const [first] = isLocking ? [] : changedLines(lasting);
    return first ? recordOf(first, 'own', new Set(lasting), null) : null;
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

  /** As the engine's `FrameReport` is written. @param {boolean} running Whether prompt work is left.
   * @param {number[]} links The digests of the last page's links. */
  report(running, links) {
    const after = look();
    const isNewPage = !this.effects;
    const changes = this.#attribution.sort(diff(this.#before, after), !isNewPage && (ask('lively') ?? false));
    const by = (/** @type {Change['cause'][]} */ ...causes) => changes.filter(({ cause }) => causes.includes(cause));
    if (this.#input === 'drag' && isOnlySelecting(by('own'))) for (const change of by('own')) change.cause = 'noise';
    const results = new Set(resultsAmong(by('own'), this.target, this.#input));
    const isTold = (/** @type {Change} */ one) => one.cause === 'own' || (results.size > 0 && isOnlyUncovered(one));
    const doubtful = by('doubtful').filter((one) => !isTold(one));
    const sorted = { own: changes.filter(isTold), doubtful, unexplained: by('unexplained'), noise: by('noise') };
    if (this.target) keepHandleAfterAction(this.target, after);
    const issuer = new Issuer(after);
    const listed = listChanges(sorted, results, issuer, isNewPage ? new Set(links) : null);
    listed.omitted.uncaused += this.#linesChangedByApproach;
    const page = {
      title: clip(tidy(document.title), 200),
      unready: isNewPage ? unreadiness(after) : null,
      is_sparse: isNewPage && isSparse(after),
      busy: busyAfter(by('own', 'doubtful'), this.#newMotions(), this.target),
      login: loginForm(),
      wall: wall(),
      signed_in: isNewPage ? isSignedIn() : null,
      digest: isNewPage ? digestOf(after) : null,
      forms: isNewPage ? formSignatures() : [],
    };
    return {
      page,
      ...listed,
      undone: results.size ? null : this.#firstResult,
      side_effects: this.effects?.list() ?? [],
      messages: this.#messages(after, changes),
      work: { running, animating: this.#newMotions().some(isShort), slow: ask('work')?.slow ?? [] },
      traffic: ask('traffic'),
      since_change: performance.now() - this.#changedAt,
      target: this.#targetKind,
      tried_submit: this.triedSubmit,
      edited: this.edited,
      stores: this.stores,
      identities: issuer.issued,
    };
  }

  /** @param {Line[]} after @param {Change[]} changes */
  #messages(after, changes) {
    const present = messagesOf(this.#before, after, changes, this.target, this.#control);
    const earlier = this.passing.size ? standingTexts(this.#before) : [];
    const isKnown = (/** @type {string} */ text) =>
      [...earlier, ...present.map((one) => one.text)].some((known) => known.includes(text) || text.includes(known));
    const passed = [...this.passing.values()].filter((seen) => !isKnown(seen.notice.text) && hasPassed(seen));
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
      ...passed.slice(-PASSING_MESSAGES_KEPT).map(({ notice }) => ({ ...notice, passed: true })),
    ];
  }
}
