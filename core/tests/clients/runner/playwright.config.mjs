import { defineConfig } from '@playwright/test';
import { watched } from 'surehand/playwright';

import { browserArgs } from '../support.mjs';

export default watched(
  defineConfig({ workers: 1, use: { baseURL: process.env.SITE, launchOptions: { args: browserArgs } } }),
);
