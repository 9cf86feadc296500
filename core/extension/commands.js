// Answers surehand as a browser would that had only the agent's tabs. `chrome.debugger` knows no browser as a whole.
import { barAtRest } from './bar.js';
import { isPage } from './tabs.js';

/** @typedef {import('./tabs.js').Tabs} Tabs */

const UNSUPPORTED = 501;
/** The other commands of this domain could reach beyond the tab. */
const WITHIN_A_TAB = ['Target.setAutoAttach', 'Target.detachFromTarget'];

/** @type {Record<string, (tabs: Tabs, params: any) => unknown>} */
const OF_THE_BROWSER = {
  'Browser.getVersion': () => ({ product: /Chrome\/[\d.]+/.exec(navigator.userAgent)?.[0] ?? 'Chrome' }),
  'Browser.setDownloadBehavior': () => {},
  'Target.setAutoAttach': () => {},
  'Target.activateTarget': () => {},
  'Target.closeTarget': (tabs, { targetId }) => tabs.close(tabs.byTarget(targetId)),
  'Surehand.releaseTab': (tabs, { targetId }) => tabs.release(tabs.byTarget(targetId)),
  async 'Target.createTarget'(tabs, { hidden }) {
    if (hidden) throw unsupported('a hidden page');
    const url = 'about:blank';
    const inNewWindow = async () => (await chrome.windows.create({ url, focused: false }))?.tabs?.[0];
    const tab = await chrome.tabs.create({ url, active: false }).catch(inNewWindow);
    return { targetId: (await tabs.take(tab?.id ?? -1, { url, isUsers: false, isLate: false })).targetId };
  },
  async 'Target.getTargets'(tabs) {
    const own = (await chrome.debugger.getTargets()).filter(({ tabId = -1 }) => tabs.get(tabId));
    return { targetInfos: own.map(({ id, title, url }) => ({ targetId: id, type: 'page', title, url })) };
  },
};

/** @param {string} what */
function unsupported(what) {
  return Object.assign(new Error(`the extension does not give surehand ${what}`), { code: UNSUPPORTED });
}

/** `chrome.debugger` drops the nulls of an object, and sorts its keys. As text, an argument arrives whole.
 * @param {{ functionDeclaration: string, arguments?: { value?: unknown }[] }} call */
function withValuesAsText({ functionDeclaration, arguments: given = [], ...rest }) {
  const isObject = given.map(({ value }) => typeof value === 'object');
  const values = isObject.map((is, nth) => (is ? `JSON.parse(arguments[${nth}])` : `arguments[${nth}]`));
  return {
    ...rest,
    functionDeclaration: `function () { return (${functionDeclaration}\n).call(${['this', ...values].join()}) }`,
    arguments: given.map((one, nth) => (isObject[nth] ? { value: JSON.stringify(one.value) } : one)),
  };
}

/** @param {Tabs} tabs @param {{ method: string, params: any, sessionId?: string }} command */
async function perform(tabs, { method, params, sessionId }) {
  if (!sessionId) {
    if (!Object.hasOwn(OF_THE_BROWSER, method)) throw unsupported(`the whole browser, which ${method} needs`);
    return OF_THE_BROWSER[method](tabs, params);
  }
  if (method.startsWith('Target.') && !WITHIN_A_TAB.includes(method)) throw unsupported('other tabs');
  if (method === 'Page.navigate' && !isPage(params.url)) throw unsupported("the browser's own pages");
  // A trace's quick picture is of its moment, and cannot wait.
  if (method === 'Page.captureScreenshot' && !params.optimizeForSpeed) await barAtRest();
  return chrome.debugger.sendCommand(
    tabs.debuggee(sessionId),
    method,
    method === 'Runtime.callFunctionOn' ? withValuesAsText(params) : params,
  );
}

/** @param {Tabs} tabs @param {{ id: number, method: string, params: any, sessionId?: string }} command */
export async function answer(tabs, command) {
  try {
    return { id: command.id, result: (await perform(tabs, command)) ?? {} };
  } catch (thrown) {
    const { code, message } = /** @type {{ code?: number, message: string }} */ (thrown);
    // The browser's own refusal comes as JSON in a message.
    return { id: command.id, error: message.startsWith('{') ? JSON.parse(message) : { code, message } };
  }
}
