// chrome-agent, the one other tool that gives verdicts. Its claim is its verdict. `cargo install chrome-agent` gets it,
// and CHROME_AGENT names its binary if that is not on PATH.
import { execFileSync } from 'node:child_process';
import { delimiter, dirname } from 'node:path';
import { ANSWER_LIMIT_MS } from '../lib/driver.mjs';
import { jsonLines } from '../lib/json-lines.mjs';
import { sandbox } from '../lib/sandbox.mjs';

const BINARY = process.env.CHROME_AGENT ?? 'chrome-agent';
const GOOD_VERDICTS = [undefined, 'changed', 'navigated'];

/** @returns {import('../lib/driver.mjs').Claim} */
const claimOf = (answer) => ({
  ok: answer.ok && GOOD_VERDICTS.includes(answer.verdict),
  text: JSON.stringify(answer),
  verdict: answer.ok ? answer.verdict : undefined,
});

/** @type {import('../lib/driver.mjs').OpenDriver} */
export async function open() {
  const box = sandbox();
  const env = { ...box.env, PATH: [dirname(box.browserScript()), process.env.PATH].join(delimiter) };
  const { ask, close } = jsonLines(BINARY, ['pipe'], { env, limitMs: ANSWER_LIMIT_MS });
  return {
    goto: async (url) => {
      const answer = await ask({ cmd: 'goto', url });
      return { ok: answer.ok, text: JSON.stringify(answer) };
    },
    snapshot: async () => (await ask({ cmd: 'inspect' })).snapshot ?? '',
    async act({ op, target, text, option, keys, submit }) {
      if (op === 'press') return claimOf(await ask({ cmd: op, key: keys }));
      const claim = claimOf(await ask({ cmd: op, uid: target?.ref, selector: target?.css, value: text ?? option }));
      return submit && claim.ok ? claimOf(await ask({ cmd: 'press', key: 'Enter' })) : claim;
    },
    evaluate: async (expression) => (await ask({ cmd: 'eval', expression })).result,
    switchTab: () => Promise.reject(new Error('this driver cannot switch tabs')),
    async close() {
      await close();
      execFileSync(BINARY, ['close', '--purge'], { env, stdio: 'ignore' });
      box.remove();
    },
  };
}
