// IndexedDB as the persistent store: reloads, failures of storage, data that cannot be read, and two tabs.

import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';

import { accessibilityViolations, eventually, test } from './harness.mjs';
import {
  button, choose, clock, downloaded, dumpDatabase, isOpen, ledger, ledgerShows, logLines, notice, openScenario, playToEnd, rename, reopenWith, setSpeed, smallScenario, stored,
} from './sandbox.mjs';

// The two producers take turns, so the persistent messages are ID:1, 3, 5, 7 and 9.
const MIXED = smallScenario('Mixed', {
  clients: {
    producers: [
      { name: 'kept', destination: 'jms/orders', count: 5, everyMs: 20, deliveryMode: 'Persistent' },
      { name: 'fleeting', destination: 'jms/orders', count: 4, everyMs: 20, startMs: 10, deliveryMode: 'Non-Persistent' },
    ],
    consumers: [{ name: 'packer', destination: 'jms/orders', startMs: 500 }],
  },
  untilMs: 200,
});

async function fillQueue(page) {
  await openScenario(page, MIXED);
  await playToEnd(page);
  await ledgerShows(page, { waiting: 9 });
  return stored(page);
}

test('after a reload exactly the persistent messages wait, in order, and can be consumed', async ({ page }) => {
  await fillQueue(page);
  await page.reload();
  await notice(page, '5 persistent messages came back from the store. 4 unstored messages were lost').waitFor();
  await ledgerShows(page, { waiting: 5, consumed: 0 });
  assert.equal(await clock(page), '0:00.200');

  await button(page, 'Play').click();
  await ledgerShows(page, { sent: 0, waiting: 0, consumed: 5 });
  await eventually(() => logLines(page, 'received'), [1, 3, 5, 7, 9].map((id) => `Received ID:${id} from orders.`));

  await page.reload();
  await ledgerShows(page, { waiting: 0, consumed: 0 });
  assert.deepEqual((await stored(page)).records, []);
  assert.equal(await page.locator('.notice').count(), 0, 'there is nothing to say');
});

test('a step is shown only once its batch is committed', async ({ page }) => {
  await openScenario(page, MIXED);
  await page.evaluate(() => new Promise((resolve) => {
    indexedDB.open('jms-sandbox').onsuccess = ({ target }) => {
      const records = target.result.transaction('records', 'readwrite').objectStore('records');
      const hold = () => window.released || (records.count().onsuccess = hold);
      hold();
      resolve();
    };
  }));
  await button(page, 'Play').click();
  await notice(page, "Paused at the scenario's end time").waitFor();
  assert.equal((await ledger(page)).sent, 0);
  await page.evaluate(() => (window.released = true));
  await ledgerShows(page, { sent: 9 });
  assert.equal((await stored(page)).records.length, 5);
});

test('a reload in the middle of traffic keeps every message that was shown', async ({ page }) => {
  await openScenario(page, smallScenario('Busy', { clients: { producers: [{ name: 'shop', destination: 'jms/orders', everyMs: 5 }] } }));
  await button(page, 'Play').click();
  let shown = 0;
  for (let round = 0; round < 3; round++) {
    await eventually(async () => (await ledger(page)).waiting > shown + 50, true);
    shown = (await ledger(page)).waiting;
    await page.reload();
    const told = await notice(page, 'came back from the store').textContent();
    assert(Number(told.split(' ')[0].replaceAll(',', '')) >= shown, `${shown} were shown, but: ${told}`);
  }
  await button(page, 'Pause').click();
  const ids = (await stored(page)).records.map(([, value]) => JSON.parse(value).message.id);
  assert.deepEqual(ids, ids.map((_, index) => index + 1), 'none is missing, and none is there twice');
});

test('format 1 still opens', async ({ blankPage: page, url }) => {
  await reopenWith(page, url, JSON.parse(readFileSync(new URL('fixtures/format-1.json', import.meta.url))));
  await isOpen(page, 'Format 1');
  await notice(page, '5 persistent messages and 1 durable subscription came back from the store. 2 unstored messages were lost').waitFor();
  assert.equal(await clock(page), '0:01.000');
  await button(page, 'Play').click();
  await ledgerShows(page, { sent: 0, consumed: 5, waiting: 0 });
});

test('with storage blocked the page says so and goes on in memory', async ({ blankPage: page, url }) => {
  await page.addInitScript(() => {
    const open = IDBFactory.prototype.open;
    IDBFactory.prototype.open = function (...given) {
      if (window.allowed) return open.apply(this, given);
      throw new DOMException('The operation is insecure.', 'SecurityError');
    };
  });
  await page.goto(url);
  await page.getByRole('alert').getByText('does not let this page use its storage (SecurityError)').waitFor();
  await openScenario(page, MIXED);
  await button(page, 'Play').click();
  await ledgerShows(page, { waiting: 9 });

  await choose(page, 'Load balancing');
  await isOpen(page, 'Load balancing');
  await choose(page, 'Mixed');
  await isOpen(page, 'Mixed');
  await ledgerShows(page, { waiting: 9 });

  await page.evaluate(() => (window.allowed = true));
  await button(page, 'Try again').click();
  await notice(page, 'Saved.').waitFor();
  assert.equal((await stored(page)).records.length, 5);
});

