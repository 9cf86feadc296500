import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setImmediate } from 'node:timers/promises';

export const COMMAND = process.env.SUREHAND ?? join(import.meta.dirname, '../../../../target/release/surehand');
const FLAGS = ['--disable-gpu', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];
/** Only a test that fails waits this long. */
const PATIENCE_MS = 90_000;

/** A user with a home and a temporary folder of their own. */
export class User {
  constructor(context) {
    this.folder = mkdtempSync(join(tmpdir(), 'test-'));
    [this.home, this.temp] = [join(this.folder, 'home'), join(this.folder, 'temp')];
    mkdirSync(this.temp);
    const vault = { SUREHAND_VAULT: 'file', SUREHAND_VAULT_PASSPHRASE: 'a phrase' };
    this.env = { ...process.env, ...vault, SUREHAND_HOME: this.home, TMPDIR: this.temp };
    this.children = [];
    context.after(async () => {
      for (const child of this.children) child.kill();
      await this.untilNoBrowser();
      rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
    });
  }

  /** A running `surehand exec`. `ask` gives undefined once it has ended. */
  exec(...flags) {
    const words = ['exec', ...FLAGS.map((flag) => `--browser-arg=${flag}`), ...flags];
    const child = spawn(COMMAND, words, { env: this.env, stdio: ['pipe', 'pipe', 'inherit'] });
    const [ended, lines] = [once(child, 'exit'), createInterface(child.stdout)[Symbol.asyncIterator]()];
    this.children.push(child);
    child.stdin.on('error', () => {});
    const ask = async (request) => {
      child.stdin.write(`${JSON.stringify(request)}\n`);
      const watchdog = setTimeout(() => child.kill('SIGKILL'), PATIENCE_MS);
      const { value } = await lines.next();
      clearTimeout(watchdog);
      return value && JSON.parse(value);
    };
    const must = async (request) => {
      const answer = await ask(request);
      if (!answer?.ok) throw new Error(`${JSON.stringify(request)} gave ${JSON.stringify(answer)}`);
      return answer;
    };
    return { child, ended, ask, must, close: () => (child.stdin.end(), ended) };
  }

  /** The processes whose command lines name this user's temporary folder. */
  browsers() {
    const isOwn = (id) => {
      try {
        return readFileSync(`/proc/${id}/cmdline`, 'utf8').includes(this.temp);
      } catch {
        return false;
      }
    };
    return readdirSync('/proc').filter((id) => /^\d+$/.test(id) && isOwn(id));
  }

  async untilNoBrowser() {
    for (const end = Date.now() + PATIENCE_MS; this.browsers().length; await setImmediate()) {
      if (Date.now() > end) throw new Error(`the processes ${this.browsers()} are left`);
    }
  }
}

/** Serves one page at every path, and refuses a request to /refused. */
export async function serve(context, html) {
  const server = createServer((request, response) => {
    response.writeHead(request.url === '/refused' ? 500 : 200, { 'content-type': 'text/html; charset=utf-8' });
    response.end(request.method === 'GET' ? `<!doctype html>${html}` : '');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  context.after(() => (server.close(), server.closeAllConnections()));
  return `http://127.0.0.1:${server.address().port}`;
}
