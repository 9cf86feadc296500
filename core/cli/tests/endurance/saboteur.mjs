#!/usr/bin/env node
// Stands on the pipe between surehand and the browser, and spoils one command when a file tells it to.
import { spawn } from 'node:child_process';
import { readFileSync, unlinkSync } from 'node:fs';
import { Socket } from 'node:net';

const { REAL_BROWSER, ORDERS } = process.env;
const browser = spawn(REAL_BROWSER, process.argv.slice(2), { stdio: ['ignore', 'ignore', 'inherit', 'pipe', 'pipe'] });
const [commands, answers] = [new Socket({ fd: 3, writable: false }), new Socket({ fd: 4, readable: false })];
const spoilt = new Map();
const counts = new Map();

function onEachMessage(stream, take) {
  let rest = '';
  stream.setEncoding('utf8').on('error', () => {});
  stream.on('data', (chunk) => {
    const messages = (rest + chunk).split('\0');
    rest = messages.pop();
    messages.forEach(take);
  });
}

function refuse({ id, sessionId }) {
  answers.write(`${JSON.stringify({ id, sessionId, error: { code: -32000, message: 'Spoilt' } })}\0`);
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

onEachMessage(commands, (text) => {
  const [command, fault] = [JSON.parse(text), faultNow()];
  if (fault === 'refuse') return refuse(command);
  if (fault === 'drop') return undefined;
  if (fault) spoilt.set(command.id, fault);
  return browser.stdio[3].write(`${text}\0`);
});
onEachMessage(browser.stdio[4], (text) => {
  const answer = JSON.parse(text);
  const fault = spoilt.get(answer.id);
  if (fault === 'refuse afterwards') refuse(answer);
  else if (fault !== 'drop the answer') answers.write(`${text}\0`);
});
for (const stream of [answers, browser.stdio[3]]) stream.on('error', () => {});
commands.on('end', () => browser.stdio[3].end());
browser.on('exit', () => process.exit());
