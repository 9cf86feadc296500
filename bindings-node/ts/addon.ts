// Finds the engine: in a package that was built from source, or else in the published package for this platform.

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const PLATFORM = `${process.platform}-${process.arch}`;
const SCOPE = '@surehand/';
const BUILD_IT = 'To build it for this machine, install Rust, and then install surehand from its git URL.';

export function loadAddon(): unknown {
  const builtFromSource = join(__dirname, '..', 'native', `surehand.${PLATFORM}.node`);
  if (existsSync(builtFromSource)) return require(builtFromSource);
  try {
    return require(SCOPE + PLATFORM);
  } catch (error) {
    const advice = adviceOn(error as NodeJS.ErrnoException);
    throw advice === undefined ? error : new Error(advice);
  }
}

function adviceOn({ code }: NodeJS.ErrnoException): string | undefined {
  const platforms = publishedPlatforms();
  if (platforms.length === 0) return `This copy of surehand was not built for ${PLATFORM}. ${BUILD_IT}`;
  if (!platforms.includes(PLATFORM)) {
    return `surehand is published for ${platforms.join(', ')}, but not for ${PLATFORM}. ${BUILD_IT}`;
  }
  if (lacksGlibc()) {
    return 'The published surehand needs glibc, which Alpine and other musl systems lack. Use a system such as Debian.';
  }
  if (code !== 'MODULE_NOT_FOUND') return undefined;
  return (
    `surehand's engine is in the optional package ${SCOPE}${PLATFORM}, which is not installed. ` +
    'Run `npm install --include=optional`. If node_modules came from another machine, remove it first.'
  );
}

/** Only the manifest of a release lists them. */
function publishedPlatforms(): string[] {
  const path = join(__dirname, '..', 'package.json');
  const manifest: { optionalDependencies?: object } = existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : {};
  return Object.keys(manifest.optionalDependencies ?? {}).map((name) => name.replace(SCOPE, ''));
}

function lacksGlibc(): boolean {
  if (process.platform !== 'linux') return false;
  const { header } = process.report.getReport() as { header: { glibcVersionRuntime?: string } };
  return header.glibcVersionRuntime === undefined;
}
