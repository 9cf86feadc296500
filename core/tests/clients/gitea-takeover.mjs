// A person signs a headless session in to Gitea, with a one-time code. `cargo xtask test apps` runs this.
import assert from 'node:assert/strict';
import { createHmac } from 'node:crypto';
import { join } from 'node:path';
import { test } from 'node:test';

import { lines, User } from '../../cli/tests/mcp/support.mjs';
import { PASSWORD, PYTHON } from './django.mjs';
import { execWithView, expect, launchBrowser, textsIn, Viewer } from './viewer.mjs';

/** By RFC 6238, for the period that is `ahead` of this one. */
function codeOf(seed, ahead) {
  const bits = seed.replace(/./g, (letter) =>
    'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567'.indexOf(letter).toString(2).padStart(5, '0'),
  );
  const [key, period] = [Buffer.from(bits.match(/.{8}/g).map((byte) => parseInt(byte, 2))), Buffer.alloc(8)];
  period.writeUInt32BE(Math.floor(Date.now() / 30_000) + ahead, 4);
  const digest = createHmac('sha1', key).update(period).digest();
  return String((digest.readUInt32BE(digest[19] & 15) & 0x7fffffff) % 1e6).padStart(6, '0');
}

/** Turns the second factor on, and gives its seed. */
async function enrol(browser, origin) {
  const page = await browser.newPage();
  await page.goto(`${origin}/user/settings/security/two_factor/enroll`);
  await page.getByLabel('Username').fill('lovelace');
  await page.getByLabel('Password').fill(PASSWORD);
  await page.getByRole('button', { name: 'Sign In' }).click();
  const [seed] = (await page.getByText('enter the secret').innerText()).match(/[A-Z2-7]{32,}/);
  await page.getByLabel('Passcode').fill(codeOf(seed, 0));
  await page.getByRole('button', { name: 'Verify' }).click();
  await expect(page.getByText('successfully enrolled')).toBeVisible();
  await page.close();
  return seed;
}

test('a person signs in by taking over, and the agent goes on', async (context) => {
  const [user, browser] = [new User(context), await launchBrowser()];
  context.after(() => browser.close());
  user.env.GITEA = process.env.GITEA;
  const script = join(import.meta.dirname, '../apps/servers/gitea.py');
  const gitea = user.spawn(PYTHON, ['-B', script, user.folder, 'lovelace', PASSWORD]);
  const origin = await lines(gitea.stdout)();
  const seed = await enrol(browser, origin);

  const { url, ask, answers } = await execWithView(user, '--trace');
  const viewer = await Viewer.open(context, browser, url);
  await ask('goto', { url: origin });
  const handedOver = ask('hand_over', { url: `${origin}/user/settings`, expect: { text: 'Public Profile' } });
  await viewer.shows('Waiting for you');
  await viewer.takeOver();
  const [{ keyboard }, address] = [viewer.page, viewer.page.getByLabel('Address')];
  await keyboard.type('lovelace');
  await keyboard.press('Tab');
  await keyboard.type(`${PASSWORD}\n`);
  await expect(address).toHaveValue(/two_factor/);
  await expect(viewer.page.locator('#tabs')).toContainText('Two-Factor');
  const code = codeOf(seed, 1);
  await keyboard.type(`${code}\n`);
  await expect(address).toHaveValue(/user\/settings/);
  await viewer.handBack();

  const { verify } = await handedOver;
  assert.equal(verify.verdict, 'verified', verify.reason);
  assert.match(verify.meanwhile[0], /a person took over/);
  await ask('goto', { url: `${origin}/repo/create` });
  await ask('fill', { target: 'Repository Name', text: 'notes' });
  assert.equal((await ask('click', { target: { role: 'button', name: 'Create Repository' } })).ok, true);
  assert.equal((await (await fetch(`${origin}/api/v1/repos/search`)).json()).data[0].name, 'notes');
  await ask('report');
  const kept = answers.join() + textsIn(user.env.SUREHAND_HOME);
  assert.deepEqual(
    [PASSWORD, code, 'lovelace'].filter((typed) => kept.includes(typed)),
    [],
  );
  gitea.stdin.end();
});
