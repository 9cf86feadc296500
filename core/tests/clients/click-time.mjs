// What watching adds to a Playwright click on a page of 500 elements. The three ways take turns.
//
// node core/tests/clients/click-time.mjs

import { execFileSync } from 'node:child_process';

import { chromium } from '@playwright/test';
import { Session } from 'surehand';

const [WARM_UP, ROUNDS, ROWS] = [10, 100, 100];
const PAGE = `<button onclick="said.textContent = 'Saved ' + ++count">Save</button><script>count = 0</script><p id=said></p>
  <table>${'<tr><td>Order<td>4.50<td><a href=#>Open</a>'.repeat(ROWS)}</table>`;

const session = await Session.launch();
const executablePath = process.env.SUREHAND_BROWSER ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
const [plain, attached] = [
  await chromium.launch({ executablePath }),
  await chromium.connectOverCDP((await session.endpoint()).data.url),
];
const ways = [
  { name: 'Playwright alone', browser: plain, around: (click) => click() },
  { name: 'through the endpoint', browser: attached, around: (click) => click() },
  { name: 'in a watch, with its verdict', browser: attached, around: (click) => session.watch(click) },
];
const racers = [];
for (const way of ways) {
  const page = await way.browser.newPage();
  await page.goto(`data:text/html,${encodeURIComponent(PAGE)}`);
  racers.push({ ...way, page, times: [] });
}
for (let round = 0; round < WARM_UP + ROUNDS; round++) {
  for (const { page, around, times } of racers) {
    const start = performance.now();
    await around(() => page.getByRole('button', { name: 'Save' }).click());
    times.push(performance.now() - start);
  }
}
for (const { name, page, times } of racers) {
  await page.getByText(`Saved ${WARM_UP + ROUNDS}`).waitFor();
  const sorted = times.slice(WARM_UP).toSorted((a, b) => a - b);
  console.log(
    `${name}: median ${sorted[ROUNDS / 2].toFixed(1)} ms, 90th percentile ${sorted[ROUNDS * 0.9].toFixed(1)} ms`,
  );
}
await Promise.all([plain.close(), session.close()]);
