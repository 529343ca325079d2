// Faults of stores, leases and shutdowns: brought about in the inspector, shown on the stage, and explained.

import assert from 'node:assert/strict';

import { eventually, isAccessibleInBothThemes, test } from './harness.mjs';
import { illegible } from './legibility.mjs';
import { choose, inspect, inspector, press } from './panels.mjs';
import { button, openScenario, playToEnd, setSpeed } from './sandbox.mjs';
import { failing, troubles } from './stage-scenes.mjs';

const server = (page, name) => page.locator(`[data-server="${name}"]`);
const shows = (locator, text) => locator.locator('text', { hasText: text }).first().waitFor();
const isIn = (page, name, state) => eventually(() => server(page, name).getAttribute('data-state'), state);

test('LEASE-3: a crashed server counts its lease down, through a reload, and then its JMS server moves', async ({ page }) => {
  await openScenario(page, { ...failing, untilMs: 20_000, script: [{ atMs: 0, do: 'crash', server: 'ms1' }] });
  await setSpeed(page, '10');
  await playToEnd(page);
  await page.reload();
  await shows(server(page, 'ms1'), 'lease ends in 40 s');
  await (await inspect(page, 'Server ms1')).getByText('Its lease ends in 40 s').waitFor();
  await setSpeed(page, '100');
  await button(page, 'Play').click();
  await page.locator('[data-jms-server="jms@ms1"][data-host="ms2"]').waitFor();
});

test('LEASE-9: a partition draws a line until it is healed', async ({ page }) => {
  await openScenario(page, failing);
  await choose(await inspect(page, 'Server ms3'), 'More faults', /^Partition/);
  await page.locator('path.partition').waitFor({ state: 'attached' });
  await shows(server(page, 'ms3'), 'cut off');
  await press(inspector(page), 'Heal');
  await page.locator('path.partition').waitFor({ state: 'detached' });
});

test('STOP-7: a server without messages is drained at once', async ({ page }) => {
  await openScenario(page, failing);
  await choose(await inspect(page, 'Server ms2'), 'More faults', /^Drain/);
  await button(page, 'Play').click();
  await isIn(page, 'ms2', 'shut down');
});

test('disks, heaps, a drain and a suspended bean are legible side by side', async ({ page }) => {
  await openScenario(page, troubles);
  await setSpeed(page, '10');
  await playToEnd(page);
  await shows(server(page, 'ms1'), 'disk full');
  await isIn(page, 'ms1', 'failed');
  await shows(server(page, 'ms2'), 'left to drain');
  await shows(server(page, 'ms3'), /heap \d+%/);
  await shows(page.locator('[data-client="billing"]'), /suspended/i);
  assert.deepEqual(await page.evaluate(illegible, 9), []);
  await isAccessibleInBothThemes(page);
});
