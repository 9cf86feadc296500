// Keeps calling surehand, and serves one session at a time.
import { noteSlide } from './bar.js';
import { answer } from './commands.js';
import { Downloads } from './downloads.js';
import { dial } from './link.js';
import { choices, choose, note, readCode, standing } from './settings.js';
import { isPage, Tabs } from './tabs.js';

const REDIAL_MS = 500;

/** @type {{ socket: WebSocket, tabs: Tabs, send: (message: object) => void } | null} */
let session = null;
const downloads = new Downloads((message) => session?.send(message));

/** @param {WebSocket} socket @param {() => Promise<any>} next */
async function serve(socket, next) {
  const send = (/** @type {object} */ message) =>
    socket.readyState === WebSocket.OPEN && socket.send(JSON.stringify(message));
  const tabs = new Tabs(send);
  session = { socket, tabs, send };
  await Promise.all([note({ link: 'connected' }), obey()]);
  let command = await next();
  for (; command && command.method !== 'Browser.close'; command = await next()) void answer(tabs, command).then(send);
  session = null;
  await tabs.end(command !== null);
}

async function keepCalling() {
  // A worker that has started again knows nothing of the tabs that it held.
  await Promise.allSettled((await standing()).tabs.map((tabId) => chrome.debugger.detach({ tabId })));
  await note({ link: 'waiting', tabs: [] });
  for (;;) {
    const { code, isStopped } = await choices();
    const address = readCode(code);
    const link = address && (await dial(address, isStopped).catch(() => null));
    if (link) {
      if (link.isTrusted && !isStopped) await serve(link.socket, link.next).catch(console.error);
      link.socket.close();
      await note({ link: link.isTrusted ? 'waiting' : 'refused' });
    }
    await new Promise((resume) => setTimeout(resume, REDIAL_MS));
  }
}

/** Acts on the user's choices, and shows the state on the toolbar. */
async function obey() {
  const [{ code, isStopped, requiresApproval }, { link }] = await Promise.all([choices(), standing()]);
  if (isStopped || !code) {
    session?.socket.close();
    await session?.tabs.end(false);
  }
  session?.send({ method: 'Surehand.approvalsChosen', params: { isRequired: requiresApproval } });
  const [text, color] = isStopped ? ['OFF', '#b3261e'] : link === 'connected' ? ['ON', '#146c2e'] : ['', '#fff'];
  await Promise.all([chrome.action.setBadgeText({ text }), chrome.action.setBadgeBackgroundColor({ color })]);
}

chrome.debugger.onEvent.addListener((source, method, /** @type {any} */ params) => {
  const held = session?.tabs.get(source.tabId ?? -1);
  const page = method === 'Page.frameNavigated' && !params.frame.parentId ? params.frame.url : '';
  if (page) noteSlide();
  if (held && page.startsWith('chrome') && !page.startsWith('chrome-error:')) void session?.tabs.release(held);
  else if (method.startsWith('Page.download')) void downloads.hearTab(method, params);
  else session?.tabs.hear(source, method, params);
});

chrome.debugger.onDetach.addListener(({ tabId = -1 }, reason) => {
  // The browser's own bar has a button to cancel, which means stop.
  if (reason === 'canceled_by_user') void choose({ isStopped: true });
  session?.tabs.forget(tabId);
});

chrome.webNavigation.onCreatedNavigationTarget.addListener(({ sourceTabId, tabId, url }) => {
  const opener = session?.tabs.get(sourceTabId);
  const facts = opener && {
    url: url || 'about:blank',
    isUsers: opener.isUsers,
    isLate: true,
    openerId: opener.targetId,
  };
  if (opener) downloads.expect(url, opener.targetId);
  if (facts && isPage(facts.url)) session?.tabs.take(tabId, facts).catch(console.error);
});

chrome.runtime.onMessage.addListener((/** @type {{ tabId: number, url: string }} */ { tabId, url }) => {
  const held = session?.tabs.get(tabId);
  (held ? session?.tabs.release(held) : session?.tabs.take(tabId, { url, isUsers: true, isLate: true }))?.catch(
    console.error,
  );
});

chrome.tabs.onUpdated.addListener((tabId, change) => void ('groupId' in change && session?.tabs.noteRegrouping(tabId)));
chrome.downloads.onChanged.addListener((change) => downloads.hearBrowser(change));
chrome.storage.onChanged.addListener(() => void obey());
// Each wakes the worker, if the browser has stopped it.
chrome.runtime.onStartup.addListener(() => {});
chrome.alarms.onAlarm.addListener(() => {});
void chrome.alarms.create({ periodInMinutes: 0.5 });
void obey();
void keepCalling();
