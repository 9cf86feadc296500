// Timing, and the summaries of times that the benchmarks print.

/** NaN for no numbers. @param {number[]} numbers @param {number} share From 0 to below 1. */
export const percentile = (numbers, share) =>
  numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length * share)] ?? NaN;

/** @param {number[]} numbers */
export const median = (numbers) => percentile(numbers, 0.5);

/** @param {number[]} numbers */
export const mean = (numbers) => numbers.reduce((sum, number) => sum + number, 0) / numbers.length;

/** @param {number[]} times */
export const medianAndTail = (times) =>
  `median ${median(times).toFixed(1)} ms, 90th percentile ${percentile(times, 0.9).toFixed(1)} ms`;

/** Milliseconds on the system's monotonic clock, which can be compared between processes. */
export const now = () => Number(process.hrtime.bigint()) / 1e6;

/** @param {() => unknown} work @returns {Promise<number>} How many milliseconds it took. */
export async function timeOf(work) {
  const began = now();
  await work();
  return now() - began;
}
