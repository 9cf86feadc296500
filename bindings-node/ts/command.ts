#!/usr/bin/env node
// The `surehand` command.

import { native } from './native';

// Node's own handlers would be called on a signal that the command handles too, and end it before it has cleaned up.
for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => {}).removeAllListeners(signal);

process.exitCode = native.runCommand(process.argv.slice(0, 2), process.argv.slice(2));
