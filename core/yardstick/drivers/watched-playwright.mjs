// Playwright acts in surehand's browser, and surehand says what came of it.
import * as playwright from './playwright.mjs';
import * as surehand from './surehand.mjs';

export const isLibrary = true;

/** @type {import('../lib/driver.mjs').OpenDriver} */
export async function open() {
  const watcher = await surehand.open();
  const actor = await playwright.open({ endpoint: (await watcher.ask({ op: 'endpoint' })).data.url });
  return {
    ...actor,
    async act(action) {
      await watcher.ask({ op: 'watch_start', expect: action.expect });
      const acted = await actor.act(action);
      const judged = surehand.claimOf(await watcher.ask({ op: 'watch_end' }));
      return acted.ok ? judged : { ok: false, text: `${acted.text}\n${judged.text}` };
    },
    close: () => actor.close().then(watcher.close),
  };
}
