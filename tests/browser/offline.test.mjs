import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { appendFile, cp } from 'node:fs/promises';
import path from 'node:path';

import { ROOT, SITE, filesOf } from '../../scripts/browser.mjs';
import { eventually, test } from './harness.mjs';
import { isOpen } from './sandbox.mjs';

const cacheNames = (page) => page.evaluate(() => caches.keys());
const release = (page) => page.evaluate(() => getComputedStyle(document.body).getPropertyValue('--release'));

test.describe(() => {
  test.use({ serviceWorkers: 'allow' });

  test('an update takes effect with the next load, and that release then opens with no server', async ({ blankPage: page, host, url }) => {
    const folder = test.info().outputPath('site');
    await cp(SITE, folder, { recursive: true });
    host.answerWith(filesOf(folder));
    await page.goto(url);
    await isOpen(page, 'Load balancing');
    await page.evaluate(() => navigator.serviceWorker.ready);
    const [first] = await cacheNames(page);

    await appendFile(path.join(folder, 'static/css/base.css'), 'body { --release: second; }');
    execFileSync(path.join(ROOT, 'scripts/stamp-offline'), [folder]);
    await page.reload();
    assert.equal(await release(page), 'second');
    await page.evaluate(async () => void (await (await navigator.serviceWorker.ready).update()));
    await eventually(async () => (await cacheNames(page)).map((name) => name === first), [false]);

    host.close();
    await page.reload();
    await isOpen(page, 'Load balancing');
    assert.equal(await release(page), 'second');
    assert.match(await page.evaluate(async () => (await fetch('static/examples/quota.yaml')).text()), /quota/);
  });

  test('the offline copy is used when the host answers 503, or hangs', async ({ page, host }) => {
    await page.waitForFunction(() => navigator.serviceWorker.controller);
    for (const fault of [(_, response) => response.writeHead(503).end('Down for maintenance'), () => {}]) {
      host.answerWith(fault);
      await page.reload();
      await isOpen(page, 'Load balancing');
    }
  });
});

test('the policy forbids inline scripts and requests to other origins', async ({ page, url, problems }) => {
  await isOpen(page, 'Load balancing');
  const refused = await page.evaluate(async (otherOrigin) => {
    const next = () => new Promise((resolve) => document.addEventListener('securitypolicyviolation', (event) => resolve(event.effectiveDirective), { once: true }));
    const inline = next();
    document.head.append(Object.assign(document.createElement('script'), { textContent: 'window.ran = true' }));
    const directives = [await inline];
    const request = next();
    fetch(otherOrigin).catch(() => {});
    return [...directives, await request, window.ran];
    // The test's own server, under another name.
  }, url.replace('127.0.0.1', 'localhost'));
  assert.deepEqual(refused, ['script-src-elem', 'connect-src', undefined]);
  problems.length = 0;
});
