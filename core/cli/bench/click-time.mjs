// A warm click as a whole process, in turns with agent-browser's if its binary is named.
//
// node core/cli/bench/click-time.mjs SUREHAND [AGENT_BROWSER]
//
// The page is a table of links, or with PAGE=controls one with boxes and buttons too.

import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

const [WARM_UP, ROUNDS, ROWS] = [10, 100, 100];
const [surehand, agentBrowser] = process.argv.slice(2);
const folder = mkdtempSync(join(tmpdir(), 'bench-'));
const env = { ...process.env, HOME: folder, SUREHAND_HOME: folder };
const run = (/** @type {string[]} */ [program, ...words]) => execFileSync(program, words, { env, encoding: 'utf8' });

const withControls =
  '<tr><td><input type=checkbox aria-label=Pick><td><a href=#>Order</a><td>4.50<td><button>Edit</button>';
const rows = (process.env.PAGE === 'controls' ? withControls : '<tr><td>Order<td>4.50<td><a href=#>Open</a>').repeat(
  ROWS,
);
const button = `<button onclick="said.textContent = 'Saved ' + ++count">Save</button><script>count = 0</script>`;
writeFileSync(join(folder, 'page.html'), `${button}<p id=said></p><table>${rows}</table>`);
const url = pathToFileURL(join(folder, 'page.html')).href;

const tools = [
  {
    program: surehand,
    open: [
      ['start', '--allow-schemes=file'],
      ['goto', url],
    ],
    ref: /"Save" \[(e\d+)/,
    mark: '',
    close: 'stop',
  },
  { program: agentBrowser, open: [['open', url]], ref: /"Save" \[ref=(e\d+)/, mark: '@', close: 'close' },
].filter((tool) => tool.program);

try {
  const racers = tools.map(({ program, open, ref, mark }) => {
    for (const words of open) run([program, ...words]);
    return { program, target: mark + ref.exec(run([program, 'snapshot']))?.[1], times: /** @type {number[]} */ ([]) };
  });
  for (let round = 0; round < WARM_UP + ROUNDS; round++) {
    for (const { program, target, times } of racers) {
      const start = performance.now();
      run([program, 'click', target]);
      times.push(performance.now() - start);
    }
  }
  for (const { program, times } of racers) {
    if (!run([program, 'snapshot']).includes(`Saved ${WARM_UP + ROUNDS}`)) throw new Error(`${program} lost a click`);
    const sorted = times.slice(WARM_UP).toSorted((a, b) => a - b);
    console.log(
      `${program}: median ${sorted[ROUNDS / 2].toFixed(1)} ms, 90th percentile ${sorted[ROUNDS * 0.9].toFixed(1)} ms`,
    );
  }
} finally {
  for (const { program, close } of tools) run([program, close]);
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}
