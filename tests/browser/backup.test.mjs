// Backing up all workspaces as one file, and restoring them.

import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { truncate, writeFile } from 'node:fs/promises';

import { test } from './harness.mjs';
import {
  button, choose, clock, downloaded, dumpDatabase, isOpen, ledgerShows, notice, openScenario, pickFile, playToEnd, reopenWith,
  smallScenario, stored,
} from './sandbox.mjs';

// It holds the workspace “Format 1”, with 5 persistent messages and a durable subscription.
const BACKUP = readFileSync(new URL('fixtures/backup-1.json', import.meta.url), 'utf8');

const shop = (name, producer) => smallScenario(name, {
  clients: { producers: [{ name: 'shop', destination: 'jms/orders', count: 3, everyMs: 10, body: 'Bestellung {n}: "Käse" 🧀\r\n', ...producer }] },
  untilMs: 100,
});

const backUp = (page) => downloaded(page, () => choose(page, 'Back up all workspaces'));

/** `file` is a path or a buffer. */
async function restore(page, file) {
  const chooser = page.waitForEvent('filechooser');
  await choose(page, 'Restore a backup…');
  await (await chooser).setFiles(Buffer.isBuffer(file) ? { name: 'backup.json', mimeType: 'application/json', buffer: file } : file);
}

async function dismiss(page, text) {
  await button(page.locator('.notice', { hasText: text }), 'Dismiss').click();
}

async function fill(page, scenario) {
  await openScenario(page, scenario);
  await playToEnd(page);
  return stored(page);
}

const withoutId = (records) => records.map(([key, value]) => [key.slice(1), value]);

test('a backup brings every workspace, with its messages, into an empty browser', async ({ page, context, url }) => {
  const before = await fill(page, shop('Shop'));
  const { name, text } = await backUp(page);
  assert.match(name, /^jms-sandbox-backup-\d{4}-\d\d-\d\d\.json$/);
  await notice(page, 'Backed up 2 workspaces.').waitFor();

  await page.goto(`${url}static/icon.svg`);
  await (await context.newCDPSession(page)).send('Storage.clearDataForOrigin', { origin: new URL(url).origin, storageTypes: 'all' });
  await page.goto(url);
  await restore(page, Buffer.from(text));
  await notice(page, 'Added 2 workspaces to the workspace menu: “Load balancing (restored)”, “Shop”.').waitFor();
  await choose(page, 'Shop');
  await notice(page, '3 persistent messages came back').waitFor();
  const after = await stored(page);
  assert.deepEqual([withoutId(after.records), after.entry.scenario, await clock(page)], [withoutId(before.records), before.entry.scenario, '0:00.100']);
});

test('restoring never touches a workspace that is there, even the one that was backed up', async ({ page }) => {
  await fill(page, shop('Shop', { count: 1000 }));
  const { text } = await backUp(page);
  await button(page, 'Step').click();
  await ledgerShows(page, { waiting: 12 });
  const before = await stored(page);
  for (const name of ['Shop (restored)', 'Shop (restored) 2']) {
    await restore(page, Buffer.from(text));
    await notice(page, `“${name}”`).waitFor();
  }
  assert.deepEqual(await stored(page), before);
  await choose(page, 'Shop (restored) 2');
  await isOpen(page, 'Shop (restored) 2');
  await ledgerShows(page, { waiting: 11 });
});

test('a backup in format 1 restores, also after an editor has saved it again, and however it is handed in', async ({ page }) => {
  const indented = JSON.stringify(JSON.parse(BACKUP), null, 4).replaceAll('\n', '\r\n');
  await restore(page, Buffer.from(`\uFEFF${indented}`));
  await notice(page, '“Format 1”').waitFor();
  await restore(page, Buffer.from(`\uFEFF${BACKUP}`, 'utf16le'));
  await notice(page, '“Format 1 (restored)”').waitFor();
  await pickFile(page, 'not-a-scenario.json', BACKUP);
  await notice(page, '“Format 1 (restored) 2”').waitFor();
  await page.evaluate((text) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], 'dropped.json'));
    document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
  }, BACKUP);
  await notice(page, '“Format 1 (restored) 3”').waitFor();

  await choose(page, 'Format 1');
  await notice(page, '5 persistent messages and 1 durable subscription came back').waitFor();
  await button(page, 'Play').click();
  await ledgerShows(page, { sent: 0, consumed: 5, waiting: 0 });
});

