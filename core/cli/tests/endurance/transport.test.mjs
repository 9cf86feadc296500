// Each command of each main operation is spoilt in turn. The answer must be a typed error or a true verdict.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';

import { serve, User } from './support.mjs';

const FAULTS = ['refuse', 'drop', 'refuse afterwards', 'drop the answer'];
const PAGE = `<script>let deeds = 0; const did = () => news.textContent = 'Done ' + ++deeds</script><p id=news></p>
  <button onclick=did()>Add</button><button>Dead</button>
  <label>Note <input id=note></label><label>Find <input onkeydown="event.key == 'Enter' && did()"></label>
  <label><input type=checkbox onchange=did()> Urgent</label><label>Size <select onchange=did()><option>S<option>M</select></label>`;

/** A request, and a script that counts how often it has had its effect. */
const CASES = {
  click: [{ op: 'click', target: 'Add' }, 'deeds'],
  'click in vain': [{ op: 'click', target: 'Dead' }, 'deeds'],
  fill: [{ op: 'fill', target: 'Note', text: 'tea' }, "note.value.split('tea').length - 1"],
  check: [{ op: 'check', target: 'Urgent' }, 'deeds'],
  select: [{ op: 'select', target: 'Size', option: 'M' }, 'deeds'],
  press: [{ op: 'press', target: 'Find', keys: 'Enter' }, 'deeds'],
  goto: [{ op: 'goto', url: '/next' }, "+(location.pathname == '/next')"],
  snapshot: [{ op: 'snapshot' }],
  screenshot: [{ op: 'screenshot' }],
};

function realBrowser() {
  return (
    process.env.SUREHAND_BROWSER ??
    execFileSync('sh', ['-c', 'command -v chromium || command -v google-chrome'], { encoding: 'utf8' }).trim()
  );
}

describe('a fault in the transport', { concurrency: 3 }, () => {
  for (const [name, [asked, counting]] of Object.entries(CASES)) {
    test(name, async (context) => {
      const [user, site] = [new User(context), await serve(context, PAGE)];
      const orders = join(user.folder, 'orders');
      Object.assign(user.env, { REAL_BROWSER: realBrowser(), ORDERS: orders });
      const session = user.exec('--browser', join(import.meta.dirname, 'saboteur.mjs'));
      const request = { ...asked, ...(asked.url && { url: site + asked.url }), timeout_ms: 1500 };
      let tried = 0;
      for (const fault of FAULTS) {
        for (let nth = 1, isSpoilt = true; isSpoilt && nth < 40; nth++) {
          // A new tab, as a command that is lost may leave this one without its scripts, or with a button down.
          await session.must({ op: 'new_tab', url: site });
          await session.must({ op: 'close_tab', tab: (await session.must({ op: 'tabs' })).data.tabs[0].id });
          writeFileSync(`${orders}.new`, JSON.stringify({ nth, fault }));
          renameSync(`${orders}.new`, orders);
          const answer = await session.ask(request);
          isSpoilt = !existsSync(orders);
          rmSync(orders, { force: true });
          const said = `${fault} at ${nth}: ${JSON.stringify(answer)?.slice(0, 600)}`;
          assert.ok(answer && answer.error?.code !== 'internal', said);
          tried += Number(isSpoilt);
          if (!counting) {
            assert.ok(answer.ok ? answer.data.bytes || answer.data.text.includes('Urgent') : answer.error, said);
            continue;
          }
          let counted = await session.ask({ op: 'eval', script: counting });
          // The order may have been taken up by a command that came after the answer.
          if (!counted.ok) counted = await session.must({ op: 'eval', script: counting });
          const allowed = answer.ok ? [1] : ['not_done', 'no_effect'].includes(answer.verify.verdict) ? [0] : [0, 1];
          assert.ok(allowed.includes(counted.data.value), `${counted.data.value} effects, after ${said}`);
        }
      }
      context.diagnostic(`${tried} faults`);
      assert.ok(tried >= FAULTS.length);
      await session.close();
    });
  }
});
