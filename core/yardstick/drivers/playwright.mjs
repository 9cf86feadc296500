// Playwright as a library, with no assertion after an action: its claim is that the call did not throw.
import { createRequire } from 'node:module';
import { stripVTControlCharacters } from 'node:util';
import { ANSWER_LIMIT_MS } from '../lib/driver.mjs';
import { sandbox } from '../lib/sandbox.mjs';
import { peerFile } from '../peers/install.mjs';

const ACTION_LIMIT_MS = 5000;
export const isLibrary = true;
export const { chromium } = createRequire(import.meta.url)(peerFile('playwright-core'));

const claimOf = (call) =>
  call.then(
    () => ({ ok: true, text: '' }),
    (error) => ({ ok: false, text: stripVTControlCharacters(error.message) }),
  );

/** @param {import('../lib/driver.mjs').Action} action */
async function perform(page, action) {
  const locate = ({ ref, css }) => page.locator(ref ? `aria-ref=${ref}` : css);
  const target = action.target && locate(action.target);
  switch (action.op) {
    case 'click':
      return action.count === 2 ? target.dblclick() : target.click();
    case 'hover':
      return target.hover();
    case 'check':
      return target.check();
    case 'fill':
      await target.fill(action.text);
      return action.submit && target.press('Enter');
    case 'select':
      return target.selectOption(action.option);
    case 'press':
      return (target ?? page.keyboard).press(action.keys);
    case 'type_text':
      return page.keyboard.type(action.text);
    case 'drag':
      return target.dragTo(locate(action.to), { targetPosition: action.to_position });
    case 'upload': {
      const [chooser] = await Promise.all([page.waitForEvent('filechooser'), target.click()]);
      return chooser.setFiles(action.files);
    }
  }
}

/** @param {{ endpoint?: string }} [options] With `endpoint`, it attaches to that browser. */
export async function open({ endpoint } = {}) {
  const box = sandbox();
  const browser = await (endpoint
    ? chromium.connectOverCDP(endpoint)
    : chromium.launch({ executablePath: box.browserScript() }));
  const context = endpoint ? browser.contexts()[0] : await browser.newContext();
  context.setDefaultTimeout(ACTION_LIMIT_MS);
  const tabs = [await context.newPage()];
  context.on('page', (tab) => tabs.push(tab));
  let [page] = tabs;
  return {
    page: () => page,
    goto: (url) => claimOf(page.goto(url, { timeout: ANSWER_LIMIT_MS })),
    snapshot: () => page.ariaSnapshot({ mode: 'ai', timeout: ANSWER_LIMIT_MS }),
    act(action) {
      if (action.dialog) page.once('dialog', (dialog) => dialog[action.dialog]().catch(() => {}));
      return claimOf(perform(page, action));
    },
    evaluate: (expression) => page.evaluate(expression),
    switchTab: async (index) => void (page = tabs[index] ?? (await context.waitForEvent('page'))),
    close: () => browser.close().then(box.remove),
  };
}