test('a damaged, foreign, newer or oversized file is named for what it is, and changes nothing', async ({ page }) => {
  await fill(page, shop('Shop'));
  const before = await dumpDatabase(page);
  const changed = (fields) => JSON.stringify({ ...JSON.parse(BACKUP), ...fields });
  const { stores } = JSON.parse(BACKUP);
  for (const [text, cause] of [
    [BACKUP.slice(0, 2000), 'It is damaged: it is cut short, or is no longer JSON.'],
    [BACKUP.replace('Order 2', 'Order 7'), 'It is damaged: its contents have changed since it was saved.'],
    [changed({ stores: { ...stores, records: stores.records.slice(1) } }), 'It is damaged: its contents have changed since it was saved.'],
    [changed({ stores: { ...stores, runs: undefined } }), 'It is damaged: it has no runs.'],
    [changed({ checksum: undefined, stores: { ...stores, records: [[[null], '']] } }), 'It is damaged: row 1 of records is not a key and a value.'],
    [changed({ version: 2 }), 'It was saved by a newer version of JMS Sandbox.'],
    [changed({ format: 2 }), 'It was saved by a newer version of JMS Sandbox.'],
    [changed({ database: 'other' }), 'It is not a backup of JMS Sandbox.'],
    [JSON.stringify(shop('A scenario')), 'It is not a backup of JMS Sandbox.'],
    ['', 'It is not a backup of JMS Sandbox.'],
  ]) {
    await restore(page, Buffer.from(text));
    await dismiss(page, `backup.json was not restored. ${cause} Nothing has changed.`);
  }

  const huge = test.info().outputPath('huge.json');
  await writeFile(huge, BACKUP);
  await truncate(huge, 500 * 2 ** 20 + 1);
  await restore(page, huge);
  await dismiss(page, 'huge.json was not restored. It is larger than the limit of 500 MiB.');
  assert.deepEqual(await dumpDatabase(page), before);
});

test('a workspace that cannot be opened is backed up and restored as it is', async ({ page, url }) => {
  await isOpen(page, 'Load balancing');
  await reopenWith(page, url, { workspaces: [['later', '{"format":2}']] });
  await restore(page, Buffer.from((await backUp(page)).text));
  await notice(page, '“Load balancing (restored)”, 1 that cannot be opened.').waitFor();
  assert.equal((await dumpDatabase(page)).workspaces.filter(([, value]) => value === '{"format":2}').length, 2);
});

test('with storage full a backup holds the unsaved work, and a restore adds all or nothing', async ({ blankPage: page, context, url }) => {
  const devtools = await context.newCDPSession(page);
  const { origin } = new URL(url);
  await devtools.send('Storage.overrideQuotaForOrigin', { origin, quotaSize: 100_000 });
  await page.goto(url);
  await openScenario(page, shop('Large', { count: 10, body: randomBytes(30_000).toString('base64') }));
  await button(page, 'Play').click();
  await page.getByRole('alert').getByText("The browser's storage is full.").waitFor();
  await ledgerShows(page, { waiting: 10 });
  const backup = Buffer.from((await backUp(page)).text);

  const before = await dumpDatabase(page);
  await restore(page, backup);
  await dismiss(page, "backup.json was not restored. The browser's storage is full. Nothing has changed.");
  assert.deepEqual(await dumpDatabase(page), before);

  await devtools.send('Storage.overrideQuotaForOrigin', { origin });
  await restore(page, backup);
  await notice(page, '“Large (restored)”').waitFor();
  await choose(page, 'Large (restored)');
  await notice(page, '10 persistent messages came back').waitFor();
});

test("a trainer's lessons and courses of format 1 are backed up and come back", async ({ page }) => {
  const shelf = readFileSync(new URL('../fixtures/shelf-v1.json', import.meta.url), 'utf8').trim();
  await isOpen(page, 'Load balancing');
  await page.evaluate((text) => localStorage.setItem('jms-sandbox.teaching', text), shelf);
  const { text } = await backUp(page);
  await page.evaluate(() => localStorage.removeItem('jms-sandbox.teaching'));
  await restore(page, Buffer.from(text));
  await notice(page, 'Added 1 workspace').waitFor();
  assert.equal(await page.evaluate(() => localStorage.getItem('jms-sandbox.teaching')), shelf);
});

test("the course's progress is backed up and merged, and a lesson's own workspace is left out", async ({ page, url }) => {
  const setProgress = (lessons) => page.evaluate((text) => localStorage.setItem('jms-sandbox.course', text), JSON.stringify({ format: 1, lessons }));
  await isOpen(page, 'Load balancing');
  await reopenWith(page, url, { workspaces: [['lesson:quotas', JSON.parse(BACKUP).stores.workspaces[0][1]]] });
  await setProgress({ quotas: 'solved', selectors: 'shown', topics: 'shown' });
  const { text } = await backUp(page);
  await setProgress({ quotas: 'shown', selectors: 'solved', queues: 'solved' });
  await restore(page, Buffer.from(text));
  await notice(page, 'Added 1 workspace to the workspace menu: “Load balancing (restored)”. Its course progress is added to yours.').waitFor();
  const { lessons } = JSON.parse(await page.evaluate(() => localStorage.getItem('jms-sandbox.course')));
  assert.deepEqual(lessons, { quotas: 'solved', selectors: 'solved', queues: 'solved', topics: 'shown' });
});
