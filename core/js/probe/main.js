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
import { followChannels, hasOldMessage, isHearing, sharesMessage } from './channels.js';
import { thinConsole } from './console.js';
import { serve } from './courier.js';
import { followElements, pointAtListeners } from './elements.js';
import { followErrors } from './errors.js';
import { forgetJobs, work } from './jobs.js';
import { followLayout, watchesLayout } from './layout.js';
import { listen } from './natives.js';
import { followPromises } from './promises.js';
import { followRequests } from './requests.js';
import { followTimers, forgetInterruptions, hasLateWork, hasOldWorkDue, isTicking, quickLoopMs } from './timers.js';

function end() {
  endAction();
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
  begin({ id, reached }) {
    end();
    beginAction(id, reached);
  },
  end,
  whose,
  work() {
    const own = work();
    return { ...own, prompt: own.prompt || sharesMessage() };
  },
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
followChannels();
followAnimations();
thinConsole();
followErrors();
followElements();
followLayout();
