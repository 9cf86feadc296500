// One action as this frame sees it: the page before the input, the wait for the action's work, and what came of it.
import { amend } from '../a11y/notices.js';
import { isTextField } from '../a11y/states.js';
import { codeEditorAround } from '../a11y/widgets.js';
import { fades, isDecoration, isShort, movesLabelOrUnderline, runningAnimations } from '../dom/animations.js';
import { cachedQuery } from '../dom/query-cache.js';
import { clip, tidy } from '../dom/text.js';
import { contains, focusedElement, lineage } from '../dom/tree.js';
import { HandleIssuer, keepHandleAfterAction } from '../identity/handles.js';
import { closeEdits, noteEditedTexts } from '../identity/own-input.js';
import { formSignatures, isSignedIn, loginForm } from '../login/forms.js';
import { wall } from '../login/walls.js';
import { sendNote } from '../notes.js';
import { askProbe, onProbe } from '../probe-bridge.js';
import { digestOf, makePiece } from '../snapshot/lines.js';
import { invalidate } from '../snapshot/walk-cache.js';
import { walk } from '../snapshot/walk.js';
import { Attribution } from './attribution.js';
import { busyAfter } from './busy.js';
import { changedLines, linkDigests, listChanges, recordOf } from './change-list.js';
import { diff } from './diff.js';
import { fieldNotice, hasDisappeared, messagesOf, standingTexts } from './messages.js';
import { mutationLog, startTouches, stopTouches } from './mutations.js';
import { isSparse, whyUnready } from './readiness.js';
import { isOnlySelecting, restyledAmong, resultsAmong } from './results.js';
import { SideEffects } from './side-effects.js';
/** @import { Notice } from '../a11y/notices.js' */
/** @import { Motion } from '../dom/animations.js' */
/** @import { ChangeRecord } from './change-list.js' */
/** @import { ForeignStep } from './foreign-step.js' */

/** A job also stops being worth the wait as it ages, and no event announces that. */
const RECHECK_MS = 50;
/** An observer may answer each drawing with another change. */
const DRAWINGS_FOLLOWED = 3;
const TRANSIENT_MESSAGES_KEPT = 8;
/** Controls that only change what is in view. */
const VIEW_CONTROLS = '[role=tab], summary, [aria-expanded], [aria-haspopup]:not([aria-haspopup=false])';

/** Lets the tasks that are already queued run. */
function nextTask() {
  return scheduler.postTask(() => {});
}

function isPageActive() {
  return askProbe('isPageActive') ?? false;
}

