// Builds the package: the engine for this machine into native/, and the TypeScript into dist/.
// `--profile NAME` chooses Cargo's profile.

import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, mkdirSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { parseArgs } from 'node:util';

import { PROGRESS_SETTINGS, relayWithProgress } from './build-progress.mjs';

const here = import.meta.dirname;
const { profile } = parseArgs({ options: { profile: { type: 'string', default: 'release' } } }).values;

const build = 'build --locked --package surehand-node --message-format json-render-diagnostics --profile';
const cargo = spawn('cargo', [...build.split(' '), profile], {
  cwd: here,
  env: { ...PROGRESS_SETTINGS, ...process.env },
  stdio: ['ignore', 'pipe', 'pipe'],
});
await once(cargo, 'spawn').catch(({ message }) => {
  console.error(`Building surehand takes Rust. Install it from https://rustup.rs, and try again. (${message})`);
  process.exit(1);
});
const [messages, [status]] = await Promise.all([
  text(cargo.stdout),
  once(cargo, 'close'),
  relayWithProgress(cargo.stderr),
]);
if (status !== 0) throw new Error('Cargo could not build surehand, for the reason given above');
const addon = messages
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line))
  .find(({ target }) => target?.name === 'surehand_node');

const destination = join(here, 'native', `surehand.${process.platform}-${process.arch}.node`);
mkdirSync(dirname(destination), { recursive: true });
// Writing into a library that some process has loaded would crash that process.
rmSync(destination, { force: true });
copyFileSync(addon.filenames[0], destination);

const typescript = dirname(createRequire(import.meta.url).resolve('typescript/package.json'));
rmSync(join(here, 'dist'), { recursive: true, force: true });
execFileSync(process.execPath, [join(typescript, 'bin', 'tsc'), '--project', here], { stdio: 'inherit' });
