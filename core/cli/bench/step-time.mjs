// The headline figures: a verified click, a fill and a whole snapshot, on pages of three sizes.
//
// node core/cli/bench/step-time.mjs SUREHAND

import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { exec } from './exec.mjs';

const ROUNDS = 11;
const TOP = `<!doctype html><script>count = 0</script><label>Remark <input></label>
  <button onclick="said.textContent = 'Raised to ' + ++count">Raise</button><p id=said role=status></p>`;

/** Ten elements. @param {unknown} _ @param {number} nth */
const row = (_, nth) =>
  `<tr><td><input type=checkbox aria-label="Mark ${nth}"><td><a href=#${nth}>Invoice ${nth}</a><td><b>Firm ${nth % 311}</b><td>${nth % 89}.20<td><button>Open</button>`;

const server = createServer((request, response) => {
  const rows = Array.from({ length: Number(request.url?.slice(1)) / 10 || 0 }, row);
  response.writeHead(200, { 'content-type': 'text/html' }).end(`${TOP}<table>${rows.join('')}</table>`);
});
await once(server.listen(0, '127.0.0.1'), 'listening');
const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
const home = mkdtempSync(join(tmpdir(), 'bench-'));
const { ask, refOf, close } = exec(process.argv[2], home);

/** The first round warms up. @param {(nth: number) => Promise<object> | object} prepare Gives the request. */
async function measure(prepare) {
  const times = [];
  let bytes = 0;
  for (let nth = 0; nth <= ROUNDS; nth++) {
    const [request, start] = [await prepare(nth), performance.now()];
    const answer = await ask(request);
    if (nth) times.push(performance.now() - start);
    bytes = Buffer.byteLength(JSON.stringify(answer));
  }
  return `${times.toSorted((a, b) => a - b)[ROUNDS >> 1].toFixed(1)} ms (${bytes} bytes)`;
}

for (const elements of [500, 5000, 50_000]) {
  await ask({ op: 'goto', url: `http://127.0.0.1:${port}/${elements}`, timeout_ms: 60_000 });
  const [button, field] = [await refOf('Raise'), await refOf('Remark')];
  const click = await measure(() => ({ op: 'click', target: button }));
  const fill = await measure((nth) => ({ op: 'fill', target: field, text: `Remark number ${nth}` }));
  const snapshot = await measure(() =>
    ask({ op: 'click', target: button }).then(() => ({ op: 'snapshot', max_chars: 0 })),
  );
  console.log(`${elements} elements: click ${click}, fill ${fill}, snapshot ${snapshot}`);
}
await close();
server.close();
rmSync(home, { recursive: true });
