// A person at the live view, in a browser of their own.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

import { chromium, expect as expectWithin } from '@playwright/test';

import { COMMAND, FLAGS, lines } from '../../cli/tests/mcp/support.mjs';
import { browserArgs } from './support.mjs';

/** Only a test that fails waits this long. */
export const expect = expectWithin.configure({ timeout: 60_000 });

export function launchBrowser() {
  const executablePath =
    process.env.SUREHAND_BROWSER ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
  return chromium.launch({ executablePath, args: browserArgs });
}

/** `surehand exec --view`. Its requests have ids, and so may overlap. */
export async function execWithView(user, ...flags) {
  const child = user.spawn(COMMAND, ['exec', '--view', ...FLAGS, ...flags]);
  const [url] = (await lines(child.stderr)()).match(/http:\S+/);
  const [next, waiting, answers] = [lines(child.stdout), [], []];
  (async () => {
    for (let line; (line = await next());) {
      answers.push(line);
      const answer = JSON.parse(line);
      if (answer.verify) waiting[answer.id](answer);
    }
  })();
  const ask = (op, fields) =>
    new Promise((resolve) =>
      child.stdin.write(`${JSON.stringify({ id: waiting.push(resolve) - 1, op, ...fields })}\n`),
    );
  return { url, ask, answers, child };
}

export class Viewer {
  static async open(context, browser, url, options) {
    const page = await browser.newPage(options);
    context.after(() => page.close());
    page.setDefaultTimeout(60_000);
    const viewer = new Viewer(page);
    await page.goto(url);
    return viewer;
  }

  /** Script errors, and whatever the content security policy has refused. */
  errors = [];

  constructor(page) {
    this.page = page;
    this.picture = page.getByRole('img', { name: 'The tab as it looks now' });
    this.steps = page.locator('.timeline > li');
    page.on('pageerror', (error) => this.errors.push(error.message));
    page.on('console', (entry) => /Security Policy|Trusted/.test(entry.text()) && this.errors.push(entry.text()));
  }

  button(name) {
    return this.page.getByRole('button', { name, exact: true });
  }

  shows(status) {
    return expect(this.page.locator('#status')).toHaveText(status);
  }

  async takeOver() {
    await this.button('Take over').click();
    await this.shows('You have control');
    await expect(this.picture).toBeVisible();
  }

  async handBack() {
    await this.button('Hand back').click();
    await expect(this.button('Take over')).toBeVisible();
  }

  /** At a point of the agent's page. */
  async clickAt(x, y) {
    const [box, width] = [await this.picture.boundingBox(), await this.picture.evaluate((image) => image.naturalWidth)];
    await this.page.mouse.click(box.x + (x * box.width) / width, box.y + (y * box.width) / width);
  }

  /** The share of dark pixels in a part of the picture. */
  inkIn(area) {
    return this.picture.evaluate(async (image, [x, y, width, height]) => {
      await image.decode();
      const pen = new OffscreenCanvas(width, height).getContext('2d');
      pen.drawImage(image, -x, -y);
      return (
        pen.getImageData(0, 0, width, height).data.filter((value, nth) => nth % 4 === 0 && value < 128).length /
        width /
        height
      );
    }, area);
  }
}

/** The text of every file in a folder and below. */
export function textsIn(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.map((file) => readFileSync(join(file.parentPath, file.name), 'latin1')).join('\n');
}