test('with storage full the page says so, goes on in memory, and saves it all once there is room', async ({ blankPage: page, context, url }) => {
  const devtools = await context.newCDPSession(page);
  const { origin } = new URL(url);
  await devtools.send('Storage.overrideQuotaForOrigin', { origin, quotaSize: 100_000 });
  await page.goto(url);
  await openScenario(page, smallScenario('Large', {
    clients: { producers: [{ name: 'shop', destination: 'jms/orders', count: 20, everyMs: 10, body: randomBytes(30_000).toString('base64') }] },
  }));
  await button(page, 'Play').click();
  await page.getByRole('alert').getByText("The browser's storage is full.").waitFor();
  await ledgerShows(page, { waiting: 20 });

  await devtools.send('Storage.overrideQuotaForOrigin', { origin });
  await button(page, 'Try again').click();
  await notice(page, 'Saved.').waitFor();
  await page.reload();
  await ledgerShows(page, { sent: 0, waiting: 20 });
});

test('work that could not be saved outlasts a takeover and a change of workspace', async ({ page, context, url }) => {
  await fillQueue(page);
  await page.evaluate(() => {
    IDBObjectStore.prototype.put = () => {
      throw new DOMException('No room.', 'QuotaExceededError');
    };
  });
  await button(page, 'Step').click();
  await page.getByRole('alert').getByText("The browser's storage is full.").waitFor();
  const { waiting } = await ledger(page);
  await takeOver(await openWatcher(context, url));
  await page.getByRole('alert').getByText('Nothing that you do here is saved.').waitFor();
  await choose(page, 'New empty workspace');
  await isOpen(page, 'Untitled');
  await choose(page, 'Mixed');
  await isOpen(page, 'Mixed');
  await ledgerShows(page, { sent: 9, waiting });
  await button(page, 'Take over').click();
  await page.getByRole('dialog', { name: 'Drop what this tab has not saved?' }).waitFor();
});

test('when the site\'s data is cleared the page says so at once, and the first Try again saves all that it holds', async ({ page, context, url }) => {
  await fillQueue(page);
  await (await context.newCDPSession(page)).send('Storage.clearDataForOrigin', { origin: new URL(url).origin, storageTypes: 'all' });
  await page.getByRole('alert').getByText("has been removed from the browser's storage").waitFor();
  assert.equal(await page.getByText('Saved in this browser').count(), 0);
  await button(page, 'Try again').click();
  await notice(page, /^Saved\.$/).waitFor();
  assert.equal((await stored(page)).records.length, 5);
  await page.reload();
  await choose(page, 'Load balancing');
  await isOpen(page, 'Load balancing');
});

test('every write waits for the disk', async ({ blankPage: page, url }) => {
  await page.addInitScript(() => {
    const begin = IDBDatabase.prototype.transaction;
    window.durabilities = new Set();
    IDBDatabase.prototype.transaction = function (...given) {
      const transaction = begin.apply(this, given);
      if (transaction.mode === 'readwrite') window.durabilities.add(transaction.durability);
      return transaction;
    };
  });
  await page.goto(url);
  await fillQueue(page);
  assert.deepEqual(await page.evaluate(() => [...window.durabilities]), ['strict']);
});

test('the page says that the browser may evict, and asks it not to after the first edit', async ({ blankPage: page, url }) => {
  await page.addInitScript(() => {
    window.requests = 0;
    StorageManager.prototype.persist = async () => ++window.requests > 0;
  });
  await page.goto(url);
  await page.getByText('may be evicted').waitFor();
  assert.equal(await page.evaluate(() => window.requests), 0);
  await rename(page, 'Mine');
  await page.getByText('may be evicted').waitFor({ state: 'detached' });
  await rename(page, 'Still mine');
  await isOpen(page, 'Still mine');
  assert.equal(await page.evaluate(() => window.requests), 1);
});

test('a paused workspace comes back with its clients about to connect, and the legend in view', async ({ page }) => {
  await openScenario(page, smallScenario('Paused', { clients: { producers: [MIXED.clients.producers[0]] }, untilMs: 50 }));
  await playToEnd(page);
  await page.reload();
  await page.locator('[data-client="kept"][data-status="connecting"]').waitFor();
  await page.locator('.notice').waitFor();
  await page.locator('.stage-legend').click({ trial: true });
});

