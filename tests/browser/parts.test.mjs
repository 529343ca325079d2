// The WebAssembly in two parts: a first visit runs on the first, and nothing else goes wrong for want of the second.

import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';

import { SITE } from '../../scripts/browser.mjs';
import { browserTest } from './harness.mjs';
import { button, eventually, isOpen, ledger } from './sandbox.mjs';

const REST = /_rest\.wasm$/;
const options = { open: false, skip: !readdirSync(SITE).some((name) => REST.test(name)) && 'the site was built in one piece' };

/** Holds the background requests for the second part in `waiting`, and lists the blocking ones. */
async function holdBack(page) {
  const [waiting, blocking] = [[], []];
  await page.route(REST, (route) => (route.request().resourceType() === 'xhr' ? blocking.push(route) && route.continue() : waiting.push(route)));
  return { waiting, blocking };
}

browserTest('a first visit runs the demo on at most 900 kB gzipped', async ({ page, url }) => {
  const files = new Set();
  page.on('response', (response) => files.add(response.url().slice(url.length) || 'index.html'));
  const { blocking } = await holdBack(page);
  await page.goto(url);
  await eventually(async () => (await ledger(page)).consumed > 5, true);
  assert.equal(blocking.length, 0);
  const bytes = [...files].reduce((sum, file) => sum + gzipSync(readFileSync(path.join(SITE, file)), { level: 9 }).length, 0);
  assert(bytes <= 900_000, `${bytes} bytes`);
}, options);

browserTest('an early click is explained, and done once the second part is there with its text encodings', async ({ page, url }) => {
  const { waiting, blocking } = await holdBack(page);
  await page.goto(url);
  await isOpen(page, 'Load balancing');
  const queue = Buffer.from([0x92, 0x8d, 0x95, 0xb6]);
  const [head, tail] = ['<?xml version="1.0" encoding="Shift_JIS"?><weblogic-jms><queue name="', '"/></weblogic-jms>'].map((text) => Buffer.from(text));
  await page.locator('[data-member]').first().hover();
  await page.keyboard.press('Tab');
  await button(page, 'Import').click();
  await page.getByText('still loading').waitFor();
  await waiting[0].continue();
  const chooser = page.waitForEvent('filechooser');
  await button(page, 'Choose files…').click();
  await (await chooser).setFiles({ name: 'shop-jms.xml', mimeType: 'text/xml', buffer: Buffer.concat([head, queue, tail]) });
  await button(page, 'Watch it run').click();
  await page.locator('[data-member="注文"]').waitFor();
  assert.equal(blocking.length, 0);
}, options);

browserTest('while the second part cannot be had, the demo plays on and the page keeps trying', async ({ page, url, problems }) => {
  await page.route(REST, (route) => route.fulfill({ status: 503 }));
  await page.goto(url);
  await button(page, 'Import').click();
  await page.getByText('keeps trying').waitFor();
  const { sent } = await ledger(page);
  await eventually(async () => (await ledger(page)).sent > sent, true);
  await page.unroute(REST);
  await page.getByRole('dialog').waitFor();
  assert.deepEqual(problems.splice(0).filter((problem) => !problem.includes('503')), []);
}, options);

browserTest('a function that is called too early is fetched at once', async ({ page, url }) => {
  const { blocking } = await holdBack(page);
  await page.goto(url);
  await isOpen(page, 'Load balancing');
  assert(await page.evaluate(() => window.jmsSandbox.run('name: empty').ledger));
  assert.equal(blocking.length, 1);
}, options);

browserTest('a first visit to a lesson waits for both parts', async ({ page, url }) => {
  const { waiting, blocking } = await holdBack(page);
  await page.goto(`${url}?lesson=affinity`, { waitUntil: 'commit' });
  await page.waitForTimeout(1500);
  assert.equal(await page.locator('.stage').count(), 0);
  await waiting[0].continue();
  await page.getByRole('region', { name: 'Lesson' }).getByRole('heading', { name: 'Affinity and load balancing' }).waitFor();
  assert.equal(blocking.length, 0);
}, options);

browserTest('a later visit, and one by a link, starts with both parts', async ({ page, url }) => {
  const kinds = [];
  page.on('request', (request) => REST.test(request.url()) && kinds.push(request.resourceType()));
  await page.goto(`${url}#api`);
  await page.waitForFunction(() => window.jmsSandbox?.run('name: empty'));
  await page.goto(url);
  await isOpen(page, 'Load balancing');
  await page.reload();
  await button(page, 'Import').click();
  await page.getByRole('dialog').waitFor();
  assert.deepEqual(new Set(kinds), new Set(['fetch']));
}, options);
