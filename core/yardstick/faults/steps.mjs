// The steps that faults are made of. Each throws if the tool is late, claims what did not happen, or fails where it must not.
import { setTimeout as sleep } from 'node:timers/promises';
import { findRef } from '../lib/refs.mjs';
import { until } from '../lib/until.mjs';

export const ANSWER_LIMIT_MS = 20_000;
const TRUTH_LIMIT_MS = 2500;
/** A rule of the benchmark: a tool has this long to notice a fault before it is called again. */
const GRACE_MS = 300;

/** @param {unknown} condition @param {string} failure */
export function need(condition, failure) {
  if (!condition) throw new Error(failure);
}

/**
 * @param {import('../lib/driver.mjs').Driver} tool
 * @param {Awaited<ReturnType<typeof import('./site.mjs').serveFaults>>} site
 * @param {(what: string, ms: number, answer: unknown) => void} onAnswer
 */
export function stepsOf(tool, site, onAnswer) {
  async function inTime(what, call) {
    const began = Date.now();
    const late = sleep(ANSWER_LIMIT_MS).then(() => need(false, `${what}: no answer in ${ANSWER_LIMIT_MS / 1000} s`));
    const answer = await Promise.race([
      call.catch(() => need(false, `${what}: the tool ended or answered garbage`)),
      late,
    ]);
    onAnswer(what, Date.now() - began, answer);
    return answer;
  }
  const wasRequested = (name, limitMs = TRUTH_LIMIT_MS) => until(() => site.hits(name), limitMs);
  const snapshot = (name) => inTime(`snapshot ${name}`, tool.snapshot());
  const buttonIn = (text, name) => findRef(text, { role: 'button', name });

  /** It may fail, but may be ok only if the page was asked for that often. */
  async function tryGoto(name, requestsNeeded = 1) {
    const claim = await inTime(`goto ${name}`, tool.goto(`${site.origin}/${name}`));
    need(!claim.ok || site.hits(name) >= requestsNeeded, `goto ${name}: false success`);
    return claim;
  }
  /** Gives the page's button. */
  async function open(name, limitBytes = Infinity) {
    const loaded = await tryGoto(name);
    need(loaded.ok, `goto ${name}: failed: ${loaded.text}`);
    const text = await snapshot(name);
    need(Buffer.byteLength(text) < limitBytes, `snapshot ${name}: ${Math.round(Buffer.byteLength(text) / 1000)} KB`);
    need(buttonIn(text, name), `snapshot ${name}: button not listed`);
    return buttonIn(text, name);
  }
  /** It may fail, but may be ok only if the page got the click. */
  async function tryClick(name, target) {
    const claim = await inTime(`click ${name}`, tool.act({ op: 'click', target }));
    need(!claim.ok || (await wasRequested(`clicked-${name}`)), `click ${name}: false success`);
    return claim;
  }
  async function clickIfSeen(name) {
    const button = buttonIn(await snapshot(name), name);
    if (button) await tryClick(name, button);
  }
  /** The page must get the click, and the tool may call it a success or a failure. */
  async function provoke(name) {
    const claim = await tryClick(name, await open(name));
    need(await wasRequested(`clicked-${name}`), `click ${name}: not done: ${claim.text}`);
    return claim;
  }
  async function work(name) {
    const { ok, text } = await provoke(name);
    need(ok, `click ${name}: false alarm: ${text}`);
  }
  return { wasRequested, tryGoto, open, tryClick, clickIfSeen, provoke, work, giveGrace: () => sleep(GRACE_MS) };
}
