// The export dialog and `jmsSandbox.export`.

import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';

import { ROOT, accessibilityViolations, runNative, test } from './harness.mjs';
import { byRole, field, inspect, unfold } from './panels.mjs';
import { button, choose, downloaded, dumpDatabase, isOpen } from './sandbox.mjs';

const SHOP = path.join(ROOT, 'tests/fixtures/shop-domain');
const FILES = ['config.xml', 'jms/shop-4711-jms.xml'].map((name) => path.join(SHOP, 'config', name));
const DESCRIPTOR = readFileSync(FILES[1], 'utf8');
const PARCEL = path.resolve(ROOT, '../shared/data/configs/domain-parcel-service');

const dialog = (page) => page.getByRole('dialog');

async function drop(page, ...files) {
  const session = await page.context().newCDPSession(page);
  for (const type of ['dragEnter', 'dragOver', 'drop']) {
    await session.send('Input.dispatchDragEvent', { type, x: 600, y: 300, data: { items: [], files, dragOperationsMask: 1 } });
  }
}

async function imported(page, folder, name) {
  await isOpen(page, 'Load balancing');
  await drop(page, folder);
  await button(page, 'Watch it run').click();
  await isOpen(page, name);
}

test('the page edits the files that are given again, and neither shows nor stores them', async ({ page }) => {
  await imported(page, SHOP, 'shop');
  const panel = await inspect(page, 'Connection Factory factory');
  await unfold(page, 'REST JSON');
  await field(panel, 'Bean as JSON').fill('{"serverAffinityEnabled": true}');
  await button(panel, 'Apply').click();
  await choose(page, 'Export for WebLogic…');
  await byRole(page, 'tab', 'XML descriptors').click();
  assert(await button(dialog(page), 'Download').isDisabled());
  await drop(page, FILES[0]);
  await dialog(page).getByRole('alert').getByText(/belongs in the descriptor of JMS module Orders/).waitFor();
  await drop(page, SHOP);
  await dialog(page).getByText('Ready to download: jms/shop-4711-jms.xml').waitFor();
  assert.deepEqual(await accessibilityViolations(page), []);
  const file = await downloaded(page, () => button(dialog(page), 'Download').click());
  assert.deepEqual([file.name, file.text], ['shop-4711-jms.xml', DESCRIPTOR.replace('affinity-enabled>false', 'affinity-enabled>true')]);
  const stores = await dumpDatabase(page);
  assert.equal(stores.workspaces.length, 2);
  assert(!(await page.content() + JSON.stringify(stores)).includes('hunter2'));

  await byRole(page, 'tab', 'WLST script').click();
  await button(page, 'undo-jms.py').click();
  await dialog(page).getByText('setServerAffinityEnabled(false)').waitFor();
});

test.describe(() => {
  test.skip(!existsSync(PARCEL), `${PARCEL} is absent`);

  test('after Fix all on a real domain, the export holds just the changes that were shown', async ({ page }) => {
    await imported(page, PARCEL, 'ops_domain');
    await page.getByRole('button', { name: /^Advice \d+$/ }).click();
    await button(page, 'Fix all…').click();
    const shown = await byRole(page, 'list', 'Changes').getByRole('listitem').evaluateAll((all) => all.map((one) => one.firstChild.textContent));
    const fixed = new Set(shown.filter((line) => !line.includes('only simulated')).map((line) => line.replace(/^\w+ /, '')));
    await button(page, 'Apply').click();
    await page.getByText('Nothing to raise about this domain.').waitFor();
    await page.keyboard.press('Escape');
    await choose(page, 'Export for WebLogic…');
    const steps = (text) => [...text.matchAll(/^(?: +# )?\d+\. (?:Add|Change|Remove) (.*?)(?:; needs a restart)?$/gm)].map(([, name]) => name);
    const listed = steps(await dialog(page).locator('pre').textContent());
    assert(fixed.size > 5);
    assert.deepEqual(new Set(listed), fixed);
    await byRole(page, 'tab', 'WLST script').click();
    await button(page, 'undo-jms.py').waitFor();
    assert.deepEqual(steps(await dialog(page).locator('pre').textContent()), listed);
  });
});

test('the API exports what the command line does, and edits the files that it is given', async ({ page }) => {
  const scenario = runNative(['import', SHOP]).stdout.replace('"redeliveryLimit": 3', '"redeliveryLimit": 5');
  const since = FILES.map((file) => ({ path: path.basename(file), content: readFileSync(file, 'utf8') }));
  await page.waitForFunction(() => window.jmsSandbox);
  const call = (options) => page.evaluate(([scenario, options]) => {
    try {
      if (options.since) options.since[0].content = new TextEncoder().encode(options.since[0].content);
      return window.jmsSandbox.export(scenario, options).files.map(({ path, text, bytes }) => [path, text, bytes.length]);
    } catch (error) {
      return error.message;
    }
  }, [scenario, options]);
  for (const to of ['changes', 'wdt', 'wlst', 'undo']) {
    assert.equal((await call({ to, since }))[0][1], runNative(['export', '-', '--to', to, '--since', SHOP], { input: scenario }).stdout);
  }
  assert.deepEqual(await call({ to: 'xml', since }), [['jms/shop-4711-jms.xml', DESCRIPTOR.replace('limit>3<', 'limit>5<'), DESCRIPTOR.length]]);
  assert.match((await call({ to: 'wdt', since, whole: true }))[0][1], /to-warehouse/);
  assert.match(await call({ to: 'undo' }), /does not record an import/);
  assert.match(await call({ to: 'pdf' }), /export takes/);
});
