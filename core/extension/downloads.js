// Tells of the agent's downloads as a browser would, and of no other.

const POPUP_LIMIT_MS = 60_000;

export class Downloads {
  /** @type {Map<string, string>} The address of each that a tab has told of, until it ends. */
  #running = new Map();
  /** @type {Map<string, string>} The opener of each popup. One that only downloads is gone before it can tell. */
  #popups = new Map();
  /** @type {Set<number>} */
  #ofPopups = new Set();
  #told = Promise.resolve();
  #send;

  /** @param {import('./tabs.js').Send} send */
  constructor(send) {
    this.#send = send;
  }

  /** @param {string} url @param {string} opener */
  expect(url, opener) {
    this.#popups.set(url, opener);
    setTimeout(() => this.#popups.delete(url), POPUP_LIMIT_MS);
  }

  /** A tab does not say where its file is saved. @param {string} method @param {any} params */
  async hearTab(method, params) {
    if (method === 'Page.downloadWillBegin' && !this.#popups.has(params.url))
      this.#running.set(params.guid, params.url);
    const finalUrl = this.#running.get(params.guid);
    if (!finalUrl) return;
    if (params.state && params.state !== 'inProgress') this.#running.delete(params.guid);
    /** @type {chrome.downloads.DownloadQuery} */
    const newest = { finalUrl, orderBy: ['-startTime'], limit: 1 };
    const [file] = params.state === 'completed' ? await chrome.downloads.search(newest) : [];
    this.#send({ method: method.replace('Page', 'Browser'), params: { ...params, filePath: file?.filename } });
  }

  /** @param {chrome.downloads.DownloadDelta} change */
  hearBrowser(change) {
    if (this.#popups.size || this.#ofPopups.size)
      this.#told = this.#told.then(() => this.#tellOfPopup(change.id)).catch(() => {});
  }

  /** @param {number} id */
  async #tellOfPopup(id) {
    const [{ url, filename, state }] = await chrome.downloads.search({ id });
    const [guid, frameId] = [`download-${id}`, this.#popups.get(url)];
    if (frameId && filename && !this.#ofPopups.has(id)) {
      this.#ofPopups.add(id);
      const suggestedFilename = filename.split(/[\\/]/).at(-1);
      this.#send({ method: 'Browser.downloadWillBegin', params: { guid, frameId, url, suggestedFilename } });
    }
    if (state === 'in_progress' || !this.#ofPopups.delete(id)) return;
    this.#popups.delete(url);
    const params = { guid, state: state === 'complete' ? 'completed' : 'canceled', filePath: filename };
    this.#send({ method: 'Browser.downloadProgress', params });
  }
}