test('a damaged record and one that fits no destination are kept aside and offered for download', async ({ page, url }) => {
  const { id, records } = await fillQueue(page);
  const homeless = [[id, records[0][0][1].replace('orders', 'gone'), 1], records[0][1]];
  await reopenWith(page, url, { records: [[records[4][0], '{"kind":"mess'], homeless] });
  await notice(page, '2 stored records could not be used').waitFor();
  await ledgerShows(page, { waiting: 4 });
  const { text } = await downloaded(page, () => button(page, 'Download the data').click());
  assert.deepEqual(JSON.parse(text).stores.setAside.map(([, kept]) => kept.value).sort(), ['{"kind":"mess', homeless[1]].sort());

  await button(page, 'Restart').click();
  await button(page.getByRole('dialog'), 'Restart').click();
  await ledgerShows(page, { waiting: 0 });
  await page.reload();
  const later = await downloaded(page, () => choose(page, 'Download the data kept aside'));
  assert.equal(JSON.parse(later.text).stores.setAside.length, 2);
});

test('with its run damaged a workspace begins again, and its records are kept aside', async ({ page, url }) => {
  const { id } = await fillQueue(page);
  await reopenWith(page, url, { runs: [[id, 42]] });
  await isOpen(page, 'Mixed');
  await notice(page, '6 stored records could not be used').waitFor();
  assert.equal(await clock(page), '0:00.000');
  await eventually(async () => (await stored(page)).setAside.length, 6);
});

for (const [kind, spoil, cause] of [
  ['from a newer version', (entry) => JSON.stringify({ ...entry, format: 2 }), 'saved by a newer version of JMS Sandbox (format 2)'],
  ['that is damaged', (entry) => JSON.stringify({ ...entry, scenario: entry.scenario.slice(0, 60) }), 'its stored data is damaged'],
]) {
  test(`a workspace ${kind} is left untouched and offered for download`, async ({ page, url }) => {
    const { id, entry, records } = await fillQueue(page);
    await reopenWith(page, url, { workspaces: [[id, spoil(entry)]] });
    await notice(page, cause).waitFor();
    await isOpen(page, 'Load balancing');
    const { stores } = JSON.parse((await downloaded(page, () => button(page, 'Download the data').click())).text);
    assert.deepEqual([stores.workspaces, stores.records], [[[id, spoil(entry)]], records]);
  });
}

test('a database of a newer version is left untouched and offered for download', async ({ blankPage: page, url }) => {
  const future = { workspaces: [['a', { format: 7 }]], journals: [[1, 'new']] };
  await reopenWith(page, url, future, 2);
  await page.getByRole('alert').getByText('saved by a newer version').waitFor();
  await eventually(async () => (await ledger(page)).consumed > 0, true);
  assert.deepEqual(JSON.parse((await downloaded(page, () => button(page, 'Download the data').click())).text).stores, future);
  assert.deepEqual(await dumpDatabase(page), future);
});

async function openWatcher(context, url) {
  const watcher = await context.newPage();
  await watcher.addInitScript(() => {
    window.calls = { getAll: 0, put: 0, add: 0, delete: 0 };
    for (const name in window.calls) {
      const call = IDBObjectStore.prototype[name];
      IDBObjectStore.prototype[name] = function (...given) {
        window.calls[name] += Number(name !== 'getAll' || this.name === 'records');
        return call.apply(this, given);
      };
    }
  });
  await watcher.goto(url);
  await watcher.getByRole('alert').getByText('This workspace is open in another tab. You are watching').waitFor();
  return watcher;
}

async function takeOver(watcher) {
  await ledgerShows(watcher, { waiting: 5 });
  await button(watcher, 'Take over').click();
  await button(watcher.getByRole('dialog', { name: 'Lose 4 unstored messages?' }), 'Take over').click();
}

test('a watching tab says when the other has closed the workspace, and takes over without a question', async ({ page, context, url }) => {
  await fillQueue(page);
  const second = await openWatcher(context, url);
  await ledgerShows(second, { waiting: 5 });
  await page.close();
  await second.getByRole('alert').getByText('The other tab has closed this workspace.').waitFor();
  await button(second, 'Take over').click();
  await notice(second, '5 persistent messages came back').waitFor();
});

test('a watching tab says when the other has deleted the workspace, and can keep a copy', async ({ page, context, url }) => {
  await fillQueue(page);
  const second = await openWatcher(context, url);
  await ledgerShows(second, { waiting: 5 });
  await choose(page, 'Delete…');
  await button(page, 'Delete workspace').click();
  await second.getByRole('alert').getByText('The other tab has deleted this workspace.').waitFor();
  await button(second, 'Open a copy').click();
  await isOpen(second, 'Mixed copy');
  await eventually(async () => (await stored(second)).records.length, 5);
});

