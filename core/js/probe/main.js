// The probe: runs in the page's own world before any of its scripts, and follows each piece of work to its cause.
import { followAnimations } from './animations.js';
import {
  beginAction,
  currentCause,
  endAction,
  followInput,
  followMicrotasks,
  isLatest,
  isMixed,
  isRunning,
} from './cause.js';
import { thinConsole } from './console.js';
import { serve } from './courier.js';
import { followElements, pointAtListeners } from './elements.js';
import { followErrors } from './errors.js';
import { deferSaves, forgetJobs, work } from './jobs.js';
import { followLayout, watchesLayout } from './layout.js';
import { followLines, isHearing, resetLines, takeTraffic, workersAsked } from './lines.js';
import { followMessages, hasOldMessage, sharesMessage } from './messages.js';
import { listen } from './natives.js';
import { holdMessages, settleMessage } from './outbox.js';
import { followOutputs } from './outputs.js';
import { followPromises } from './promises.js';
import { followRequests, forgetRequests, heededWrites } from './requests.js';
import {
  adoptSaves,
  followTimers,
  forgetInterruptions,
  hasLateWork,
  hasOldWorkDue,
  isTicking,
  quickLoopMs,
} from './timers.js';

/** @param {unknown} [wasEdit] */
function end(wasEdit) {
  if (wasEdit) deferSaves();
  endAction();
  forgetRequests();
  resetLines();
  forgetJobs();
  forgetInterruptions();
}

/** A framework that draws for the action also draws whatever old work has left waiting. */
function mayDoOldWork() {
  return isMixed() || hasOldMessage() || hasOldWorkDue();
}

/** @param {unknown} [strictly] Whether a task that may also do old work is to be called old. */
function whose(strictly) {
  if (isRunning(currentCause())) return strictly && mayDoOldWork() ? 'old' : 'own';
  return isLatest(currentCause()) ? 'late' : 'old';
}

serve({
  begin({ id, reached, awaitsReplies, adoptsSaves }) {
    end();
    beginAction(id, reached);
    resetLines(awaitsReplies);
    if (adoptsSaves) adoptSaves();
  },
  end,
  holdMessages,
  settleMessage,
  whose,
  work() {
    const own = work();
    return { ...own, prompt: own.prompt || sharesMessage() };
  },
  traffic: () => ({ connections: takeTraffic(), workers: workersAsked(), heeded: heededWrites() }),
  lively: () => isTicking() || isHearing(),
  quickLoopMs,
  hasLateWork,
  watchesLayout,
  listeners: pointAtListeners,
});
// The seal is a program of its own, and asks whose work it has stopped.
listen(window, 'surehand:own', (question) => whose() === 'own' && question.preventDefault());
followInput();
followMicrotasks();
followTimers();
followPromises();
followRequests();
followLines();
followMessages();
followOutputs();
followAnimations();
thinConsole();
followErrors();
followElements();
followLayout();
