// The probe: runs in the page's own world before any of its scripts, and follows each piece of work to its cause.
import * as cause from './cause.js';
import * as timers from './timers.js';
import { followAnimations } from './animations.js';
import { serve } from './bridge.js';
import {
  followChannels,
  getsUnaskedMessages,
  hasChannels,
  resetChannels,
  takeTraffic,
  workersAsked,
} from './channels.js';
import { throttleConsole } from './console.js';
import { followElements, reportListeners } from './elements.js';
import { followErrors } from './errors.js';
import { expectPicker, followFilePicker } from './file-picker.js';
import { deferAll, deferSaves, forgetJobs, timerDelays, work } from './jobs.js';
import { followLayout, watchesLayout } from './layout.js';
import { followMessages, hasOldMessage, sharesMessage } from './messages.js';
import { listen } from './natives.js';
import { holdMessages, settleMessage } from './outbox.js';
import { followOutputs } from './outputs.js';
import { isOutsideScript } from './outside.js';
import { followPromises } from './promises.js';
import { followRequests, forgetRequests, awaitedWrites } from './requests.js';
import { turnTerminalRowsOn } from './terminals.js';

/** @param {boolean} [wasEdit] */
function end(wasEdit) {
  if (wasEdit) deferSaves();
  cause.endAction();
  forgetRequests();
  resetChannels();
  forgetJobs();
  timers.forgetInterruptions();
}

/** A framework that draws for the action also draws whatever old work has left waiting. */
function mayDoOldWork() {
  return cause.isMixed() || hasOldMessage() || timers.hasOldWorkDue();
}

/** Whose task is running: the action's (`own`), an answered action's (`late`), or neither (`old`).
 * @param {boolean} [strictly] Whether a task that may also do old work counts as old. */
function whose(strictly) {
  if (cause.isRunning(cause.currentCause())) return strictly && mayDoOldWork() ? 'old' : 'own';
  return cause.isLatest(cause.currentCause()) ? 'late' : 'old';
}

/** @typedef {typeof methods} ProbeMethods What the injected script may ask. */
const methods = {
  /** @param {Pick<Api.ActionPlan, 'id' | 'reached' | 'awaitsReplies' | 'adoptsSaves'> & { isForeign: boolean }} plan */
  begin({ id, reached, awaitsReplies, adoptsSaves, isForeign }) {
    end();
    cause.beginAction(id, reached, isForeign);
    resetChannels(awaitsReplies);
    if (adoptsSaves) timers.adoptSaves();
  },
  end,
  deferAll,
  disown: cause.disown,
  isOutsideScript,
  expectPicker,
  holdMessages,
  settleMessage,
  timerDelays,
  whose,
  work() {
    const own = work();
    return { ...own, prompt: own.prompt || sharesMessage() };
  },
  traffic: () => ({ connections: takeTraffic(), workers: workersAsked(), awaited: awaitedWrites() }),
  isPageActive: () => timers.isTicking() || getsUnaskedMessages(),
  hasDeferredTimers: timers.hasDeferredTimers,
  /** @param {{ quietMs: number, horizonMs: number }} limits */
  mayWake: ({ quietMs, horizonMs }) => timers.hasTimerWithin(horizonMs) || hasChannels() || !cause.isIdleFor(quietMs),
  quickLoopMs: timers.quickLoopMs,
  hasOldNews: cause.hasOldNews,
  hasLateWork: timers.hasLateWork,
  watchesLayout,
  listeners: reportListeners,
  terminals: turnTerminalRowsOn,
};

serve(methods);
// The seal is a program of its own, and asks whose work it has stopped.
listen(window, 'surehand:own', (question) => whose() === 'own' && question.preventDefault());
cause.followInput();
cause.followMicrotasks();
timers.followTimers();
followPromises();
followRequests();
followChannels();
followMessages();
followOutputs();
followAnimations();
throttleConsole();
followErrors();
followElements();
followLayout();
followFilePicker();
