import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { appendFile, cp, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { test } from 'node:test';

import { ROOT, SITE, launch } from '../../scripts/browser.mjs';
import { browserTest } from './harness.mjs';
import { eventually, isOpen } from './sandbox.mjs';

const cacheNames = (page) => page.evaluate(() => caches.keys());
const release = (page) => page.evaluate(() => getComputedStyle(document.body).getPropertyValue('--release'));

test('an update takes effect with the next load, and that release then opens with no server', { timeout: 180_000 }, async (t) => {
  const folder = await mkdtemp(path.join(tmpdir(), 'jms-site-'));
  await cp(SITE, folder, { recursive: true });
  const site = await launch(folder);
  t.after(() => site.close().then(() => rm(folder, { recursive: true })));
  await site.visit(async ({ page }) => {
    await isOpen(page, 'Load balancing');
    await page.evaluate(() => navigator.serviceWorker.ready);
    const [first] = await cacheNames(page);

    await appendFile(path.join(folder, 'static/css/base.css'), 'body { --release: second; }');
    execFileSync(path.join(ROOT, 'scripts/stamp-offline'), [folder]);
    await page.reload();
    assert.equal(await release(page), 'second');
    await page.evaluate(async () => void (await (await navigator.serviceWorker.ready).update()));
    await eventually(async () => (await cacheNames(page)).map((name) => name === first), [false]);

    site.stopServing();
    await page.reload();
    await isOpen(page, 'Load balancing');
    assert.equal(await release(page), 'second');
    assert.match(await page.evaluate(async () => (await fetch('static/examples/quota.yaml')).text()), /quota/);
  }, { serviceWorkers: 'allow' });
});

test('the offline copy is used when the host answers 503, or hangs', { timeout: 180_000 }, async (t) => {
  const site = await launch();
  t.after(() => site.close());
  await site.visit(async ({ page }) => {
    await page.waitForFunction(() => navigator.serviceWorker.controller);
    for (const fault of [(_, response) => response.writeHead(503).end('Down for maintenance'), () => {}]) {
      site.answerWith(fault);
      await page.reload();
      await isOpen(page, 'Load balancing');
    }
  }, { serviceWorkers: 'allow' });
});

browserTest('the policy forbids inline scripts and requests to other origins', async ({ page, url, problems }) => {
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
