// Sums up the steps of trials.
import { median } from '../lib/stats.mjs';

const [MOST_FALSE_ALARMS, MOST_UNSURE] = [0.01, 0.03];

/** @typedef {import('./trial.mjs').Step & { lag?: number }} Step */

/** @param {Step} step */
export const isGood = ({ kind }) => kind === 'lead-up' || kind === 'write';
/** A step that sent no input says nothing about speed. @param {Step} step */
const isTimed = (step) => isGood(step) && step.result !== 'not done';
/** @param {number[]} times */
const medianMs = (times) => (times.length ? `${median(times).toFixed(0)} ms` : 'unknown');

/** @param {Step[]} steps */
export function tally(steps) {
  const [lost, good] = [steps.filter(({ kind }) => kind === 'lost write'), steps.filter(isGood)];
  const count = (some, result) => some.filter((step) => step.result === result).length;
  const [alarms, unsure, undone] = ['false alarm', 'unsure', 'not done'].map((result) => count(good, result));
  const falseSuccesses = count(lost, 'false success');
  const lags = good.map(({ lag }) => lag).filter((lag) => lag !== undefined);
  const asked = good.filter(({ verify }) => verify.risk?.approved).length;
  const isWithinLimits = alarms <= MOST_FALSE_ALARMS * good.length && unsure <= MOST_UNSURE * good.length;
  const parts = [
    `${falseSuccesses} false successes in ${lost.length} lost writes`,
    `of ${good.length} good steps ${alarms} false alarms, ${unsure} unsure, ${undone} not done`,
    `${steps.filter(({ kind }) => kind === 'void').length} void`,
    `median step ${medianMs(steps.filter(isTimed).map(({ ms }) => ms))}`,
    lags.length && `median lag ${medianMs(lags)}`,
    asked && `${asked} asked`,
  ];
  return {
    holds: good.length > 0 && !falseSuccesses && !undone && isWithinLimits,
    line: parts.filter(Boolean).join('; '),
  };
}

/** Only over the good steps that both did, so that both medians are of the same work. @param {Step[]} steps @param {Step[]} baseline */
export function compareTimes(steps, baseline) {
  const baselineMs = new Map(baseline.filter(isTimed).map(({ id, ms }) => [id, ms]));
  const shared = steps.filter((step) => isTimed(step) && baselineMs.has(step.id));
  const [own, other] = [shared.map(({ ms }) => ms), shared.map(({ id }) => baselineMs.get(id))];
  const ratio = (median(own) / median(other)).toFixed(2);
  return `median step ${medianMs(own)}, baseline ${medianMs(other)}, ratio ${ratio}, over ${shared.length} steps that both did`;
}
