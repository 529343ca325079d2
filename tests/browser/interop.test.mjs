// WebLogic configuration in and out: drop, pickers, paste, the summary, export, and a resource's REST JSON.

import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';

import { ROOT, accessibilityViolations, eventually, test } from './harness.mjs';
import { byRole, field, inspect, treeItem, unfold } from './panels.mjs';
import { button, choose, downloaded, dumpDatabase, isOpen, ledger, setSpeed } from './sandbox.mjs';

const SHOP = path.join(ROOT, 'tests/fixtures/shop-domain');
const DESCRIPTOR = readFileSync(path.join(SHOP, 'config/jms/shop-4711-jms.xml'), 'utf8');
const REAL = path.resolve(ROOT, '../shared/data/configs/domain-parcel-service');

const dialog = (page) => page.getByRole('dialog');

/** Drops files or folders as the operating system would. */
async function drop(page, ...files) {
  await isOpen(page, 'Load balancing');
  const session = await page.context().newCDPSession(page);
  for (const type of ['dragEnter', 'dragOver', 'drop']) {
    await session.send('Input.dispatchDragEvent', { type, x: 600, y: 300, data: { items: [], files, dragOperationsMask: 1 } });
  }
}

async function pick(page, label, files) {
  await button(page, 'Bring your domain').click();
  const chooser = page.waitForEvent('filechooser');
  await button(page, label).click();
  await (await chooser).setFiles(files);
}

async function paste(page, text) {
  await field(page, 'Or paste XML, YAML or JSON').fill(text);
  await button(page, 'Import the text').click();
}

async function flows(page, name) {
  await button(page, 'Watch it run').click();
  await isOpen(page, name);
  await setSpeed(page, '10');
  await eventually(async () => (await ledger(page)).consumed > 10, true);
}

test.describe(() => {
  test.use({ reducedMotion: 'reduce' });

  test('a dropped domain folder is summed up, runs, and leaves no credential behind', async ({ page }) => {
    await drop(page, SHOP);
    await byRole(page, 'region', 'Read').getByText('JMS Servers (2): jms1, jms2.').waitFor();
    await byRole(page, 'region', 'Assumed').getByText('Sample clients').waitFor();
    await byRole(page, 'region', 'Not modelled').getByText('paging-block-size').waitFor();
    assert.deepEqual(await accessibilityViolations(page), []);
    assert(!(await page.content()).includes('hunter2'));
    await flows(page, 'shop');
    const stores = JSON.stringify(await dumpDatabase(page));
    assert(stores.includes('warehouse.example') && stores.includes('Load balancing') && !stores.includes('hunter2'));
  });
});

test.describe(() => {
  test.skip(!existsSync(REAL), `${REAL} is absent`);

  test('a real domain is dropped in, and messages flow', async ({ page }) => {
    await drop(page, path.join(REAL, 'config.xml'), path.join(REAL, 'jms/ops-jms-module-jms.xml'));
    await flows(page, 'ops_domain');
  });
});

test.describe(() => {
  test.use({ reducedMotion: 'reduce', colorScheme: 'dark' });

  test('a malformed text is refused with its line, and the mended one gets stand-ins', async ({ page }) => {
    await button(page, 'Bring your domain').click();
    await paste(page, DESCRIPTOR.replace('</template>', '</templat>'));
    await dialog(page).getByRole('alert').getByText(/line 7, column 3: .*<\/template>/).waitFor();
    assert.deepEqual(await accessibilityViolations(page), []);
    await isOpen(page, 'Load balancing');
    assert.equal((await dumpDatabase(page)).workspaces.length, 1);
    await paste(page, DESCRIPTOR);
    await byRole(page, 'region', 'Assumed').getByText('stand-in-cluster').first().waitFor();
    await flows(page, 'pasted');
  });
});

test.describe(() => {
  test.use({ reducedMotion: 'reduce', permissions: ['clipboard-read', 'clipboard-write'] });

  test('a pasted bean is among the changes after a reload, and the export imports again', async ({ page }) => {
    await pick(page, 'Choose a folder…', SHOP);
    await button(page, 'Watch it run').click();
    await isOpen(page, 'shop');
    const panel = await inspect(page, 'Connection Factory factory');
    await unfold(page, 'REST JSON');
    const json = field(panel, 'Bean as JSON');
    assert.equal(JSON.parse(await json.inputValue()).loadBalancingParams.serverAffinityEnabled, false);
    await json.fill('{"producerLoadBalancingPolicy": "Per-Cluster"}');
    await button(panel, 'Apply').click();
    await panel.getByText(/Nothing is changed.*one of Per-Member, Per-JVM/).waitFor();
    await json.fill('{"loadBalancingEnabled": true, "producerLoadBalancingPolicy": "Per-JVM", "serverAffinityEnabled": false}');
    await button(panel, 'Apply').click();
    await panel.getByText('Changed Producer Load Balancing Policy.').waitFor();
    await eventually(async () => /producerLoadBalancingPolicy/.test(JSON.stringify(await dumpDatabase(page))), true);

    await page.reload();
    await isOpen(page, 'shop');
    await choose(page, 'Export for WebLogic…');
    await dialog(page).getByText(/Producer Load Balancing Policy: from the default \(Per-Member\) to Per-JVM/).waitFor();
    await byRole(page, 'tab', 'WDT model').click();
    await button(dialog(page), 'Copy').click();
    await button(dialog(page), 'Copied').waitFor();
    const model = await downloaded(page, () => button(dialog(page), 'Download').click());
    assert.match(model.text, /ProducerLoadBalancingPolicy: Per-JVM/);
    assert.equal(await page.evaluate(() => navigator.clipboard.readText()), model.text);

    await byRole(page, 'tab', 'XML descriptors').click();
    await byRole(page, 'switch', 'Whole domain').click();
    await button(page, 'jms/orders-jms.xml').click();
    await dialog(page).getByText('<foreign-server name="partner">').waitFor();
    assert.deepEqual(await accessibilityViolations(page), []);
    const [zip] = await Promise.all([page.waitForEvent('download'), button(page, 'Download all as a zip').click()]);
    await page.keyboard.press('Escape');
    await pick(page, 'Choose files…', { name: 'again.zip', mimeType: 'application/zip', buffer: readFileSync(await zip.path()) });
    await flows(page, 'config-fragment');
    await treeItem(page, 'Distributed Queue orders').waitFor();
  });
});
