// The harness must notice what it promises to, or every other browser test proves less than it seems to.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { browserTest, runNative, withPage } from './harness.mjs';

browserTest('the site loads its WebAssembly under a URL prefix', async ({ page, url }) => {
  const wasm = page.waitForResponse(/\.wasm$/);
  await page.goto(url);
  assert.equal((await wasm).status(), 200);
  await page.getByRole('region', { name: 'Stage' }).waitFor();
  assert.equal(await page.getByText('Loading JMS Sandbox').count(), 0);
  assert.match(await page.title(), /JMS Sandbox/);
}, { open: false });

test('a visit fails on a page error, a console error and a request outside the site', async () => {
  const visit = withPage(async ({ page, url }) => {
    await page.goto(`${url}static/icon.svg`);
    await Promise.all([
      page.waitForEvent('pageerror'),
      page.evaluate(async () => {
        console.error('logged');
        await fetch('/elsewhere').catch(() => {});
        reportError(new Error('thrown'));
      }),
    ]);
  }, { open: false });
  await assert.rejects(visit, /console error: logged.*request outside the site: \S+\/elsewhere.*page error: thrown/s);
});

test('the native binary runs', () => {
  assert.equal(runNative(['selector', '--jsonl'], { input: '{"selector": "1 = 2"}' }).stdout, 'no-match\n');
});
