// A verified click, a fill and a whole snapshot, on pages of three sizes.
// Usage: node steps.mjs
import { serveFiles } from '../lib/server.mjs';
import { median } from '../lib/stats.mjs';
import { openStrict } from './counter.mjs';

const ROUNDS = 11;
const TOP = `<!doctype html><script>count = 0</script><label>Remark <input></label>
  <button onclick="said.textContent = 'Raised to ' + ++count">Raise</button><p id=said role=status></p>`;

/** Ten elements. @param {unknown} _ @param {number} nth */
const row = (_, nth) =>
  `<tr><td><input type=checkbox aria-label="Mark ${nth}"><td><a href=#${nth}>Invoice ${nth}</a><td><b>Firm ${nth % 311}</b><td>${nth % 89}.20<td><button>Open</button>`;

const server = await serveFiles(async (path) => {
  const rows = Array.from({ length: Number(path.slice(1)) / 10 || 0 }, row);
  return { body: `${TOP}<table>${rows.join('')}</table>` };
});
const { ask, refOf, close } = await openStrict();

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
  return `${median(times).toFixed(1)} ms (${bytes} bytes)`;
}

for (const elements of [500, 5000, 50_000]) {
  await ask({ op: 'goto', url: `${server.origin}/${elements}`, timeout_ms: 60_000 });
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
