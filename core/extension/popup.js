// The toolbar's popup: pairing, sharing a tab, and the two switches.
import { choices, choose, readCode, standing } from './settings.js';
import { isPage } from './tabs.js';

const [form] = document.forms;
const [state, controls, code, share, approval, stop, unpair] = [
  'state',
  'controls',
  'code',
  'share',
  'approval',
  'stop',
  'unpair',
].map((id) => /** @type {HTMLInputElement} */ (document.getElementById(id)));

async function tabInFront() {
  const [tab] = await chrome.tabs.query({ active: true, currentWindow: true });
  return { tabId: tab?.id ?? -1, url: tab?.url };
}

/** @param {import('./settings.js').Choices} chosen @param {import('./settings.js').Standing} now */
function describe(chosen, { link, tabs }) {
  if (!chosen.code) return 'Not paired.';
  if (chosen.isStopped) return 'Stopped. No agent can use this browser.';
  if (link === 'connected')
    return `An agent is connected, and has ${tabs.length} ${tabs.length === 1 ? 'tab' : 'tabs'}.`;
  return link === 'refused' ? 'The code is wrong. Unpair, and enter it again.' : 'Paired. No agent is connected.';
}

async function draw() {
  const [chosen, now, { tabId, url }] = await Promise.all([choices(), standing(), tabInFront()]);
  state.textContent = describe(chosen, now);
  [form.hidden, controls.hidden] = [Boolean(chosen.code), !chosen.code];
  share.textContent = now.tabs.includes(tabId) ? 'Take this tab back' : 'Share this tab';
  share.disabled = now.link !== 'connected' || !isPage(url);
  approval.checked = chosen.requiresApproval;
  stop.textContent = chosen.isStopped ? 'Allow agents again' : 'Stop';
  stop.classList.toggle('stopped', chosen.isStopped);
}

form.addEventListener('submit', (event) => {
  event.preventDefault();
  code.setCustomValidity(readCode(code.value) ? '' : 'That is not a whole code.');
  if (code.reportValidity()) void choose({ code: code.value }).then(() => form.reset());
});
code.addEventListener('input', () => code.setCustomValidity(''));
share.addEventListener('click', async () => chrome.runtime.sendMessage(await tabInFront()));
approval.addEventListener('change', () => choose({ requiresApproval: approval.checked }));
stop.addEventListener('click', () => choose({ isStopped: !stop.classList.contains('stopped') }));
unpair.addEventListener('click', () => choose({ code: '' }));
chrome.storage.onChanged.addListener(draw);
void draw();
