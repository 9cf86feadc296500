// Each of these passes under Playwright alone.
import { expect, test } from '@playwright/test';
import { expectRefusal } from 'surehand/playwright';

async function press(page, name) {
  await page.getByRole('button', { name }).click();
  await expect(page.getByText(`${name} done`)).toBeVisible();
}

test.beforeEach(({ page }) => page.goto('/'));

test('good', ({ page }) => press(page, 'Save'));
test('lost write', ({ page }) => press(page, 'Send'));
test('script error', { tag: '@refusal' }, ({ page }) => press(page, 'Break'));
test('tagged refusal', { tag: '@refusal' }, ({ page }) => press(page, 'Send'));
test('wrapped refusal', ({ page }) => expectRefusal(() => press(page, 'Send')));
test('one refusal too many', async ({ page }) => {
  await expectRefusal(() => press(page, 'Send'));
  await page.reload();
  await press(page, 'Send');
});
