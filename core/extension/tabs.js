// The tabs that the agent has: those that it opened, those that they opened, and those that the user shares.
import { noteSlide } from './bar.js';
import { note } from './settings.js';

const GROUP = 'surehand';

/** @typedef {{ tabId: number, targetId: string, sessionId: string, isUsers: boolean, groupId?: number }} Held */
/** @typedef {(message: object) => void} Send */

/** The browser's own pages and extensions' are never the agent's, the popup with the stop switch least of all.
 * @param {string | undefined} url */
export function isPage(url) {
  return /^(https?:|file:|data:|blob:|about:blank)/i.test(url ?? '');
}

export class Tabs {
  /** @type {Map<number, Held>} */
  #held = new Map();
  /** @type {Map<string, number>} The tab of each frame and worker that has a session. */
  #children = new Map();
  #grouped = Promise.resolve();
  #isOver = false;
  #count = 0;
  #send;

  /** @param {Send} send */
  constructor(send) {
    this.#send = send;
  }

  all() {
    return [...this.#held.values()];
  }

  /** @param {number} tabId */
  get(tabId) {
    return this.#held.get(tabId);
  }

  /** @param {string} targetId */
  byTarget(targetId) {
    const held = this.all().find((one) => one.targetId === targetId);
    if (!held) throw new Error('the tab has gone');
    return held;
  }

  /** @param {string} sessionId @returns {{ tabId: number, sessionId?: string }} */
  debuggee(sessionId) {
    const [own, child] = [this.all().find((one) => one.sessionId === sessionId), this.#children.get(sessionId)];
    if (own) return { tabId: own.tabId };
    if (child === undefined) throw new Error('the page has gone');
    return { tabId: child, sessionId };
  }

  /** @param {{ tabId?: number, sessionId?: string }} source @param {string} method @param {any} params */
  hear({ tabId = -1, sessionId }, method, params) {
    const held = this.get(tabId);
    if (!held) return;
    if (method === 'Target.attachedToTarget') this.#children.set(params.sessionId, tabId);
    if (method === 'Target.detachedFromTarget') this.#children.delete(params.sessionId);
    this.#send({ sessionId: sessionId ?? held.sessionId, method, params });
  }

  /** @param {number} tabId @param {{ isUsers: boolean, isLate: boolean, url: string, openerId?: string }} facts */
  async take(tabId, { isUsers, isLate, url, openerId }) {
    if (!isPage(url)) throw new Error('that is no web page');
    await chrome.debugger.attach({ tabId }, '1.3');
    noteSlide();
    const targetId = (await chrome.debugger.getTargets()).find((target) => target.tabId === tabId)?.id ?? '';
    const held = { tabId, targetId, sessionId: `tab-${++this.#count}`, isUsers };
    this.#held.set(tabId, held);
    if (this.#isOver) await this.release(held);
    const targetInfo = { targetId, type: 'page', title: '', url, openerId };
    this.#send({
      method: 'Target.attachedToTarget',
      params: { sessionId: held.sessionId, targetInfo, isUsers, isLate },
    });
    this.#publish();
    // One after the other, or two tabs would each start a group.
    this.#grouped = this.#grouped.then(() => this.#group(tabId)).catch(() => {});
    return held;
  }

  /** @param {number} tabId */
  async #group(tabId) {
    const { windowId, pinned, groupId: present } = await chrome.tabs.get(tabId);
    const [group] = await chrome.tabGroups.query({ title: GROUP, windowId });
    // The user's own arrangement could not be put back.
    const held = this.get(tabId);
    if (held && present === group?.id) held.groupId = present;
    if (!held || pinned || present !== chrome.tabGroups.TAB_GROUP_ID_NONE) return;
    const place = group ? { groupId: group.id } : { createProperties: { windowId } };
    held.groupId = await chrome.tabs.group({ tabIds: tabId, ...place });
    await chrome.tabGroups.update(held.groupId, {
      title: GROUP,
      color: 'green',
    });
  }

  /** A user who moves a tab out of the group has taken it back. @param {number} tabId */
  async noteRegrouping(tabId) {
    await this.#grouped;
    const [held, now] = [this.get(tabId), await chrome.tabs.get(tabId).catch(() => null)];
    if (now && held?.groupId !== undefined && held.groupId !== now.groupId) await this.release(held);
  }

  /** For a tab that the browser has taken away. @param {number} tabId */
  forget(tabId) {
    const held = this.get(tabId);
    if (!held) return;
    this.#held.delete(tabId);
    for (const [session, tab] of this.#children) if (tab === tabId) this.#children.delete(session);
    this.#send({ method: 'Target.detachedFromTarget', params: { sessionId: held.sessionId } });
    this.#publish();
  }

  /** Leaves it open, as the user's. @param {Held} held */
  async release({ tabId }) {
    this.forget(tabId);
    await chrome.debugger.detach({ tabId }).catch(() => {});
    await this.#grouped;
    const group = await chrome.tabs
      .get(tabId)
      .then(({ groupId }) => chrome.tabGroups.get(groupId))
      .catch(() => null);
    if (group?.title === GROUP) await chrome.tabs.ungroup(tabId).catch(() => {});
  }

  /** @param {boolean} closesOwn Whether the tabs that the agent opened are closed, and not left for the user to see. */
  async end(closesOwn) {
    this.#isOver = true;
    const end = (/** @type {Held} */ held) => (closesOwn && !held.isUsers ? this.close(held) : this.release(held));
    await Promise.allSettled(this.all().map(end));
  }

  /** Unlike `tabs.remove`, this asks no question about unsaved work. @param {Held} held */
  async close({ tabId, targetId }) {
    await chrome.debugger.sendCommand({ tabId }, 'Target.closeTarget', { targetId }).catch(() => {});
    await chrome.tabs.remove(tabId).catch(() => {});
    this.forget(tabId);
  }

  #publish() {
    void note({ tabs: [...this.#held.keys()] });
  }
}
