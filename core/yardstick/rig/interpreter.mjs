// Carries out an app's request with another tool. The waiting and the finding are done here, the same for every tool,
// and are neither timed nor scored. The tool is left with the action and its claim about it.
import { findRef } from '../lib/refs.mjs';
import { now } from '../lib/stats.mjs';
import { until } from '../lib/until.mjs';
import { markElement } from './mark-element.mjs';

const [FIND_LIMIT_MS, QUIET_LIMIT_MS, QUIET_MS, POLL_MS] = [10_000, 5000, 500, 100];
const PAGE_STATE = `[document.readyState, performance.getEntriesByType('resource').length, document.body?.innerText].join()`;

/** @typedef {import('../lib/driver.mjs').Driver} Driver */

/** A page that is being replaced has no answer yet. @param {Driver} driver @param {string} expression */
const read = (driver, expression) => driver.evaluate(expression).catch(() => undefined);

/** `css=#id`, `button "Save"` and `Save`, as objects. @returns {import('./mark-element.mjs').Query} */
function parseTarget(target) {
  if (typeof target !== 'string') return { ...target, within: target.within && parseTarget(target.within) };
  if (target.startsWith('css=')) return { css: target.slice('css='.length) };
  const [, role, name = target] = target.match(/^(\w+) "(.*)"$/) ?? [];
  return { role, name };
}

/** By a selector, for an element that a script can reach. @param {Driver} driver */
async function findInPage(driver, query) {
  const css = await read(driver, `(${markElement})(${JSON.stringify(query)})`);
  return css && { css };
}

/** By a ref where the tool's snapshot has the role and name, since that also reaches into frames. @param {Driver} driver */
function find(driver, target, limitMs = FIND_LIMIT_MS) {
  const query = parseTarget(target);
  const inSnapshot = async () => query.role && !query.within && findRef(await driver.snapshot().catch(() => ''), query);
  return until(async () => (await inSnapshot()) || findInPage(driver, query), limitMs, POLL_MS);
}

/** @param {Driver} driver */
function waitUntilQuiet(driver) {
  let [state, since] = [undefined, now()];
  async function isQuiet() {
    const latest = await read(driver, PAGE_STATE);
    if (latest !== state) [state, since] = [latest, now()];
    return now() - since >= QUIET_MS;
  }
  return until(isQuiet, QUIET_LIMIT_MS, POLL_MS);
}

const hasText = (driver, text) => read(driver, `document.body.innerText.includes(${JSON.stringify(text)})`);
const observed = (ok, data) => ({ ok: Boolean(ok), data, verify: { verdict: 'observed' } });
const notDone = (reason) => ({ ok: false, verify: { verdict: 'not_done', reason } });

/** Takes the tool's claim at once, and then lets the page come to rest for the next step. @param {Driver} driver */
async function scored(driver, call) {
  const began = now();
  const { ok, text, verdict = ok ? 'ok' : 'not_done' } = await call();
  const toolMs = now() - began;
  await waitUntilQuiet(driver);
  const url = (await read(driver, 'location.href')) ?? '';
  return { ok, toolMs, verify: { verdict, url, reason: text.replace(/\s+/g, ' ').slice(0, 200) } };
}

/** @param {Driver} driver */
async function act(driver, request) {
  const action = { ...request };
  for (const key of ['target', 'to'].filter((name) => request[name])) {
    action[key] = await find(driver, request[key], request.timeout_ms);
    if (!action[key]) return notDone(`the benchmark did not find ${JSON.stringify(request[key])}`);
  }
  return scored(driver, () => driver.act(action));
}

/** Evaluates `element[member]` for a target. @param {Driver} driver */
async function onElement(driver, target, member) {
  const found = await until(() => findInPage(driver, parseTarget(target)), FIND_LIMIT_MS, POLL_MS);
  return found && read(driver, `document.querySelector('${found.css}').${member}`);
}

/**
 * @param {Driver} driver
 * @param {Record<string, any>} request
 * @returns {Promise<object>} As much of surehand's answer as the apps and the scoring read.
 */
export async function interpret(driver, request) {
  const { op, target, text, timeout_ms: limitMs = FIND_LIMIT_MS } = request;
  switch (op) {
    case 'goto':
      return scored(driver, () => driver.goto(request.url));
    case 'assert_that':
      return observed(await hasText(driver, text));
    case 'query':
      return observed(true, {
        count: await read(driver, `document.querySelectorAll(${JSON.stringify(request.selector)}).length`),
      });
    case 'wait_for': {
      const isVisible = !request.visible || (await find(driver, request.visible, limitMs));
      const isShown = !text || (await until(() => hasText(driver, text), limitMs, POLL_MS));
      if (request.quiet) await waitUntilQuiet(driver);
      return observed(isVisible && isShown);
    }
    case 'replace_text': {
      const whole = await onElement(driver, target, 'innerText');
      if (!whole?.includes(request.find)) return notDone(`the benchmark did not find "${request.find}"`);
      return act(driver, { op: 'fill', target, text: whole.replace(request.find, request.replacement) });
    }
    default:
      return request.by_script ? observed(await onElement(driver, target, 'click() ?? true')) : act(driver, request);
  }
}
