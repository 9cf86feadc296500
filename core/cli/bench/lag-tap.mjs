#!/usr/bin/env node
// Poses as the browser, and prints how long each action went on after the last thing that the page did.
// That is the last of: input handled, a request ended, a socket's message, a change to the document.
// The lags go to the file that LAGS names, in milliseconds, one a line.

import { appendFileSync } from 'node:fs';

import { fromBrowser, fromEngine, toBrowser, toEngine } from './pipe.mjs';

const SIGN = 'the document has changed';
const OBSERVER = `;new MutationObserver(() => console.debug('${SIGN}'))
  .observe(document, { subtree: true, childList: true, attributes: true, characterData: true });`;
const ENDS = ['Network.loadingFinished', 'Network.loadingFailed', 'Network.webSocketFrameReceived'];
const inputs = new Set();
let [isActing, lastNews] = [false, 0];

fromEngine.listen((command) => {
  const { id, method, params } = command;
  if (method === 'Page.addScriptToEvaluateOnNewDocument' && params.worldName) params.source += OBSERVER;
  if (method.startsWith('Input.') || method === 'Page.navigate') isActing = Boolean(inputs.add(id));
  if (isActing && params?.arguments?.[0]?.value === 'finish') {
    isActing = false;
    appendFileSync(`${process.env.LAGS}`, `${(performance.now() - lastNews).toFixed(1)}\n`);
  }
  toBrowser.send(command);
});

fromBrowser.listen((message) => {
  const isChange = message.method === 'Runtime.consoleAPICalled' && message.params.args[0]?.value === SIGN;
  if (isChange || ENDS.includes(message.method) || inputs.delete(message.id)) lastNews = performance.now();
  if (!isChange) toEngine.send(message);
});
