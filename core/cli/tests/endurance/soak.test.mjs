// Long use: every verdict stays right, and nothing grows or is left behind.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import test from 'node:test';

import { serve, User } from './support.mjs';

const [NAVIGATIONS, ROUNDS_ON_A_PAGE, LAUNCHES, MB] = [500, 4, 200, 2 ** 20];
const PAGE = `<title>Desk</title><script>let count = 0</script><p id=news role=status></p><ul id=rows></ul>
  <label>Note <input id=note></label><label><input type=checkbox id=urgent> Urgent</label>
  <button onclick="news.textContent = 'Count ' + ++count + '.'; rows.innerHTML = '<li><a href=#>Row</a>'.repeat(20)">Add</button>
  <button onclick="fetch('/', { method: 'POST' }).then(() => news.textContent = 'Kept ' + note.value + '.')">Keep</button>
  <button onclick="fetch('/refused', { method: 'POST' }); news.textContent = 'Fine'">Spoil</button>`;

/** Five actions, whose verdicts are known. */
async function round({ ask }, nth, count) {
  const steps = [
    [{ op: 'click', target: 'Add', expect: { text: `Count ${count}.` } }, 'verified'],
    [{ op: 'fill', target: 'Note', text: `note ${nth}` }, 'verified'],
    [{ op: 'click', target: 'Keep', expect: { text: `Kept note ${nth}.` } }, 'verified'],
    [{ op: count % 2 ? 'check' : 'uncheck', target: 'Urgent' }, 'verified'],
    [{ op: 'click', target: 'Spoil' }, 'failed'],
  ];
  for (const [request, verdict] of steps) {
    const answer = await ask(request);
    assert.equal(answer?.verify.verdict, verdict, `round ${nth}: ${JSON.stringify(answer)}`);
  }
}

function footprint(id) {
  const status = readFileSync(`/proc/${id}/status`, 'utf8');
  const [own, resident] = ['RssAnon', 'VmRSS'].map((name) => status.match(`${name}:\\s+(\\d+)`)[1] / 1024);
  return { own, resident, descriptors: readdirSync(`/proc/${id}/fd`).length };
}

test('10,000 actions across 500 navigations and 100 tabs', async (context) => {
  const [site, session, samples] = [await serve(context, PAGE), new User(context).exec(), []];
  // A tab's record of requests is bounded. It is first filled with those of a round, so that its growth can hide no other.
  const script = `(async () => {
    for (let nth = 0; nth < 3000; nth++) await (await fetch(nth % 2 ? '/' : '/refused', { method: 'POST' })).text();
  })()`;
  await session.must({ op: 'goto', url: site });
  await session.must({ op: 'eval', script, timeout_ms: 80_000 });
  for (let page = 1; page <= NAVIGATIONS; page++) {
    const isInNewTab = page % 5 === 0;
    if (isInNewTab) await session.must({ op: 'new_tab' });
    await session.must({ op: 'goto', url: `${site}/${page}` });
    for (let count = 1; count <= ROUNDS_ON_A_PAGE; count++) await round(session, page * 10 + count, count);
    if (isInNewTab) await session.must({ op: 'close_tab' });
    if (page % 100 === 0) samples.push(footprint(session.child.pid));
  }
  context.diagnostic(JSON.stringify(samples));
  const [warm, last] = [samples[1], samples.at(-1)];
  // The allocator gives memory back now and then, so one sample may be a dip.
  assert.ok(last.own < 25 && last.own < Math.max(samples[0].own, warm.own) + 1);
  assert.ok(last.descriptors <= warm.descriptors + 2);
  await session.close();
});

test("a page's heap stays flat through 3,000 actions", async (context) => {
  const flags = ['--js-flags=--expose-gc', '--enable-precise-memory-info'].map((flag) => `--browser-arg=${flag}`);
  const [site, session, heaps] = [await serve(context, PAGE), new User(context).exec(...flags), []];
  await session.must({ op: 'goto', url: site });
  for (let count = 1; count <= 600; count++) {
    await round(session, count, count);
    if (count % 100) continue;
    // Only this flavour empties V8's cache of compiled scripts, as it does when memory is short.
    const script =
      'gc({ execution: "async", flavor: "last-resort" }).then(() => (gc(), performance.memory.usedJSHeapSize))';
    heaps.push((await session.must({ op: 'eval', script })).data.value / MB);
  }
  context.diagnostic(heaps.map((heap) => `${heap.toFixed(2)} MB`).join(', '));
  assert.ok(heaps.at(-1) < heaps[1] + 0.25);
  await session.close();
});

test('200 launches leave no process and no file', async (context) => {
  const user = new User(context);
  for (let nth = 0; nth < LAUNCHES; nth++) {
    const session = user.exec();
    await session.must({ op: 'goto', url: 'data:text/html,<p>Here' });
    assert.notDeepEqual(user.browsers(), []);
    await session.close();
  }
  await user.untilNoBrowser();
  assert.deepEqual(readdirSync(user.temp), []);
});
