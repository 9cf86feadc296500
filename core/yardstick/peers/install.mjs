// Installs the npm packages of the other tools in target/test-tools/peers, the first time that one is asked for.
import { execSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const FOLDER = join(import.meta.dirname, '../../../target/test-tools/peers');

/** The path of a file in one of the packages. @param {string} path Such as `@playwright/mcp/cli.js`. */
export function peerFile(path) {
  const wanted = readFileSync(join(import.meta.dirname, 'package-lock.json'), 'utf8');
  const receipt = join(FOLDER, 'node_modules/.installed-from');
  if (!existsSync(receipt) || readFileSync(receipt, 'utf8') !== wanted) {
    console.error(`installing the other tools in ${FOLDER}`);
    mkdirSync(FOLDER, { recursive: true });
    for (const file of ['package.json', 'package-lock.json'])
      copyFileSync(join(import.meta.dirname, file), join(FOLDER, file));
    execSync('npm ci --ignore-scripts --no-audit --no-fund --loglevel error', { cwd: FOLDER, stdio: ['ignore', 2, 2] });
    writeFileSync(receipt, wanted);
  }
  return join(FOLDER, 'node_modules', path);
}
