// A job in Django's admin, written as a client's users would write it.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { chromium } from '@playwright/test';
import puppeteer from 'puppeteer-core';

import { PASSWORD, startDjango } from './django.mjs';
import { launch, summaryOf } from './support.mjs';

/** `submit` is a click that loads a page. */
async function job(admin, { goto, fill, select, click, submit }) {
  await goto(admin);
  await fill('#id_username', 'admin');
  for (const password of ['not the one', PASSWORD]) {
    await fill('#id_password', password);
    await submit('[type=submit][value="Log in"]');
  }
  await submit('#content .model-user .addlink');
  await fill('#id_username', 'clerk');
  for (const password of ['qwerty123', 'maple=orbit 58!']) {
    await fill('#id_password1', password);
    await fill('#id_password2', password);
    await submit('[name=_save]');
  }
  await click('#id_is_staff');
  await select('#id_user_permissions_from', '1');
  await click('#id_user_permissions_add');
  await submit('[name=_continue]');
  await submit('.deletelink');
  await submit('#content [type=submit]');
}

function assertOnlyRefusalsAreFlagged(watched) {
  const flagged = watched.data.steps.filter(({ ok }) => !ok).map(({ verify }) => verify.reason);
  assert.equal(flagged.length, 2, `${summaryOf(watched).join('\n')}\n${flagged.join('\n')}`);
  assert.match(flagged[0], /enter the correct username/);
  assert.match(flagged[1], /too common/);
  assert.match(watched.data.steps.at(-1).verify.reason, /was deleted/);
  assert.equal(watched.data.steps.length, 20);
  assert.equal(watched.data.faults.length, 2);
  assert.doesNotMatch(JSON.stringify(watched), /lantern|orbit|qwerty/);
}

test('Playwright has its refused steps flagged, and no good one', async (context) => {
  const [{ admin }, { session, url }] = await Promise.all([startDjango(context), launch(context)]);
  const page = await (await chromium.connectOverCDP(url)).newPage();
  const actions = {
    goto: (address) => page.goto(address),
    fill: (css, text) => page.locator(css).fill(text),
    select: (css, value) => page.locator(css).selectOption(value),
    click: (css) => page.locator(css).click(),
    submit: (css) =>
      page
        .locator(css)
        .click()
        .then(() => page.waitForLoadState()),
  };
  assertOnlyRefusalsAreFlagged(await session.watch(() => job(admin, actions)));
});

test('so has Puppeteer', async (context) => {
  const [{ admin }, { session, url }] = await Promise.all([startDjango(context), launch(context)]);
  const page = await (await puppeteer.connect({ browserWSEndpoint: url })).newPage();
  const actions = {
    goto: (address) => page.goto(address),
    fill: (css, text) => page.type(css, text),
    select: (css, value) => page.select(css, value),
    click: (css) => page.click(css),
    submit: (css) => Promise.all([page.waitForNavigation(), page.click(css)]),
  };
  assertOnlyRefusalsAreFlagged(await session.watch(() => job(admin, actions)));
});
