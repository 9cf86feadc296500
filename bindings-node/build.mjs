// Builds the package: the engine for this machine into native/, and the TypeScript into dist/.

import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const here = import.meta.dirname;

const build = 'build --release --locked --package surehand-node --message-format json-render-diagnostics';
const messages = execFileSync('cargo', build.split(' '), {
  cwd: here,
  encoding: 'utf8',
  maxBuffer: Infinity,
  stdio: ['ignore', 'pipe', 'inherit'],
});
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
