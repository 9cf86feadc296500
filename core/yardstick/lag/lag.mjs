// An action's lag: the time from the last thing that it caused to its answer.

/**
 * @typedef {object} Event
 * @property {number} at
 * @property {'input sent' | 'input' | 'request sent' | 'response' | 'socket message sent' | 'socket reply' | 'visible change' | 'watch ended'} kind
 */

/**
 * @typedef {object} Lag
 * @property {number} ms
 * @property {Event['kind']} after The last thing that happened.
 * @property {number} longestPauseMs Before that. A wait in the middle of an action is no lag, and shows here.
 */

/** What comes from the server counts only once the page has sent it something. @param {Event[]} events */
function causedAmong(events) {
  let hasSent = false;
  return events.filter(({ kind }) => {
    hasSent ||= kind === 'request sent' || kind === 'socket message sent';
    if (kind === 'response' || kind === 'socket reply') return hasSent;
    return kind === 'input' || kind === 'visible change';
  });
}

/**
 * @param {Event[]} events
 * @param {{ began: number, ended: number }} action
 * @returns {Lag | undefined} Nothing if the action caused nothing.
 */
export function lagOf(events, { began, ended }) {
  const caused = causedAmong(events.filter(({ at }) => at >= began && at <= ended));
  const last = caused.at(-1);
  const pauses = caused.map(({ at }, nth) => at - (caused[nth - 1]?.at ?? began));
  return last && { ms: ended - last.at, after: last.kind, longestPauseMs: Math.max(...pauses) };
}

/** @param {Lag} lag */
export const describeLag = ({ ms, after, longestPauseMs }) =>
  `lag ${ms.toFixed(0)} ms after the last ${after}, longest earlier pause ${longestPauseMs.toFixed(0)} ms`;
