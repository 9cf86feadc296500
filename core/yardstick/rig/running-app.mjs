// Installs and starts the apps in apps/, each behind a proxy.
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import * as kit from './app-kit.mjs';
import { startProxy } from './proxy.mjs';

export const APPS_FOLDER = join(import.meta.dirname, '../apps');

/** The apps that words such as `fava` or `fava:bad-query` name; all if there are none. */
export function appNames(words, folder = APPS_FOLDER) {
  const all = readdirSync(folder)
    .filter((file) => file.endsWith('.mjs'))
    .map((file) => file.replace(/\.mjs$/, ''));
  const wanted = words.map((word) => word.split(':')[0]);
  const unknown = wanted.find((name) => !all.includes(name));
  if (unknown) throw new Error(`there is no app ${unknown}: give some of ${all.join(', ')}`);
  return all.filter((name) => !wanted.length || wanted.includes(name));
}

export const newToken = () => `t${Math.random().toString(36).slice(2, 8)}`;

export const loadApp = async (name, folder = APPS_FOLDER) =>
  (await import(pathToFileURL(join(folder, `${name}.mjs`)))).default;

/** An app is installed once, under `APPS` or the system's temporary folder. */
export async function install(name, app) {
  const installed = join(process.env.APPS ?? join(tmpdir(), 'surehand-apps'), name);
  if (!existsSync(join(installed, '.done'))) {
    mkdirSync(installed, { recursive: true });
    await app.install({ ...kit, installed });
    writeFileSync(join(installed, '.done'), '');
  }
  return installed;
}

/** Runs the app on fresh data for as long as `use` takes. */
export async function withApp(name, app, use) {
  const installed = await install(name, app);
  const [data, port] = [mkdtempSync(join(tmpdir(), `${name}-`)), await kit.freePort()];
  const proxy = await startProxy(port);
  const running = { ...kit, installed, data, port, origin: proxy.origin };
  const stop = await app.start(running);
  try {
    return await use({ name, app, running, proxy });
  } finally {
    proxy.close();
    await stop();
    rmSync(data, { recursive: true, force: true });
  }
}
