// One tool at work on an app. The apps write their steps as surehand's requests, which a session takes for any tool.
import { loadDriver } from '../lib/driver.mjs';
import { interpret } from './interpreter.mjs';

/** Some apps take a minute to load on a busy machine. */
const ANSWER_LIMIT_MS = 180_000;

/**
 * @typedef {object} Session
 * @property {(request: object) => Promise<any>} ask
 * @property {() => Promise<void>} leave Ends a trial. Some apps go on with a tab's last state, so each has a new tab.
 * @property {string} [home] surehand's own folder.
 */

/**
 * @template T
 * @param {string} tool
 * @param {object} options For the tool's driver.
 * @param {(session: Session) => Promise<T>} use
 */
export async function withSession(tool, options, use) {
  const { open } = await loadDriver(tool);
  let driver = await open({ limitMs: ANSWER_LIMIT_MS, ...options });
  async function closeTab() {
    await driver.ask({ op: 'goto', url: 'about:blank' });
    await driver.ask({ op: 'close_tab' });
  }
  async function restart() {
    await driver.close();
    driver = await open(options);
  }
  try {
    if (driver.ask) return await use({ ask: driver.ask, leave: closeTab, home: driver.home });
    return await use({ ask: (request) => interpret(driver, request), leave: restart });
  } finally {
    await driver.close();
  }
}
