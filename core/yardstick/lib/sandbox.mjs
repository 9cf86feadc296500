// A scratch home for one run of a tool, and a browser that is the same for every tool and reaches only loopback.
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';

export const BROWSER_ARGS = [
  '--disable-gpu',
  '--disable-quic',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
];

/** `cargo xtask` sets `SUREHAND_BROWSER` to the browser that it has found. */
export function findBrowser() {
  const wanted = process.env.SUREHAND_BROWSER || 'chromium';
  const found = [...process.env.PATH.split(delimiter), '.'].map((folder) => resolve(folder, wanted)).find(existsSync);
  if (!found) throw new Error(`found no ${wanted}: set SUREHAND_BROWSER to the path of Chrome or Chromium`);
  return found;
}

export function sandbox() {
  // The name is short, since tools put sockets in it and a socket's path is limited to about 100 bytes.
  const home = mkdtempSync(join(tmpdir(), 'ys-'));
  return {
    home,
    env: { ...process.env, HOME: home },
    /** For a tool that takes no browser flags: a shell script named `chromium` that adds them. */
    browserScript() {
      const words = [findBrowser(), ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []), ...BROWSER_ARGS];
      const script = join(home, 'chromium');
      writeFileSync(script, `#!/bin/sh\nexec ${words.map((word) => `'${word}'`).join(' ')} "$@"\n`, { mode: 0o755 });
      return script;
    },
    remove: () => rmSync(home, { recursive: true, force: true, maxRetries: 10 }),
  };
}
