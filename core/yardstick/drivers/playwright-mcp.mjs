// Playwright's MCP server. Its claim is that the result is not marked as an error.
import { ANSWER_LIMIT_MS, parseValue } from '../lib/driver.mjs';
import { jsonLines } from '../lib/json-lines.mjs';
import { sandbox } from '../lib/sandbox.mjs';
import { peerFile } from '../peers/install.mjs';

const SERVER = peerFile('@playwright/mcp/cli.js');
// The file that a write uploads is outside the server's folder.
const FLAGS = ['--headless', '--isolated', '--allow-unrestricted-file-access'];

/** The tools to call for an action, in order. @param {import('../lib/driver.mjs').Action} action */
function callsFor(action) {
  const [target, endTarget] = [action.target, action.to].map((it) => it?.ref ?? it?.css);
  switch (action.op) {
    case 'click':
      return [['click', { target, doubleClick: action.count === 2 }]];
    case 'hover':
      return [['hover', { target }]];
    case 'check':
      return [['fill_form', { fields: [{ target, name: 'box', type: 'checkbox', value: 'true' }] }]];
    case 'fill':
      return [['type', { target, text: action.text, submit: action.submit }]];
    case 'select':
      return [['select_option', { target, values: [action.option] }]];
    case 'press':
      return [['press_key', { key: action.keys }]];
    case 'type_text':
      return [['type', { target: ':focus', text: action.text, slowly: true }]];
    case 'drag':
      return [['drag', { startTarget: target, endTarget }]];
    case 'upload':
      return [
        ['click', { target }],
        ['file_upload', { paths: action.files }],
      ];
  }
}

/** @type {import('../lib/driver.mjs').OpenDriver} */
export async function open() {
  const box = sandbox();
  const server = jsonLines(process.execPath, [SERVER, ...FLAGS, '--executable-path', box.browserScript()], {
    env: box.env,
    cwd: box.home,
    limitMs: ANSWER_LIMIT_MS,
    isAnswer: (message) => !message.method,
  });
  let id = 0;
  const request = (method, params) => server.ask({ jsonrpc: '2.0', id: ++id, method, params });
  async function call(name, input = {}) {
    const { result, error } = await request('tools/call', { name: `browser_${name}`, arguments: input });
    return {
      ok: !error && !result.isError,
      text: error?.message ?? result.content.map((part) => part.text).join('\n'),
    };
  }
  const clientInfo = { name: 'yardstick', version: '1' };
  await request('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo });
  server.tell({ jsonrpc: '2.0', method: 'notifications/initialized' });
  return {
    goto: (url) => call('navigate', { url }),
    snapshot: async () => (await call('snapshot')).text,
    async act(action) {
      let claim;
      for (const [name, input] of callsFor(action)) claim = await call(name, input);
      return action.dialog ? call('handle_dialog', { accept: action.dialog === 'accept' }) : claim;
    },
    async evaluate(expression) {
      const { text } = await call('evaluate', { function: `() => (${expression})` });
      return parseValue(text.match(/### Result\n(.*?)(\n### |$)/s)?.[1]);
    },
    switchTab: (index) => call('tabs', { action: 'select', index }),
    close: () => server.close().then(box.remove),
  };
}
