// The main flows in Firefox. Playwright drives only its own build of it, so this speaks WebDriver BiDi through Puppeteer.

import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import path from 'node:path';

import puppeteer from 'puppeteer-core';
import which from 'which';

import { ROOT, eventually, runNative, test } from './harness.mjs';
import { SIZES, illegible } from './legibility.mjs';

const executablePath = process.env.FIREFOX ?? which.sync('firefox-esr', { nothrow: true });
test.skip(!executablePath, 'firefox-esr is not on PATH, and FIREFOX names no other');

let browser;
test.afterEach(() => browser?.close());

test('in Firefox the demo is legible and its knobs turn, messages survive a reload, a report equals the native one, and a course runs', async ({ url }) => {
  browser = await puppeteer.launch({ browser: 'firefox', executablePath, defaultViewport: { width: 1366, height: 768 } });
  const page = await browser.newPage();
  const errors = [];
  page.on('pageerror', (error) => errors.push(error.message));
  const click = (role, name) => page.locator(`::-p-xpath(//*[self::${role} or @role="${role}"][@aria-label="${name}" or normalize-space()="${name}"])`).click();
  const figure = (label) => page.evaluate((label) => {
    const texts = [...document.querySelectorAll('[aria-label=Ledger] button')].map((button) => button.textContent);
    return parseInt(texts.find((text) => text.endsWith(label)));
  }, label);
  const shows = (text) => page.waitForFunction((text) => document.body.innerText.includes(text), { timeout: 60_000 }, text);

  await page.goto(url);
  await eventually(async () => (await figure('consumed')) > 2, true);
  await click('label', 'Server affinity');
  await shows('ms1 gets every order');
  for (const viewport of [SIZES.phone, SIZES.laptop]) {
    await page.setViewport(viewport);
    await eventually(() => page.evaluate(illegible, 11), []);
  }
  await click('button', 'Build');
  await click('treeitem', 'Server ms2');
  await click('button', 'Crash');
  await shows('crashed');

  const file = path.join(ROOT, 'tests/browser/fixtures/waiting.yaml');
  await (await page.waitForSelector('input[aria-label="Scenario file"]')).uploadFile(file);
  await shows('Waiting messages');
  await click('button', 'Play');
  await shows("Paused at the scenario's end time");
  assert.equal(await figure('waiting'), 5);
  await page.reload();
  await shows('3 persistent messages came back from the store. 2 unstored messages were lost');

  const example = path.join(ROOT, 'static/examples/stranded-messages.yaml');
  const report = await page.evaluate((text) => window.jmsSandbox.run(text), await readFile(example, 'utf8'));
  assert.deepEqual(report, JSON.parse(runNative(['run', example, '--json']).stdout));

  const fixture = async (name) => (await readFile(path.join(ROOT, 'tests/fixtures', name), 'utf8')).trim();
  await page.evaluate((hash) => void (location.hash = hash), await fixture('course-link-v1.txt'));
  await click('button', 'Who finished…');
  await page.locator('.receipts').fill(await fixture('receipt-v1.txt'));
  await shows('Zoë Ng');
  await page.keyboard.press('Escape');
  await click('strong', 'A fussy consumer');
  await shows('How many of the three orders');
  assert.deepEqual(errors, []);
});
