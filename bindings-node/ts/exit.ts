// A session that nobody closed still leaves no browser or profile behind.

import type { Engine } from './native';

export const closedAtExit = new Set<Engine>();

process.on('exit', () => closedAtExit.forEach((engine) => engine.closeAtExit()));
