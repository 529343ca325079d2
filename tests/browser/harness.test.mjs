// The harness must notice what it promises to, or every other browser test proves less than it seems to.

import assert from 'node:assert/strict';

import { runNative, test } from './harness.mjs';

test('the site loads its WebAssembly under a URL prefix', async ({ blankPage: page, url }) => {
  const wasm = page.waitForResponse(/\.wasm$/);
  await page.goto(url);
  assert.equal((await wasm).status(), 200);
  await page.getByRole('region', { name: 'Stage' }).waitFor();
  assert.equal(await page.getByText('Loading JMS Sandbox').count(), 0);
  assert.match(await page.title(), /JMS Sandbox/);
});

test('a test fails on a page error, a console error and a request outside the site', async ({ blankPage: page, url, problems }) => {
  await page.goto(`${url}static/icon.svg`);
  await Promise.all([
    page.waitForEvent('pageerror'),
    page.evaluate(async () => {
      console.error('logged');
      await fetch('/elsewhere').catch(() => {});
      reportError(new Error('thrown'));
    }),
  ]);
  assert.match(problems.join('\n'), /console error: logged.*request outside the site: \S+\/elsewhere.*page error: thrown/s);
  // Only the harness can fail it from here on, and the runner complains if it does not.
  test.fail();
});

test('the native binary runs', () => {
  assert.equal(runNative(['selector', '--jsonl'], { input: '{"selector": "1 = 2"}' }).stdout, 'no-match\n');
});
