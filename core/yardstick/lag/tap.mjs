#!/usr/bin/env node
// Poses as the browser, and logs with their times the inputs that go to the page and all that the page does.
// The log is a file in the folder that EVENT_LOGS names, with a line of JSON for each event.
import { appendFileSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { fromBrowser, fromEngine, toBrowser, toEngine } from '../../cli/bench/pipe.mjs';
import { now } from '../lib/stats.mjs';
import { reportChanges } from './report-changes.mjs';

const SIGN = 'the page has changed';
/** @type {Record<string, import('./lag.mjs').Event['kind']>} */
const KINDS = {
  'Network.requestWillBeSent': 'request sent',
  'Network.dataReceived': 'response',
  'Network.loadingFinished': 'response',
  'Network.loadingFailed': 'response',
  'Network.webSocketFrameSent': 'socket message sent',
  'Network.webSocketFrameReceived': 'socket reply',
};
const file = openSync(join(process.env.EVENT_LOGS, `${process.pid}.jsonl`), 'a');
const inputs = new Set();
const log = (kind) => appendFileSync(file, `${JSON.stringify({ at: now(), kind })}\n`);

fromEngine.listen((command) => {
  const { id, method, params } = command;
  if (method === 'Page.addScriptToEvaluateOnNewDocument' && params.worldName)
    params.source += `\n;(${reportChanges})('${SIGN}');`;
  if (method.startsWith('Input.') || method === 'Page.navigate') {
    inputs.add(id);
    log('input sent');
  }
  // The engine's page call at the end of an action, as core/src/browser/document.rs sends it.
  if (params?.arguments?.[0]?.value?.method === 'finish') log('watch ended');
  toBrowser.send(command);
});

fromBrowser.listen((message) => {
  const { id, method, params } = message;
  if (method === 'Runtime.consoleAPICalled' && params.args[0]?.value === SIGN) return log('visible change');
  if (inputs.delete(id)) log('input');
  else if (KINDS[method]) log(KINDS[method]);
  toEngine.send(message);
});
