// The time of a call in Node, which `cargo xtask bench bindings` sets beside that in Rust.

import { Session } from 'surehand';

const CALLS = 2000;

/** @param {() => Promise<unknown>} call */
async function medianMs(call) {
  const times = [];
  while (times.length < CALLS) {
    const start = performance.now();
    await call();
    times.push(performance.now() - start);
  }
  return times.sort((a, b) => a - b)[CALLS / 2].toFixed(3);
}

const session = await Session.launch();
await session.goto('data:text/html,<button>Save</button>');
const status = await medianMs(() => session.status());
const describe = await medianMs(() => session.describe('Save'));
console.log(`Node: status ${status} ms, describe ${describe} ms`);
await session.close();
