// Installs and starts the apps in apps/, each behind a proxy and with a session of its own.
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import * as kit from './app-kit.mjs';
import { startProxy } from './proxy.mjs';
import { openSession } from './session.mjs';

const FOLDER = fileURLToPath(new URL('apps', import.meta.url));

/** The apps that words such as `fava` or `fava:bad-query` name; all if there are none. */
export function appNames(words) {
  const all = readdirSync(FOLDER).map((file) => file.replace(/\.mjs$/, ''));
  const wanted = words.map((word) => word.split(':')[0]);
  const unknown = wanted.find((name) => !all.includes(name));
  if (unknown) throw new Error(`there is no app ${unknown}`);
  return all.filter((name) => !wanted.length || wanted.includes(name));
}

export const newToken = () => `t${Math.random().toString(36).slice(2, 8)}`;

/** Some apps go on with a tab's last state, so each trial has a tab of its own. */
export async function leave(session) {
  await session.ask({ op: 'goto', url: 'about:blank' });
  await session.ask({ op: 'close_tab' });
}

/** An app is installed once, under `APPS` or the system's temporary folder. */
export async function install(name, given) {
  const app = given ?? (await import(pathToFileURL(join(FOLDER, `${name}.mjs`)))).default;
  const installed = join(process.env.APPS ?? join(tmpdir(), 'surehand-apps'), name);
  if (!existsSync(join(installed, '.done'))) {
    mkdirSync(installed, { recursive: true });
    await app.install({ ...kit, installed });
    writeFileSync(join(installed, '.done'), '');
  }
  return { app, installed };
}

/** `given` is an app that is not in apps/. */
export async function withApp(name, sessionOptions, use, given) {
  const { app, installed } = await install(name, given);
  const [data, port] = [mkdtempSync(join(tmpdir(), `${name}-`)), await kit.freePort()];
  const proxy = await startProxy(port);
  const running = { ...kit, installed, data, port, origin: proxy.origin };
  const stop = await app.start(running);
  const session = openSession(sessionOptions);
  try {
    await use({ name, app, running, proxy, session });
  } finally {
    await session.close();
    proxy.close();
    await stop();
    rmSync(data, { recursive: true, force: true });
  }
}
