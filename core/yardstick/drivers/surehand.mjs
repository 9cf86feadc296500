// surehand, through `surehand exec`.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { ANSWER_LIMIT_MS } from '../lib/driver.mjs';
import { jsonLines } from '../lib/json-lines.mjs';
import { BROWSER_ARGS, sandbox } from '../lib/sandbox.mjs';

export const BINARY = resolve(process.env.SUREHAND ?? join(import.meta.dirname, '../../../target/debug/surehand'));

/** The environment in which surehand keeps to a sandbox. @param {ReturnType<typeof sandbox>} box */
export const environmentIn = (box) => ({
  ...box.env,
  SUREHAND_HOME: join(box.home, 'state'),
  SUREHAND_BROWSER_ARGS: JSON.stringify(BROWSER_ARGS),
});

/** @returns {import('../lib/driver.mjs').Claim} */
export const claimOf = (answer) => ({
  ok: answer.ok === true,
  text: JSON.stringify(answer),
  verdict: answer.verify.verdict,
});

/**
 * @param {object} [options]
 * @param {string} [options.binary] Another build than the one that `SUREHAND` names.
 * @param {string[]} [options.flags] For `surehand exec`.
 * @param {Record<string, string>} [options.env]
 * @param {boolean} [options.asks] Holds risky writes, and has an approver say yes to each question.
 * @param {number} [options.limitMs]
 * @param {(answer: object) => void} [options.onAnswer]
 */
export async function open({ binary = BINARY, flags = [], env: more, asks, limitMs = ANSWER_LIMIT_MS, onAnswer } = {}) {
  const box = sandbox();
  const env = { ...environmentIn(box), ...more };
  mkdirSync(env.SUREHAND_HOME, { mode: 0o700 });
  if (asks) writeFileSync(join(env.SUREHAND_HOME, 'config.toml'), "approvals = 'ask'\napprover = ['true']\n");
  const exec = jsonLines(resolve(binary), ['exec', ...flags], { env, limitMs });
  async function ask(/** @type {object} */ request) {
    const answer = await exec.ask(request);
    onAnswer?.(answer);
    return answer;
  }
  return {
    home: env.SUREHAND_HOME,
    ask,
    goto: (url) => ask({ op: 'goto', url }).then(claimOf),
    snapshot: async ({ isWhole } = {}) =>
      (await ask({ op: 'snapshot', ...(isWhole && { max_chars: 0 }) })).data?.text ?? '',
    act: (action) => ask(action).then(claimOf),
    evaluate: async (script) => (await ask({ op: 'eval', script })).data?.value,
    switchTab: (index) => ask({ op: 'switch_tab', tab: `t${index + 1}` }),
    close: () => exec.close().then(box.remove),
  };
}
