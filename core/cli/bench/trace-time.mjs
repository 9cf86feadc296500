// What a trace adds to a click on a page of 500 elements. Two sessions take turns, each for a burst of clicks.
//
// node core/cli/bench/trace-time.mjs SUREHAND

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';

import { exec } from './exec.mjs';

const [BURSTS, CLICKS, REST_MS] = [20, 11, 500];
const folder = mkdtempSync(join(tmpdir(), 'bench-'));
const button = `<button onclick="said.textContent = 'Saved ' + ++count">Save</button><script>count = 0</script>`;
const page = `${button}<p id=said></p><table>${'<tr><td>Order<td>4.50<td><a href=/>Open</a>'.repeat(100)}</table>`;

/** @param {boolean} isTraced */
async function open(isTraced) {
  const { ask, refOf, close } = exec(process.argv[2], folder, `--trace=${isTraced}`);
  await ask({ op: 'goto', url: `data:text/html,${page}` });
  const target = await refOf('Save');
  return { isTraced, close, click: () => ask({ op: 'click', target }), times: /** @type {number[]} */ ([]) };
}

const racers = [await open(false), await open(true)];
for (let burst = 0; burst < BURSTS; burst++) {
  for (const { click, times } of racers) {
    await setTimeout(REST_MS);
    for (let nth = 0; nth < CLICKS; nth++) {
      const start = performance.now();
      await click();
      times.push(performance.now() - start);
    }
  }
}
for (const { isTraced, close, times } of racers) {
  const median = times.toSorted((a, b) => a - b)[times.length / 2];
  const mean = times.reduce((sum, time) => sum + time) / times.length;
  console.log(`${isTraced ? 'traced' : 'plain'}: median ${median.toFixed(1)} ms, mean ${mean.toFixed(1)} ms`);
  await close();
}
rmSync(folder, { recursive: true });
