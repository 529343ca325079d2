// The bottom bar: time, the ledger, the log and the script.

import assert from 'node:assert/strict';

import { eventually, test } from './harness.mjs';
import {
  button, choose, clock, downloaded, isOpen, ledger, ledgerShows, logLines, openScenario, playToEnd, setSpeed, smallScenario, stored,
} from './sandbox.mjs';

const shop = (attributes) => ({ producers: [{ name: 'shop', destination: 'jms/orders', ...attributes }] });
const frames = (page) => page.evaluate(async () => {
  for (let frame = 0; frame < 20; frame++) await new Promise(requestAnimationFrame);
});

test('space plays and pauses, except in a field, and a reload keeps that and the speed', async ({ page }) => {
  await button(page, 'Pause').waitFor();
  await page.keyboard.press('Space');
  await button(page, 'Play').waitFor();
  await button(page, 'Log').click();
  await page.getByLabel('Filter the log').press('Space');
  await setSpeed(page, '0.25');
  await eventually(async () => (await stored(page)).run.controls, { playing: false, speed: 0.25 });
  const paused = await clock(page);
  await page.reload();
  await button(page, 'Play').waitFor();
  await frames(page);
  assert.deepEqual([await clock(page), await page.getByLabel('Speed').inputValue()], [paused, '0.25']);
});

test('time stands still while the domain has errors', async ({ page }) => {
  await openScenario(page, { name: 'Wrong', domain: { jmsServers: [{ name: 'jms1', target: 'nowhere' }] } });
  await button(page, 'Play').click();
  await frames(page);
  assert.deepEqual([await clock(page), await button(page, 'Step').isDisabled()], ['0:00.000', true]);
});

test('a million sends in one instant can be paused on the way', async ({ page }) => {
  await openScenario(page, smallScenario('Flood', { clients: shop({ count: 1_000_000, everyMs: 0 }) }));
  await button(page, 'Play').click();
  await eventually(async () => (await ledger(page)).sent > 0, true);
  await button(page, 'Pause').click();
  await button(page, 'Step').click();
  await eventually(async () => (await ledger(page)).sent === (await stored(page)).records.length, true);
  assert((await ledger(page)).sent < 1_000_000);
});

test('restart asks while messages wait, and empties the store', async ({ page }) => {
  await openScenario(page, smallScenario('Again', { clients: shop({ count: 3, everyMs: 10, startMs: 10 }), untilMs: 100 }));
  await playToEnd(page);
  await button(page, 'Restart').click();
  await page.getByRole('dialog').getByText('deletes 3 messages').waitFor();
  await button(page, 'Cancel').click();
  await ledgerShows(page, { waiting: 3 });
  await button(page, 'Restart').click();
  await button(page.getByRole('dialog'), 'Restart').click();
  await ledgerShows(page, { sent: 0, waiting: 0 });
  assert.deepEqual([await clock(page), (await stored(page)).records], ['0:00.000', []]);
});

test('ha_01 the ledger and the log give the reasons for stranded and lost messages', async ({ page }) => {
  const producers = [...shop({ count: 3, everyMs: 10 }).producers, { name: 'hints', destination: 'jms/orders', count: 2, everyMs: 10, deliveryMode: 'Non-Persistent' }];
  await openScenario(page, smallScenario('Crash', { clients: { producers }, script: [{ atMs: 50, do: 'crash', server: 'ms1' }], untilMs: 100 }));
  await playToEnd(page);
  await ledgerShows(page, { sent: 5, waiting: 0, stranded: 3, lost: 2 });
  await button(page, '2 lost').click();
  await page.getByRole('row', { name: 'non-persistent when its server stopped HA-1 2' }).waitFor();
  await button(page, '3 stranded').click();
  await page.getByRole('row', { name: 'orders HA-1 3' }).waitFor();
  await page.keyboard.press('Escape');
  await page.getByRole('note', { name: 'stranded' }).waitFor({ state: 'detached' });
  await eventually(async () => (await logLines(page, 'WAS LOST')).length, 2);
});

test('steps are added to the script, run, and deleted', async ({ page }) => {
  await openScenario(page, smallScenario('Scripted', { clients: shop({ count: 3, everyMs: 10 }), untilMs: 300 }));
  await button(page, 'Script').click();
  const form = page.getByRole('dialog', { name: 'Add a script step' });
  const field = (label) => form.getByLabel(label, { exact: true });
  await button(page, 'Add a step').click();
  await field('At').fill('200');
  await button(form, 'Add').click();
  await form.getByText('Server must be set.').waitFor();
  await field('Server').selectOption('ms1');
  await button(form, 'Add').click();

  await button(page, 'Add a step').click();
  await field('Do').selectOption('set');
  await field('Kind').selectOption('queue');
  await field('Name').selectOption('orders');
  await field('Set an attribute').selectOption('redeliveryLimit');
  await field('Redelivery Limit').fill('4');
  await button(form, 'Add').click();

  await playToEnd(page);
  await ledgerShows(page, { stranded: 3 });
  await eventually(() => page.locator('.script .badge').allTextContents(), ['Done', 'To come']);
  await button(page, 'Delete the step Crash at 0:00.200').click();
  const { text } = await downloaded(page, () => choose(page, 'Save as YAML'));
  assert.match(text, /atMs: 10000[^]*do: set[^]*redeliveryLimit: 4/);
  assert.doesNotMatch(text, /crash/);
});

test('the chaos switch brings faults', async ({ page }) => {
  await isOpen(page, 'Load balancing');
  await page.getByRole('switch', { name: 'Chaos' }).click();
  await setSpeed(page, '100');
  await eventually(async () => (await ledger(page))['delivered twice'] > 0, true);
  await page.getByRole('switch', { name: 'Chaos' }).click();
  await ledgerShows(page, { stranded: 0 });
  await page.getByRole('switch', { name: 'Chaos', checked: false }).waitFor();
});
