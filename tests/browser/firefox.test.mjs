// The main flows in Firefox. Playwright drives only its own build of it, so this speaks WebDriver BiDi through Puppeteer.

import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import path from 'node:path';

import puppeteer from 'puppeteer-core';
import which from 'which';

import { ROOT, eventually, runNative, test } from './harness.mjs';

const executablePath = process.env.FIREFOX ?? which.sync('firefox-esr', { nothrow: true });
test.skip(!executablePath, 'firefox-esr is not on PATH, and FIREFOX names no other');

let browser;
test.afterEach(() => browser?.close());

test('in Firefox the demo runs, messages survive a reload, and a report equals the native one', async ({ url }) => {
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
  assert.deepEqual(errors, []);
});
