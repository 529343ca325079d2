// Named workspaces, examples, and scenario files in and out.

import assert from 'node:assert/strict';

import { accessibilityViolations, eventually, runNative, test } from './harness.mjs';
import { fillIn, inspector } from './panels.mjs';
import {
  button, choose, downloaded, dumpDatabase, isOpen, ledger, ledgerShows, openScenario, pickFile, playToEnd, rename, smallScenario, stored,
} from './sandbox.mjs';

const THREE = smallScenario('Three', {
  clients: { producers: [{ name: 'shop', destination: 'jms/orders', count: 3, everyMs: 10 }] },
  untilMs: 100,
  expect: { destinations: { orders: { current: 3 } } },
});

const storedNames = async (page) => (await dumpDatabase(page)).workspaces.map(([, entry]) => JSON.parse(entry).name).sort();

test('a first visit opens the load-balancing demo, running', async ({ page }) => {
  await isOpen(page, 'Load balancing');
  await page.getByText('JMS lets programs hand each other work as messages').first().waitFor();
  await eventually(async () => (await ledger(page)).consumed > 0, true);
});

test('workspaces are created, renamed, duplicated, switched and deleted', async ({ page }) => {
  await openScenario(page, THREE);
  await playToEnd(page);
  await rename(page, '  <b>Mine</b> ');
  await isOpen(page, '<b>Mine</b>');
  await choose(page, 'Duplicate');
  await isOpen(page, '<b>Mine</b> copy');
  await choose(page, 'New empty workspace');
  await isOpen(page, 'Untitled');
  await ledgerShows(page, { waiting: 0 });
  await eventually(() => storedNames(page), ['<b>Mine</b>', '<b>Mine</b> copy', 'Load balancing', 'Untitled']);

  await choose(page, '<b>Mine</b> copy');
  await ledgerShows(page, { waiting: 3 });
  await choose(page, 'Delete…');
  await button(page, 'Cancel').click();
  await page.reload();
  await isOpen(page, '<b>Mine</b> copy');
  const { id } = await stored(page);
  await choose(page, 'Delete…');
  await button(page, 'Delete workspace').click();
  await isOpen(page, 'Untitled');
  assert(!JSON.stringify(await dumpDatabase(page)).includes(id), 'nothing of it is left');

  await choose(page, '<b>Mine</b>');
  await ledgerShows(page, { waiting: 3 });
});

test('deleting the last workspace leaves an empty one', async ({ page }) => {
  await choose(page, 'Delete…');
  await button(page, 'Delete workspace').click();
  await isOpen(page, 'Untitled');
  await eventually(() => storedNames(page), ['Untitled']);
});

test('a workspace needs a name', async ({ page }) => {
  await rename(page, '  ');
  await page.getByText('A workspace needs a name.').waitFor();
  await button(page, 'Cancel').click();
  await isOpen(page, 'Load balancing');
});

test('no two workspaces have one name, however the name changes', async ({ page }) => {
  await openScenario(page, THREE);
  await rename(page, ' load  BALANCING');
  await page.getByRole('dialog').getByText('Another workspace is called “Load balancing”.').waitFor();
  await button(page, 'Cancel').click();
  await fillIn(inspector(page), { 'Scenario Name': 'Load balancing' });
  await isOpen(page, 'Load balancing 2');

  await openScenario(page, THREE);
  await choose(page, 'Load balancing 2');
  await isOpen(page, 'Load balancing 2');
  await button(page, 'Undo').click();
  await eventually(() => storedNames(page), ['Load balancing', 'Three', 'Three 2']);
});

test('an example opens running, and resumes after a reload', async ({ page }) => {
  await button(page, 'Examples').click();
  await button(page.getByRole('dialog'), 'Selectors').click();
  await isOpen(page, 'Selectors');
  await eventually(async () => (await ledger(page)).sent > 0, true);
  await page.reload();
  await isOpen(page, 'Selectors');
  await button(page, 'Pause').waitFor();
});

test('a saved file runs on the command line, and opens again as the same scenario', async ({ page }) => {
  await openScenario(page, THREE);
  const saved = await downloaded(page, () => choose(page, 'Save as YAML'));
  assert.equal(saved.name, 'three.yaml');
  const { status, stdout } = runNative(['run', '-', '--json'], { input: saved.text });
  assert.deepEqual([status, JSON.parse(stdout).destinations.orders.current], [0, 3]);

  await pickFile(page, 'three.yaml', `\uFEFF${saved.text.replaceAll('\n', '\r\n')}`);
  await isOpen(page, 'Three 2');
  const again = await downloaded(page, () => choose(page, 'Save as YAML'));
  assert.equal(again.text, saved.text.replace('Three', 'Three 2'));
});

test('a dropped file opens, named after the file if it has no name', async ({ page }) => {
  await isOpen(page, 'Load balancing');
  const dataTransfer = await page.evaluateHandle(() => {
    const dragged = new DataTransfer();
    dragged.items.add(new File(['domain:\n  servers: [{ name: dropped1 }]\n'], 'my domain.yaml'));
    return dragged;
  });
  await page.dispatchEvent('main', 'dragover', { dataTransfer });
  await page.getByText('Drop a scenario, WebLogic configuration').waitFor();
  await page.dispatchEvent('main', 'drop', { dataTransfer });
  await isOpen(page, 'my domain');
  await page.getByRole('navigation').getByText('dropped1').waitFor();
});

test('a wrong file gets line, column and cause, and changes nothing', async ({ page }) => {
  await pickFile(page, 'typo.yaml', 'domain:\n  servers:\n    - { name: ms1, clustr: c1 }\n');
  const dialog = page.getByRole('dialog', { name: 'typo.yaml cannot be opened' });
  await dialog.getByText(/Line 3, column 20: .*clustr.*cluster/).waitFor();
  await button(dialog, 'OK').click();
  await isOpen(page, 'Load balancing');
  assert.deepEqual(await storedNames(page), ['Load balancing']);
});

test('the examples and the drawer are accessible', async ({ page }) => {
  await button(page, 'Examples').click();
  assert.deepEqual(await accessibilityViolations(page), []);
  await button(page, 'Stranded messages').click();
  await isOpen(page, 'Stranded messages');
  for (const panel of ['Log', 'Script']) {
    await button(page, panel).click();
    assert.deepEqual(await accessibilityViolations(page), []);
  }
});
