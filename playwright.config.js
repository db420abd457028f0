import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { defineConfig } from '@playwright/test';

const onPath = ['chromium', 'chromium-browser', 'google-chrome']
  .flatMap((name) => (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name)))
  .find((path) => existsSync(path));

export default defineConfig({
  testDir: 'tests',
  outputDir: 'target/playwright',
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
  // Most tests wait more than they work.
  workers: '100%',
  timeout: 60_000,
  expect: { timeout: 10_000 },
  use: {
    // With neither, Playwright takes the browser that its own installer fetched.
    launchOptions: { executablePath: process.env.CHROMIUM || onPath },
  },
});
