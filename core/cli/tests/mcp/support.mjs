import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setImmediate } from 'node:timers/promises';

import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

export const ROOT = join(import.meta.dirname, '../../../..');
export const COMMAND = join(ROOT, 'target/debug/surehand');
export const FLAGS = ['--disable-gpu', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'].map(
  (flag) => `--browser-arg=${flag}`,
);
export const REVISIONS = { '2025-11-25': 'legacy', '2026-07-28': { pin: '2026-07-28' } };
export const PAGE = `data:text/html,<label>Name <input></label><button onclick="this.after('Gone')">Delete</button>`;

/** Only a test that fails waits this long. */
const PATIENCE_MS = 90_000;

export function lines(stream) {
  const each = createInterface({ input: stream })[Symbol.asyncIterator]();
  return async () => (await each.next()).value;
}

/** A user with a home and a temporary folder of their own, and with no desktop. */
export class User {
  #endings = [];

  constructor(context) {
    this.folder = mkdtempSync(join(tmpdir(), 'test-'));
    this.env = {
      PATH: process.env.PATH,
      HOME: this.folder,
      SUREHAND_HOME: join(this.folder, 'home'),
      TMPDIR: this.folder,
    };
    if (process.env.SUREHAND_BROWSER) this.env.SUREHAND_BROWSER = process.env.SUREHAND_BROWSER;
    context.after(async () => {
      for (const end of this.#endings.toReversed()) await end();
      this.run('daemon', 'stop');
      await this.untilNoBrowser();
      rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
    });
  }

  run(...words) {
    return execFileSync(COMMAND, words, { env: this.env, encoding: 'utf8' });
  }

  spawn(program, words) {
    const child = spawn(program, words, { env: this.env });
    const exit = once(child, 'exit');
    this.#endings.push(() => (child.kill(), exit));
    return child;
  }

  hasBrowser() {
    const [program, ...words] =
      process.platform === 'win32'
        ? ['powershell', '-NoProfile', '-Command', '(Get-CimInstance Win32_Process).CommandLine']
        : ['ps', '-A', '-ww', '-o', 'args'];
    return execFileSync(program, words, { encoding: 'utf8', maxBuffer: Infinity }).includes(
      `--user-data-dir=${this.folder}`,
    );
  }

  async untilNoBrowser() {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    while (this.hasBrowser()) await setImmediate(undefined, { signal });
  }

  stdio(...flags) {
    return new StdioClientTransport({ command: COMMAND, args: ['mcp', ...FLAGS, ...flags], env: this.env });
  }

  async serveHttp(...flags) {
    const server = this.spawn(COMMAND, ['mcp', '--http', '0', ...FLAGS, ...flags]);
    const [url] = (await lines(server.stderr)()).match(/http:\S+/);
    const headers = { authorization: `Bearer ${readFileSync(join(this.env.SUREHAND_HOME, 'mcp_token'), 'utf8')}` };
    const transport = (path = '') =>
      new StreamableHTTPClientTransport(new URL(url + path), { requestInit: { headers } });
    return { url, headers, transport };
  }

  /** With `answer`, the client can ask its user. */
  async connect(transport, revision = '2026-07-28', answer) {
    const options = {
      versionNegotiation: { mode: REVISIONS[revision] },
      capabilities: answer ? { elicitation: { form: {} } } : {},
    };
    const client = new Client({ name: 'test', version: '1' }, options);
    if (answer) client.setRequestHandler('elicitation/create', ({ params }) => answer(params.message));
    await client.connect(transport);
    this.#endings.push(() => client.close());
    const call = (name, input = {}, more) => client.callTool({ name, arguments: input }, more);
    const says = async (name, input, pattern) => {
      const { content, isError } = await call(name, input);
      assert.match(content[0].text, pattern);
      assert.equal(Boolean(isError), !/^(verified|changed|observed): /.test(content[0].text));
      return content[0].text;
    };
    return { client, call, says };
  }
}
