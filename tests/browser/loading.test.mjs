// What shows until the WebAssembly runs.

import assert from 'node:assert/strict';
import { readdirSync, statSync } from 'node:fs';
import path from 'node:path';

import { SITE } from '../../scripts/browser.mjs';
import { accessibilityViolations, eventually, test } from './harness.mjs';
import { isOpen } from './sandbox.mjs';

test('a still picture of the demo shows, with progress, until the module runs', async ({ blankPage: page, url }) => {
  const modules = readdirSync(SITE).filter((name) => name.endsWith('.wasm'));
  assert.equal(modules.length, 1);
  const bytes = statSync(path.join(SITE, modules[0])).size;
  // The module arrives, but cannot start without its glue.
  const glue = new Promise((resolve) => page.route(/jms-sandbox-web-[^/]*\.js$/, resolve));
  await page.goto(url, { waitUntil: 'commit' });
  await page.getByRole('img', { name: /spread over three servers/ }).waitFor();
  await eventually(() => page.getByRole('progressbar').evaluate((bar) => [bar.value, bar.max]), [bytes, bytes]);
  await page.locator('.loading').evaluate((loading) => Promise.all(loading.getAnimations().map((it) => it.finished)));
  assert.deepEqual(await accessibilityViolations(page), []);
  await (await glue).continue();
  await isOpen(page, 'Load balancing');
  assert.equal(await page.locator('.loading').count(), 0);
});

test('a module that cannot be had is reported', async ({ blankPage: page, url, problems }) => {
  await page.route(/\.wasm$/, (route) => route.fulfill({ status: 503 }));
  await page.goto(url);
  await page.getByRole('status').filter({ hasText: /could not be loaded.*503/ }).waitFor();
  await eventually(() => problems.some((problem) => problem.startsWith('page error')), true);
  problems.length = 0;
});
