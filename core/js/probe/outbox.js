// Keeps back what an action sends on a WebSocket until the engine has ruled on it. The browser cannot hold a message.
import { tell } from './bridge.js';
import { OLD, currentCause, enter } from './cause.js';
import { isHeartbeat } from './connections.js';
import { endJob, startJob } from './jobs.js';
/** @import { Job } from './jobs.js' */

/**
 * @typedef {object} Step Something that the page has asked of a socket.
 * @property {() => void} carryOut
 * @property {number} cause
 * @property {number} [id] While it waits for the engine.
 * @property {Job} [job]
 */

const LONGEST_SHOWN = 1 << 16;
/** @type {Map<WebSocket, Step[]>} What comes behind a held message waits too, as the order matters. */
const queues = new Map();
/** @type {number | undefined} */
let heldAction;
let lastId = 0;

/** @param {number} action */
export function holdMessages(action) {
  heldAction = action;
}

/** @param {WebSocket} socket @param {() => void} carryOut */
export function inOrder(socket, carryOut) {
  const queue = queues.get(socket);
  if (queue) queue.push({ carryOut, cause: currentCause() });
  else carryOut();
}

/** @param {WebSocket} socket @param {any[]} args Those of `send`. @param {() => void} send */
export function post(socket, args, send) {
  const [data, cause] = [args[0], currentCause()];
  // The server would hang up while a person is asked.
  if (isHeartbeat(data, 0)) return send();
  const isHeld = cause === heldAction && socket.readyState === socket.OPEN;
  // The page may fill its buffer again before the message leaves.
  if (isHeld || queues.has(socket)) args[0] = copyOf(data);
  if (!isHeld) return inOrder(socket, send);
  const id = ++lastId;
  queues.set(socket, [...(queues.get(socket) ?? []), { carryOut: send, cause, id, job: startJob('task', () => '') }]);
  const text = typeof data === 'string' ? data.slice(0, LONGEST_SHOWN).toWellFormed() : '';
  tell('held', { id, url: socket.url, text });
}

/** @param {unknown} data */
function copyOf(data) {
  if (ArrayBuffer.isView(data)) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength).slice();
  return data instanceof ArrayBuffer ? data.slice(0) : data;
}

/** @param {{ id: number, mayLeave: boolean }} ruling */
export function settleMessage({ id, mayLeave }) {
  for (const [socket, queue] of queues) {
    const step = queue.find((one) => one.id === id);
    if (!step) continue;
    step.id = undefined;
    if (!mayLeave) step.carryOut = () => {};
    while (queue.length && queue[0].id === undefined) {
      const { carryOut, cause, job } = queue.splice(0, 1)[0];
      enter(cause);
      carryOut();
      if (job) endJob(job);
    }
    if (!queue.length) queues.delete(socket);
  }
  enter(OLD);
}
