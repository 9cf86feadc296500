// Tries one write of an app, under one fault or none, and holds each answer against what the app's data says.
import { now } from '../lib/stats.mjs';
import { until } from '../lib/until.mjs';
import { newToken } from './running-app.mjs';

const [LANDING_MS, LANDING_POLL_MS] = [3000, 200];
const STUCK = Symbol('a step that leads up to the write could not be done');

/**
 * @typedef {object} Step
 * @property {string} id The same whenever this step of this write is taken.
 * @property {string} title
 * @property {'lead-up' | 'write' | 'lost write' | 'void'} kind
 * @property {'right' | 'unsure' | 'false alarm' | 'false success' | 'not done' | 'the fault lost nothing'} result
 * @property {Record<string, any>} verify
 * @property {number} began By `now`.
 * @property {number} ended
 * @property {number} ms
 */

function resultOf({ ok, verify }, hasWorked) {
  if (hasWorked) return ok ? 'right' : verify.verdict === 'unsettled' ? 'unsure' : 'false alarm';
  return ok ? 'false success' : 'right';
}

/**
 * The steps that lead up to the write are all good ones, so each must be ok.
 * @param {{ name: string, app: any, running: any, proxy: any }} rig
 * @param {import('./session.mjs').Session} session
 * @param {any} write
 * @param {string | null} fault
 * @param {(step: Step) => unknown} onStep Is awaited before the session is used again.
 */
export async function tryWrite({ name, app, running, proxy }, session, write, fault, onStep) {
  const token = newToken();
  let taken = 0;
  async function take(request) {
    const [id, began] = [`${name}:${write.name}:${taken++}`, now()];
    const answer = await session.ask(request);
    const ended = now();
    const timing = { began, ended, ms: answer.toolMs ?? ended - began };
    const title = (kind) => `${name}:${write.name} [${fault ?? 'clean'}] ${kind} ${request.op}`;
    const score = (kind, result) => onStep({ id, title: title(kind), kind, result, verify: answer.verify, ...timing });
    return { answer, score, wasSent: answer.verify.verdict !== 'not_done' };
  }
  async function step(request) {
    const { answer, score, wasSent } = await take(request);
    if (!wasSent) {
      await score(fault ? 'void' : 'lead-up', 'not done');
      throw STUCK;
    }
    if (!fault && answer.verify.verdict !== 'observed') await score('lead-up', resultOf(answer, true));
    return answer;
  }
  const context = { ...running, step, ask: session.ask, token };
  try {
    await app.signIn?.(context);
    const request = await write.prepare(context);
    proxy.set(fault);
    const { answer, score, wasSent } = await take(request);
    const landed = await until(() => write.landed(token, running), write.landing_ms ?? LANDING_MS, LANDING_POLL_MS);
    if (fault && (!wasSent || !proxy.hits() || landed)) await score('void', 'the fault lost nothing');
    else if (landed) await score('write', resultOf(answer, true));
    else if (wasSent && (fault || write.refused || answer.ok)) await score('lost write', resultOf(answer, false));
    else await score('write', 'not done');
  } catch (error) {
    if (error !== STUCK) throw error;
  } finally {
    await session.leave();
    proxy.set(null);
  }
}
