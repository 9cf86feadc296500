// What the user has chosen, and how things stand. The popup and the worker meet only here.

/** @typedef {{ code: string, isStopped: boolean, requiresApproval: boolean }} Choices */
/** @typedef {{ link: 'waiting' | 'connected' | 'refused', tabs: number[] }} Standing */

/** @returns {Promise<Choices>} */
export function choices() {
  return chrome.storage.local.get({ code: '', isStopped: false, requiresApproval: false });
}

/** @param {Partial<Choices>} chosen */
export function choose(chosen) {
  return chrome.storage.local.set(chosen);
}

/** @returns {Promise<Standing>} */
export function standing() {
  return chrome.storage.session.get({ link: 'waiting', tabs: [] });
}

/** @param {Partial<Standing>} news */
export function note(news) {
  return chrome.storage.session.set(news);
}

/** @param {string} code As the user has typed or pasted it. */
export function readCode(code) {
  const [, port, key] = /^(\d{5})([0-9a-f]{24})$/.exec(code.toLowerCase().replaceAll(/[\s-]/g, '')) ?? [];
  return key && Number(port) < 2 ** 16 ? { port, key } : null;
}
