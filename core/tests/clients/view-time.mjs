// What the live view adds to a step on a page of 500 elements. Three sessions take turns, each for a burst of clicks.
//
// node core/tests/clients/view-time.mjs SUREHAND

import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';

import { exec } from '../../cli/bench/exec.mjs';
import { launchBrowser } from './viewer.mjs';

const [BURSTS, CLICKS, REST_MS] = [20, 50, 300];
const [command, folder, browser] = [process.argv[2], mkdtempSync(join(tmpdir(), 'bench-')), await launchBrowser()];
const button = `<button onclick="said.textContent = 'Count ' + ++count">Add</button><script>count = 0</script>`;
const page = `${button}<p id=said></p><table>${'<tr><td>Order<td>4.50<td><a href=/>Open</a>'.repeat(100)}</table>`;

async function open(name, ...flags) {
  const home = join(folder, name);
  const { ask, refOf, close } = exec(command, home, ...flags);
  await ask({ op: 'goto', url: `data:text/html,${page}` });
  const target = await refOf('Add');
  return { name, home, close, click: () => ask({ op: 'click', target }), times: [] };
}

/** It is open only for its own session's bursts, so that it slows no other. */
async function watch({ home }) {
  const viewer = await browser.newPage();
  await viewer.goto(execFileSync(command, ['view'], { env: { SUREHAND_HOME: home }, encoding: 'utf8' }).trim());
  await viewer.locator('#picture').waitFor();
  return viewer;
}

const racers = [await open('no view'), await open('nobody watching', '--view'), await open('a viewer', '--view')];
for (let burst = 0; burst < BURSTS; burst++) {
  for (const racer of burst % 2 ? racers : [racers[1], racers[0], racers[2]]) {
    const viewer = racer === racers[2] ? await watch(racer) : undefined;
    await setTimeout(REST_MS);
    for (let nth = 0; nth < CLICKS; nth++) {
      const start = performance.now();
      await racer.click();
      racer.times.push(performance.now() - start);
    }
    await viewer?.close();
  }
}
const medianOf = ({ times }) => times.toSorted((a, b) => a - b)[times.length / 2];
const meanOf = ({ times }) => times.reduce((sum, time) => sum + time) / times.length;
for (const racer of racers) {
  const figure = (of) => `${of(racer).toFixed(1)} ms (${(100 * (of(racer) / of(racers[0]) - 1)).toFixed(0)}% more)`;
  console.log(`${racer.name}: median ${figure(medianOf)}, mean ${figure(meanOf)}`);
  await racer.close();
}
await browser.close();
rmSync(folder, { recursive: true });
