// Gives the same work to each tool, in one run and on one browser binary, and prints median times.
// Usage: node race.mjs [--tools a,b] [--rows a,b] [--json] [URL...]   (each URL, on loopback, adds a snapshot row)
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { loadDriver } from './lib/driver.mjs';
import { findRef } from './lib/refs.mjs';
import { findBrowser } from './lib/sandbox.mjs';
import { listen } from './lib/server.mjs';
import { median, now, timeOf } from './lib/stats.mjs';

const [SAVE_MS, MOST_LOOKS, STARTS] = [100, 50, 3];
const { values: options, positionals: urls } = parseArgs({
  allowPositionals: true,
  options: {
    tools: { type: 'string', default: 'surehand,playwright,playwright-mcp,agent-browser' },
    rows: { type: 'string' },
    json: { type: 'boolean' },
  },
});
// Left to itself, surehand might choose another browser than the one that the others get.
process.env.SUREHAND_BROWSER = findBrowser();

/** @typedef {import('./lib/driver.mjs').Driver} Driver */
/** @typedef {(open: import('./lib/driver.mjs').OpenDriver) => Promise<{ ms: number, bytes?: number }>} Row */

/** A form above a table of orders. Each table row is ten elements. @param {number} elements */
function pageOf(elements) {
  const row = (_, i) =>
    `<tr><td><input type="checkbox" aria-label="Pick ${i}"><td><a href="#o${i}">Order ${i}</a><td><span>Customer ${(i * 7919) % 1000}</span><td><button>Edit</button><td>${i % 97}.50`;
  return `<!doctype html><title>Orders</title><h1>Orders</h1>
    <button onclick="out.textContent = 'Count ' + ++n + '.'">Add</button>
    <button onclick="fetch('/save', { method: 'POST' }).then((r) => r.json()).then(() => out.textContent = 'Count ' + ++n + '.')">Save</button>
    <label>Note <input></label><p id="out" role="status"></p><script>let n = 0</script>
    <table>${Array.from({ length: elements / 10 }, row).join('')}</table>`;
}

const server = await listen(async (request, response) => {
  const send = (type, body) =>
    response.writeHead(200, { 'content-type': `${type}; charset=utf-8`, 'cache-control': 'no-store' }).end(body);
  if (request.url === '/save') return send('application/json', await sleep(SAVE_MS, '{"status":200}'));
  const elements = parseInt(request.url.slice(1));
  return elements ? send('text/html', pageOf(elements)) : response.writeHead(204).end();
});
const sized = (/** @type {number} */ elements) => `${server.origin}/${elements}.html`;

/** A first run warms up, and is left out. @param {(run: number) => Promise<string>} work Gives what the tool answered. */
async function measure(runs, work) {
  const times = [];
  let answered;
  for (let run = 0; run <= runs; run++) times.push(await timeOf(async () => (answered = await work(run))));
  return { ms: median(times.slice(1)), bytes: Buffer.byteLength(answered) };
}

/** @param {Driver} tool */
async function targetOn(tool, elements, role, name) {
  await tool.goto(sized(elements));
  return findRef(await tool.snapshot(), { role, name });
}

/** @param {Driver} tool @param {import('./lib/driver.mjs').Action} action */
async function mustAct(tool, action) {
  const { ok, text } = await tool.act(action);
  if (!ok) throw new Error(`the ${action.op} failed: ${text}`);
  return text;
}

/** @param {(tool: Driver) => ReturnType<Row>} work @returns {Row} */
const withTool = (work) => async (open) => {
  const tool = await open();
  return work(tool).finally(tool.close);
};

/** From no process to the first snapshot. @type {Row} */
async function start(open) {
  const times = [];
  while (times.length < STARTS) {
    const began = now();
    const untilSnapshot = withTool(async (tool) => {
      await targetOn(tool, 500, 'button', 'Add');
      return { ms: now() - began };
    });
    times.push((await untilSnapshot(open)).ms);
  }
  return { ms: median(times) };
}

const click = withTool(async (tool) => {
  const target = await targetOn(tool, 500, 'button', 'Add');
  return measure(11, () => mustAct(tool, { op: 'click', target }));
});

const fill = withTool(async (tool) => {
  const target = await targetOn(tool, 500, 'textbox', 'Note');
  return measure(11, (run) => mustAct(tool, { op: 'fill', target, text: `Leave parcel ${run} at the back door` }));
});

/** One step of an agent: a click, and then snapshots until the tool has shown the result. */
const step = (elements, name, runs) =>
  withTool(async (tool) => {
    const target = await targetOn(tool, elements, 'button', name);
    return measure(runs, async (run) => {
      let text = await mustAct(tool, { op: 'click', target });
      for (let looks = 0; !text.includes(`Count ${run + 1}.`); looks++) {
        if (looks > MOST_LOOKS) throw new Error('the result never showed');
        text += await tool.snapshot();
      }
      return text;
    });
  });

/** The whole page, after a change so that no earlier answer will do. */
const snapshot = (url, runs) =>
  withTool(async (tool) => {
    await tool.goto(url);
    return measure(runs, async (run) => {
      await tool.evaluate(`document.body.insertAdjacentHTML('afterbegin', '<h2>Run ${run}.</h2>') ?? true`);
      const text = await tool.snapshot({ isWhole: true });
      if (!text.includes(`Run ${run}.`)) throw new Error('the snapshot is stale or empty');
      return text;
    });
  });

/** @type {Record<string, Row>} */
const ROWS = {
  start,
  click,
  fill,
  'step-500': step(500, 'Add', 11),
  'step-500-fetch100': step(500, 'Save', 7),
  'step-5000': step(5000, 'Add', 5),
  'step-50000': step(50000, 'Add', 3),
  'snapshot-500': snapshot(sized(500), 11),
  'snapshot-5000': snapshot(sized(5000), 5),
  'snapshot-50000': snapshot(sized(50000), 3),
};

const chosen = options.rows?.split(',').filter(Boolean) ?? Object.keys(ROWS);
if (chosen.some((name) => !ROWS[name])) throw new Error(`--rows takes some of ${Object.keys(ROWS)}`);
const rows = [...chosen.map((name) => [name, ROWS[name]]), ...urls.map((url) => [url, snapshot(url, 3)])];
const tools = options.tools.split(',');
const drivers = await Promise.all(tools.map(loadDriver));
const cellOf = ({ ms, bytes, error }) => error ?? `${ms.toFixed(1)}${bytes ? ` (${bytes})` : ''}`;
const results = {};
if (!options.json)
  console.log(`| median ms (bytes answered) | ${tools.join(' | ')} |\n|${' --- |'.repeat(tools.length + 1)}`);
for (const [name, row] of rows) {
  results[name] = {};
  for (const [nth, { open }] of drivers.entries()) {
    results[name][tools[nth]] = await row(open).catch((error) => ({ error: error.message.slice(0, 60) }));
  }
  if (!options.json) console.log(`| ${name} | ${Object.values(results[name]).map(cellOf).join(' | ')} |`);
}
if (options.json) console.log(JSON.stringify(results));
server.close();
