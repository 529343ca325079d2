// The readers, which load when they are first needed, a whole system from one folder, and the comparison of two environments.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, readdirSync } from 'node:fs';
import { appendFile, cp } from 'node:fs/promises';
import path from 'node:path';

import { SITE, filesOf } from '../../scripts/browser.mjs';
import { ROOT, eventually, isAccessibleInBothThemes, test } from './harness.mjs';
import { byRole, field, treeItem } from './panels.mjs';
import { button, choose, dumpDatabase, isOpen, ledger, setSpeed } from './sandbox.mjs';

const fixture = (name) => path.join(ROOT, 'tests/fixtures', name);
const MANIFEST = readFileSync(fixture('shop-manifest.yaml'), 'utf8');
const DESCRIPTOR = readFileSync(fixture('shop-domain/config/jms/shop-4711-jms.xml'), 'utf8');
// Something that only each reader says, and the stand-ins.
const READERS_WORDS = ['no ConfigMap in it holds', 'A WLST script that changes nothing', 'which means JDBC', 'Each Spring template sends', 'One answer shows no rates', 'stand-in-cluster'];

async function paste(page, text) {
  await button(page, 'Bring your domain').click();
  await field(page, 'Or paste XML, YAML or JSON').fill(text);
  await button(page, 'Import the text').click();
}

const imported = (page, name) => byRole(page, 'dialog', `Imported ${name}`).waitFor();

test.describe(() => {
  test.use({ serviceWorkers: 'allow' });

  test('a first visit does not fetch the readers, and once used they work offline, in later releases too', async ({ blankPage: page, host, url }) => {
    const [folder, asked] = [test.info().outputPath('site'), []];
    await cp(SITE, folder, { recursive: true });
    host.answerWith((request, response) => (asked.push(request.url), filesOf(folder)(request, response)));
    await page.goto(url);
    await isOpen(page, 'Load balancing');
    await page.waitForFunction(() => navigator.serviceWorker.controller);
    assert.deepEqual(asked.filter((address) => address.startsWith('/readers/')), []);
    await paste(page, MANIFEST);
    await imported(page, 'shop');

    const [first] = await page.evaluate(() => caches.keys());
    await appendFile(path.join(folder, 'static/css/base.css'), '/* The next release. */');
    execFileSync(path.join(ROOT, 'scripts/stamp-offline'), [folder]);
    await page.evaluate(async () => void (await (await navigator.serviceWorker.ready).update()));
    await eventually(async () => (await page.evaluate(() => caches.keys())).map((name) => name === first), [false]);
    host.close();
    await page.reload();
    await paste(page, MANIFEST.replace('Name: shop', 'Name: offline'));
    await imported(page, 'offline');
  });
});

test('readers that cannot be fetched are reported, and a second try works', async ({ page, host, problems }) => {
  host.answerWith((request, response) => (request.url.startsWith('/readers/') ? response.writeHead(503).end() : filesOf(SITE)(request, response)));
  await paste(page, 'name: Plain\ndomain: {servers: [{name: s}]}');
  await isOpen(page, 'Plain');
  await paste(page, MANIFEST);
  await page.getByRole('alert').getByText(/could not be fetched.*try again/).waitFor();
  problems.length = 0;
  host.answerWith(filesOf(SITE));
  await button(page, 'Import the text').click();
  await imported(page, 'shop');
});

test("the page's own module has none of the readers", () => {
  const module = (folder) => readFileSync(path.join(folder, readdirSync(folder).find((name) => name.endsWith('.wasm'))));
  const [own, readers] = [module(SITE), module(path.join(SITE, 'readers'))];
  for (const words of READERS_WORDS) {
    assert.deepEqual([own.includes(words), readers.includes(words)], [false, true], words);
  }
});

test('a folder with a WLST script, a bean descriptor and a Spring context runs with those applications', async ({ page }) => {
  await button(page, 'Bring your domain').click();
  await page.getByLabel('Configuration folder').setInputFiles(fixture('shop-system'));
  await byRole(page, 'region', 'Read').getByText('JMS Servers (2): jms1, jms2.').waitFor();
  await byRole(page, 'region', 'Assumed').getByText(/no producer for these.*: receipts\./).waitFor();
  await button(page, 'Watch it run').click();
  for (const client of ['Producer checkout', 'Consumer mailer', 'Message-Driven Bean BillingBean']) await treeItem(page, client).waitFor();
  await setSpeed(page, '10');
  await eventually(async () => (await ledger(page)).consumed > 10, true);
  assert(!JSON.stringify(await dumpDatabase(page)).includes('hunter2'));
});

test('two environments are compared, without what is to be ignored', async ({ page }) => {
  const give = (side, text) => page.getByLabel(`${side} files`).setInputFiles({ name: `${side}-jms.xml`, mimeType: 'text/xml', buffer: Buffer.from(text) });
  const rows = () => page.locator('.diff-result tbody tr').allInnerTexts().then((all) => all.map((row) => row.replace(/\s+/g, ' ')));
  await choose(page, 'Compare two environments…');
  await give('A', DESCRIPTOR);
  await give('B', DESCRIPTOR.replace('<redelivery-limit>3<', '<redelivery-limit>5<').replace('</weblogic-jms>', '<quota name="extra"/>$&'));
  await eventually(rows, ['template/A/careful/redeliveryLimit 3 5', 'quota/B/extra absent present']);
  await isAccessibleInBothThemes(page);
  await field(page, 'Ignore').fill('quota, redelivery-limit');
  await page.keyboard.press('Enter');
  await page.getByText('No differences, beside 2 ignored.').waitFor();
  await give('B', '<weblogic-jms>');
  await page.getByRole('alert').getByText(/B-jms.xml, line 1/).waitFor();
});