/** The probe does not see a handler that is written in the markup. */
function watchesLayout() {
  return askProbe('watchesLayout') || cachedQuery(document, '[onscroll], [onscrollend]').length > 0;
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
function readPage() {
  for (const { target } of runningAnimations().filter(fades)) invalidate(target);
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
  transient = new Map();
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
  /** @type {Element | null} What had the focus before the press. */
  #leftField = null;
  /** @type {Set<string>} What the page said of that field as it lost the focus. */
  #hintsOnLeaving = new Set();
  /** @type {Api.TargetKind} */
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
  #attribution = new Attribution(mutationLog);
  /** @type {Api.Input} */
  #input = 'none';
  /** @type {ChangeRecord | null | undefined} What the input brought about at once, if its work went on after that. */
  #firstResult;
  /** @type {Api.SideEffect[]} */
  #effectsAtRelease = [];
  #isOver = false;
  /** @type {SideEffects | null} */
  effects = null;

  /** A watch that is never begun is on a new document, in which everything is news.
   * @param {number} id @param {Element | null} target @param {ForeignStep | null} foreign */
  constructor(id, target, foreign = null) {
    this.id = id;
    this.target = target;
    this.foreign = foreign;
  }

  /** A foreign press has moved before its release. */
  takeForDrag() {
    if (this.#input === 'press') this.#input = 'drag';
  }

  /** Once foreign input has had its default effects, its client may scroll or move the focus by itself. */
  noteRelease() {
    void scheduler.postTask(() => (this.#effectsAtRelease = this.effects?.list() ?? []), { priority: 'user-blocking' });
  }

  /** Reads the page before the pointer moves. Hover effects are no result, but are counted as other changes. */
  awaitPointer() {
    this.#beforeApproach = readPage();
    this.#leftField = focusedElement();
  }

  /** The press has moved its own target, and the click is yet to come. A hint by the field that it left is no reply. */
  resumePress() {
    const field = this.#leftField && isTextField(this.#leftField) ? this.#leftField : null;
    const boxes = field ? [...lineage(field)].filter((box) => !this.target || !contains(box, this.target)) : [];
    const isByField = (/** @type {Element} */ hint) =>
      boxes.some((box) => contains(box, hint) || box.nextElementSibling === hint);
    for (const [text, { element }] of this.transient) if (isByField(element)) this.#hintsOnLeaving.add(text);
  }

  /** @param {Pick<Api.ActionPlan, 'input' | 'reached' | 'awaitsReplies' | 'adoptsSaves'>} plan */
  begin({ input, reached, awaitsReplies, adoptsSaves }) {
    const motions = runningAnimations();
    const fading = motions.filter(fades);
    this.#input = input;
    this.#oldAnimations = new Set(motions.map(({ animation }) => animation));
    this.#attribution = new Attribution(mutationLog, (node) => fading.some(({ target }) => contains(target, node)));
    this.#before = readPage();
    const { added = [], removed = [] } = this.#beforeApproach ? diff(this.#beforeApproach, this.#before) : {};
    this.#linesChangedByApproach = new Set([...added, ...removed].map(({ line }) => line.owner)).size;
    this.#targetKind = kindOfTarget(this.target);
    this.#control = this.target ?? focusedElement();
    this.edited = adoptsSaves;
    this.effects = new SideEffects(reached ? input : 'none', this.target);
    startTouches();
    const isTopOrSameOrigin = window === top || frameElement !== null;
    const isForeign = this.foreign !== null;
    askProbe('begin', { id: this.id, reached: reached || isTopOrSameOrigin, awaitsReplies, adoptsSaves, isForeign });
    if (!reached) return;
    const [atLogin, atCaptcha] = [loginForm() !== null, wall() !== null];
    sendNote({ note: 'began', standing: standingTexts(this.#before), atLogin, atCaptcha });
  }

  /** A page whose state owns a field may put it back on its next round, so an edit has to outlast one. */
  noteEdit() {
    this.edited = true;
    const period = askProbe('quickLoopMs');
    if (period) this.#loopsToPass = new Promise((resolve) => setTimeout(resolve, period));
  }

  /** @param {Set<Node>} places */
  noteChange(places) {
    this.#isUndrawn = true;
    this.#changedAt = performance.now();
    for (const place of places) this.needsFrame ||= place instanceof HTMLDialogElement;
  }

  /** The animation may be over before `settle` checks for it. @param {Element} element */
  noteMotion(element) {
    this.#wasMoving ||= runningAnimations([element]).some((motion) => this.#awaits(motion));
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
    this.#isOver = true;
    askProbe('end', this.edited);
    stopTouches();
    closeEdits();
  }

  /** After a click, even a switch's knob may send its write only once it has slid over. @param {Motion} motion */
  #awaits(motion) {
    const isTyping = this.edited && this.#input === 'keys' && this.#targetKind === 'text';
    return isShort(motion) && !isDecoration(motion) && !(isTyping && movesLabelOrUnderline(motion));
  }

  #newMotions() {
    return runningAnimations().filter(({ animation }) => !this.#oldAnimations.has(animation));
  }

  /** The first result so far, in case it is an optimistic update that the page takes back. A toast does not count. */
  #earlyResult() {
    if (!this.effects) return null;
    const all = new Attribution(mutationLog).sort(diff(this.#before, readPage()), isPageActive());
    const own = all.filter(({ cause, piece }) => cause === 'own' && piece.role !== 'title');
    if (busyAfter(own, this.#newMotions(), this.target)) return null;
    const results = resultsAmong(own, this.target, this.#input);
    const persistent = results.filter(
      ({ piece }) => !piece.notice || results.some((gone) => gone.sign === '-' && gone.piece.notice === piece.notice),
    );
    const isLocking = own.some(({ sign, piece }) => sign === '+' && piece.states.includes('disabled'));
    const [first] = isLocking ? [] : changedLines(persistent);
    return first ? recordOf(first, 'own', new Set(persistent), null) : null;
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
      if (this.#isOver) return true;
      const moving = this.#newMotions().filter((motion) => this.#awaits(motion));
      this.#wasMoving ||= moving.length > 0;
      if (askProbe('work')?.prompt) {
        if (this.#firstResult === undefined) this.#firstResult = this.#earlyResult();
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

  /** What came of the action in this frame. @param {boolean} running Whether prompt work is left.
   * @param {number[]} links The digests of the last page's links. */
  report(running, links) {
    const after = readPage();
    const isNewPage = !this.effects;
    const changes = this.#attribution.sort(diff(this.#before, after), !isNewPage && isPageActive());
    const { touchOf, innerTouch } = mutationLog;
    const by = (/** @type {Change['cause'][]} */ ...causes) => changes.filter(({ cause }) => causes.includes(cause));
    // A style rule may have shown it for the pointer's next move.
    const mayBeHover = (/** @type {Change} */ { piece: { node } }) => !touchOf(node) && !innerTouch(node);
    if (this.foreign?.isDisturbed) for (const change of by('own').filter(mayBeHover)) change.cause = 'unexplained';
    if (this.#input === 'drag' && isOnlySelecting(by('own'))) for (const change of by('own')) change.cause = 'noise';
    const results = new Set(resultsAmong(by('own'), this.target, this.#input));
    const isListed = (/** @type {Change} */ one) =>
      one.cause === 'own' || (results.size > 0 && this.#attribution.isOnlyUncovered(one));
    const doubtful = by('doubtful').filter((one) => !isListed(one));
    const sorted = { own: changes.filter(isListed), doubtful, unexplained: by('unexplained'), noise: by('noise') };
    if (this.target) keepHandleAfterAction(this.target, after);
    noteEditedTexts();
    const issuer = new HandleIssuer(after);
    const listed = listChanges(sorted, results, issuer, isNewPage ? new Set(links) : null);
    listed.omitted.uncaused += this.#linesChangedByApproach;
    const page = {
      title: clip(tidy(document.title), 200),
      unready: isNewPage ? whyUnready(after) : null,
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
      side_effects: this.#sideEffects(),
      entry: this.foreign?.entry(),
      messages: this.#messages(after, changes),
      work: { running, animating: this.#newMotions().some(isShort), slow: askProbe('work')?.slow ?? [] },
      traffic: askProbe('traffic'),
      since_change: performance.now() - this.#changedAt,
      target: this.#targetKind,
      tried_submit: this.triedSubmit,
      edited: this.edited,
      stores: this.stores,
      identities: issuer.issued,
    };
  }

  #sideEffects() {
    const now = this.effects?.list() ?? [];
    if (!this.foreign?.isDisturbed) return now;
    const lasts = (/** @type {Api.SideEffect} */ effect) =>
      typeof effect === 'string' ? /copied|printed|theme/.test(effect) : 'address' in effect;
    return [...now.filter(lasts), ...this.#effectsAtRelease.filter((effect) => !lasts(effect))];
  }

  /** @param {Line[]} after @param {Change[]} changes */
  #messages(after, changes) {
    const reworded = [...new Set(changes).difference(restyledAmong(changes))];
    const present = messagesOf(this.#before, after, reworded, this.target, this.#control);
    const earlier = this.transient.size ? standingTexts(this.#before) : [];
    const isKnown = (/** @type {string} */ text) =>
      [...earlier, ...present.map((one) => one.text)].some((known) => known.includes(text) || text.includes(known));
    const passed = [...this.transient.values()].filter((seen) => !isKnown(seen.notice.text) && hasDisappeared(seen));
    // Script also asks the browser whether a form is valid, and then nothing is shown or refused.
    const refused = [...this.refused].filter(
      (field) => this.triedSubmit || (field === focusedElement() && field !== this.target),
    );
    const validation = refused.map((field) =>
      fieldNotice(field, /** @type {HTMLInputElement} */ (field).validationMessage, 'new', this.target),
    );
    const all = [
      ...validation.slice(0, TRANSIENT_MESSAGES_KEPT),
      ...present,
      ...passed.slice(-TRANSIENT_MESSAGES_KEPT).map(({ notice }) => amend(notice, { passed: true })),
    ];
    return this.triedSubmit ? all : all.filter(({ text }) => !this.#hintsOnLeaving.has(text));
  }
}
