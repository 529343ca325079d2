import { defineConfig } from '@playwright/test';

import { CONTEXT_OPTIONS, chromiumOptions } from './scripts/browser.mjs';

export default defineConfig({
  testDir: 'tests/browser',
  outputDir: 'target/playwright',
  preserveOutput: 'failures-only',
  fullyParallel: true,
  workers: '100%',
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
  timeout: 180_000,
  expect: { timeout: 60_000 },
  use: {
    ...CONTEXT_OPTIONS,
    launchOptions: chromiumOptions(),
    actionTimeout: 30_000,
    // A click waits for animations to end, and painting them is costly. Tests of motion turn it on.
    reducedMotion: 'reduce',
  },
});
