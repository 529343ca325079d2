import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';

import { ROOT, accessibilityViolations, eventually, test } from './harness.mjs';
import { byRole, inspect, openScenario, press, unfold } from './panels.mjs';
import { isOpen, ledger, ledgerShows, setSpeed } from './sandbox.mjs';

const domain = {
  clusters: [{ name: 'c1' }],
  servers: [{ name: 'ms1', cluster: 'c1' }, { name: 'ms2', cluster: 'c1' }],
  jmsServers: [{ name: 'jms1', target: 'ms1' }, { name: 'jms2', target: 'ms2' }],
  modules: [{ name: 'm', targets: ['c1'], distributedQueues: [{ name: 'work', jndiName: 'jms/work' }] }],
};
const openAdvice = (page) => page.getByRole('button', { name: /^Advice \d+$/ }).click();

test('ha_01 Show me strands messages on a copy, and a fix is shown first, and removes the advice until it is undone', async ({ page }) => {
  await openScenario(page, { domain });
  await openAdvice(page);
  const stores = byRole(page, 'region', 'A store cannot migrate');
  await stores.getByRole('heading', { name: /^2 JMS servers cannot migrate/ }).waitFor();
  assert.deepEqual(await accessibilityViolations(page), []);
  await press(byRole(stores, 'listitem', 'JMS Server jms1'), 'Fix…');
  await byRole(page, 'list', 'Changes').getByText('Add migratable target').waitFor();
  assert.deepEqual(await accessibilityViolations(page), []);
  await press(page, 'Cancel');
  await press(byRole(stores, 'listitem', 'JMS Server jms1'), 'Fix…');
  await press(page, 'Apply');
  await stores.getByRole('heading', { name: /^1 JMS server cannot migrate/ }).waitFor();
  await page.keyboard.press('Escape');
  await press(page, 'Undo');

  await openAdvice(page);
  await press(byRole(stores, 'listitem', 'JMS Server jms1'), 'Show me');
  await page.getByText('Ten persistent messages wait when their server crashes').first().waitFor();
  await setSpeed(page, 'Max');
  await ledgerShows(page, { sent: 10, stranded: 10 });
});

test('red_03 a resource shows its own advice, and its fix adds an error destination', async ({ page }) => {
  await openScenario(page, { domain });
  const panel = await inspect(page, 'Distributed Queue work', 'Configuration');
  await unfold(page, 'Advice (1)');
  await press(panel, 'Fix…');
  await press(page, 'Apply');
  await byRole(page, 'treeitem', 'Distributed Queue work-errors').waitFor();
  assert.equal(await panel.getByText('No redelivery limit').count(), 0);
});

test('advice that is accepted is not raised until it is asked for again', async ({ page }) => {
  await openScenario(page, { domain });
  await openAdvice(page);
  const stores = byRole(page, 'region', 'A store cannot migrate');
  await press(stores, 'Accept the risk');
  await stores.waitFor({ state: 'detached' });
  await press(byRole(page, 'region', 'Accepted'), 'Raise it again');
  await stores.waitFor();
});

async function importFiles(page, name, files) {
  await press(page, 'Bring your domain');
  await page.getByLabel('Configuration files').setInputFiles(files);
  await page.getByRole('button', { name: /^(Watch it run|Show the domain)$/ }).click();
  await isOpen(page, name);
}

test('what import could not read is in the advice, after a reload too', async ({ page }) => {
  const config = readFileSync(path.join(ROOT, 'tests/fixtures/shop-domain/config/config.xml'), 'utf8');
  const wrong = config.replace('<target>east2</target>', '<target>east2</target><bytes-maximum>lots</bytes-maximum>');
  await importFiles(page, 'shop', [
    { name: 'config.xml', mimeType: 'text/xml', buffer: Buffer.from(wrong) },
    { name: 'queue.py', mimeType: 'text/plain', buffer: Buffer.from('connect("clerk", "hunter2")\nmakeQueue()') },
  ]);
  await eventually(async () => (await ledger(page)).sent > 0, true);
  await page.reload();
  await openAdvice(page);
  await byRole(page, 'region', "A module's descriptor is missing").getByText(/shop-4711-jms.xml.*config.xml, line 58/).waitFor();
  const unread = byRole(page, 'region', 'Import could not read everything');
  await unread.getByText('bytesMaximum must be a whole number').waitFor();
  await unread.getByText('it depends on the name makeQueue').waitFor();
  assert(!(await page.content()).includes('hunter2'));
  assert.deepEqual(await accessibilityViolations(page), []);
});

const PARCELS = path.resolve(ROOT, '../shared/data/configs/domain-parcel-service');

test.describe(() => {
  test.skip(!existsSync(PARCELS), `${PARCELS} is absent`);

  test('a real domain opens on a summary, its advice begins with what loses messages, and Fix all loses nothing', async ({ page }) => {
    await importFiles(page, 'ops_domain', ['config.xml', 'jms/ops-jms-module-jms.xml'].map((file) => path.join(PARCELS, file)));
    assert.equal(await page.getByText('Why is the load uneven?').count(), 0);
    await openAdvice(page);
    assert.match(await page.locator('.advice-group h3 .badge').first().textContent(), /^Loses/);
    await press(page, 'Fix all…');
    await byRole(page, 'dialog', 'Fix all').getByText('only the messages that arrive later').waitFor();
    await press(page, 'Apply');
    await page.getByText('Nothing to raise about this domain.').waitFor();
    await page.keyboard.press('Escape');
    const { consumed } = await ledger(page);
    await setSpeed(page, '10');
    await eventually(async () => (await ledger(page)).consumed > consumed + 30, true);
    const { lost, stranded, failed } = await ledger(page);
    assert.deepEqual([lost, stranded, failed], [0, 0, 0]);
  });
});