test('a workspace that was left with nothing but stored messages is free for another tab, whose work then counts', async ({ page, context, url }) => {
  await openScenario(page, smallScenario('Shared', { clients: { producers: [MIXED.clients.producers[0]] }, untilMs: 50 }));
  await playToEnd(page);
  const second = await openWatcher(context, url);
  await choose(page, 'New empty workspace');
  await second.getByRole('alert').getByText('The other tab has closed this workspace.').waitFor();
  await button(second, 'Take over').click();
  await notice(second, '3 persistent messages came back').waitFor();
  await button(second, 'Play').click();
  await ledgerShows(second, { waiting: 5 });
  await second.close();
  await choose(page, 'Shared');
  await notice(page, '5 persistent messages came back').waitFor();
});

test('a second tab follows what the first stores, without writing or reading the records again', async ({ page, context, url }) => {
  await fillQueue(page);
  const second = await openWatcher(context, url);
  await ledgerShows(second, { waiting: 5 });
  await setSpeed(page, '2');
  await button(page, 'Step').click();
  await eventually(() => clock(second), '0:00.500');
  const { getAll } = await second.evaluate(() => window.calls);
  await button(page, 'Play').click();
  await ledgerShows(second, { waiting: 0, 'in flight': 0 });
  await choose(page, 'Rename…');
  await page.getByRole('dialog').getByLabel('Name').fill('Renamed');
  await button(page.getByRole('dialog'), 'Rename').click();
  await isOpen(second, 'Renamed');
  assert.deepEqual(await second.evaluate(() => window.calls), { getAll, put: 0, add: 0, delete: 0 });

  // It stays with the workspace through the writer's reload and a restart.
  await button(page, 'Pause').click();
  await eventually(async () => (await stored(page)).run.controls.playing, false);
  await page.reload();
  await button(page, 'Restart').click();
  await eventually(() => clock(second), '0:00.000');
  await playToEnd(page);
  await ledgerShows(second, { waiting: 5 });
  assert.deepEqual(await accessibilityViolations(second), []);
});

test('a second tab changes nothing until it takes over, and then the first one watches', async ({ page, context, url }) => {
  const before = await fillQueue(page);
  const second = await openWatcher(context, url);
  for (const name of ['Play', 'Step', 'Restart']) {
    await button(second, name).click();
    await button(second.locator('.notice', { hasText: 'This tab only watches.' }), 'Dismiss').click();
  }
  await choose(second, 'Rename…');
  await second.getByRole('dialog').getByLabel('Name').fill('Renamed');
  await button(second.getByRole('dialog'), 'Rename').click();
  await notice(second, 'This tab only watches.').waitFor();
  await isOpen(second, 'Mixed');
  assert.deepEqual([await clock(second), await stored(page)], ['0:00.200', before]);

  await takeOver(second);
  await page.getByRole('alert').getByText('You are watching').waitFor();
  await ledgerShows(page, { waiting: 5 });
  await button(page, 'Open a copy').click();
  await isOpen(page, 'Mixed copy');

  await button(second, 'Play').click();
  await eventually(async () => (await stored(second)).records, []);
  await eventually(async () => (await stored(page)).records.length, 5);
  await ledgerShows(page, { waiting: 5 });
});

test('without Web Locks the tab that opened a workspace last is its only writer', async ({ blankPage: page, context, url }) => {
  await context.addInitScript(() => delete Navigator.prototype.locks);
  await page.goto(url);
  await fillQueue(page);
  const second = await context.newPage();
  await second.goto(url);
  await ledgerShows(second, { waiting: 5 });
  await setSpeed(page, 'max');
  await button(page, 'Take over').waitFor();
  await button(page, 'Play').click();
  await ledgerShows(page, { consumed: 9 });
  const { records, run } = await stored(second);
  assert.deepEqual([records.length, run.controls.speed], [5, 1]);
});

test('a panic offers the scenario for download, and a way back in', async ({ page, problems }) => {
  await fillQueue(page);
  await page.evaluate(() => Object.defineProperty(window, 'performance', { value: undefined }));
  const panel = page.getByRole('dialog', { name: 'JMS Sandbox has stopped' });
  const { name, text } = await downloaded(page, () => panel.getByRole('link', { name: 'Download the scenario' }).click());
  assert.equal(name, 'mixed.yaml');
  assert.match(text, /name: fleeting/);
  assert.match(problems[0], /panicked/);

  await panel.getByRole('link', { name: 'Start in a new workspace' }).click();
  await isOpen(page, 'Load balancing 2');
  problems.length = 0;
  await choose(page, 'Mixed');
  await notice(page, '5 persistent messages came back').waitFor();
});
