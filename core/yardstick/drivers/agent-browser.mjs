// agent-browser, with a process for each command. Its claim is its exit code.
import { execFile } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { ANSWER_LIMIT_MS, parseValue } from '../lib/driver.mjs';
import { sandbox } from '../lib/sandbox.mjs';
import { peerFile } from '../peers/install.mjs';

export const BINARY = peerFile(`agent-browser/bin/agent-browser-${process.platform}-${process.arch}`);
// Its install script, which is not run, would do this.
chmodSync(BINARY, 0o755);

/** The environment in which it keeps to a sandbox. @param {ReturnType<typeof sandbox>} box */
export const environmentIn = (box) => ({
  ...box.env,
  AGENT_BROWSER_EXECUTABLE_PATH: box.browserScript(),
  AGENT_BROWSER_NO_VERSION_CHECK: '1',
  AGENT_BROWSER_SOCKET_DIR: box.home,
});

/** The commands for an action, in order. @param {import('../lib/driver.mjs').Action} action */
function commandsFor(action) {
  const [target, to] = [action.target, action.to].map((it) => (it?.ref ? `@${it.ref}` : it?.css));
  switch (action.op) {
    case 'click':
      return [[action.count === 2 ? 'dblclick' : 'click', target]];
    case 'hover':
    case 'check':
      return [[action.op, target]];
    case 'fill':
      return [['fill', target, action.text], ...(action.submit ? [['press', 'Enter']] : [])];
    case 'select':
      return [['select', target, action.option]];
    case 'press':
      return [['press', action.keys]];
    case 'type_text':
      return [['keyboard', 'type', action.text]];
    case 'drag':
      return [['drag', target, to]];
    case 'upload':
      return [['upload', target, ...action.files]];
  }
}

/** @type {import('../lib/driver.mjs').OpenDriver} */
export async function open() {
  const box = sandbox();
  const options = { env: environmentIn(box), timeout: ANSWER_LIMIT_MS, maxBuffer: 1 << 28 };
  const run = (...words) =>
    new Promise((done) => execFile(BINARY, words, options, (error, out, err) => done({ ok: !error, text: out + err })));
  return {
    goto: (url) => run('open', url),
    snapshot: async () => (await run('snapshot')).text,
    async act(action) {
      let claim;
      for (const words of commandsFor(action)) if (claim?.ok !== false) claim = await run(...words);
      return action.dialog ? run('dialog', action.dialog) : claim;
    },
    evaluate: async (expression) => parseValue((await run('eval', expression)).text),
    switchTab: (index) => run('tab', `t${index + 1}`),
    close: () => run('close').then(box.remove),
  };
}
