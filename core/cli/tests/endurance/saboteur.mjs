#!/usr/bin/env node
// Poses as the browser, and spoils one command when a file tells it to.
import { readFileSync, unlinkSync } from 'node:fs';

import { fromBrowser, fromEngine, toBrowser, toEngine } from '../../bench/pipe.mjs';

const { ORDERS } = process.env;
const spoilt = new Map();
const counts = new Map();

function refuse({ id, sessionId }) {
  toEngine.send({ id, sessionId, error: { code: -32000, message: 'Spoilt' } });
}

/** The fault for this command, if it is the nth since the order was given. The test may take an order back at any time. */
function faultNow() {
  try {
    const order = readFileSync(ORDERS, 'utf8');
    counts.set(order, (counts.get(order) ?? 0) + 1);
    const { nth, fault } = JSON.parse(order);
    if (counts.get(order) !== nth) return undefined;
    unlinkSync(ORDERS);
    return fault;
  } catch (error) {
    if (error.code === 'ENOENT') return undefined;
    throw error;
  }
}

fromEngine.listen((command) => {
  const fault = faultNow();
  if (fault === 'refuse') return refuse(command);
  if (fault === 'drop') return undefined;
  if (fault) spoilt.set(command.id, fault);
  return toBrowser.send(command);
});
fromBrowser.listen((answer) => {
  const fault = spoilt.get(answer.id);
  if (fault === 'refuse afterwards') refuse(answer);
  else if (fault !== 'drop the answer') toEngine.send(answer);
});
