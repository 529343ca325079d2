// What delivery leaves in the browser's storage: large bodies, and subscriptions from an earlier version.

import assert from 'node:assert/strict';

import { eventually, test } from './harness.mjs';
import { inspect, inspector } from './panels.mjs';
import { dumpDatabase, isOpen, ledgerShows, openScenario, playToEnd, reopenWith, smallScenario, stored } from './sandbox.mjs';

test('filler takes no storage, and is there for whoever reads the body', async ({ page }) => {
  const producer = { name: 'shop', destination: 'jms/orders', count: 5000, everyMs: 0, body: 'order {n}', bodyBytes: 1_000_000 };
  const scenario = smallScenario('Large', { clients: { producers: [producer] }, untilMs: 100 });
  await openScenario(page, scenario);
  await playToEnd(page);
  const { records } = await stored(page);
  assert.equal(records.length, 5000);
  assert(records.every(([, record]) => record.length < 1000));

  await inspect(page, 'Producer shop');
  await inspector(page).getByRole('group', { name: 'Recent messages' }).getByRole('button').first().click();
  await inspector(page).locator('pre.body').filter({ hasText: /^order \d+ Order 4711: two crates.*…$/ }).waitFor();
  await page.reload();
  await ledgerShows(page, { waiting: 5000 });

  const lengths = await page.evaluate((text) => {
    const [sandbox, texts] = [window.jmsSandbox.create(text), []];
    sandbox.subscribe((event) => event.type === 'sent' && texts.push(event.message.text));
    sandbox.advance(0);
    return [texts.length, texts[0].length, texts[4999].slice(0, 21)];
  }, JSON.stringify(scenario));
  assert.deepEqual(lengths, [5000, 1_000_000, 'order 5000 Order 4711']);
});

test("EJB-6: a subscription stored under a bean's former client id moves to the new one", async ({ page, url }) => {
  const bean = { name: 'audit', destination: 'jms/news', targets: ['ms1'], stopMs: 10, subscriptionDurability: 'Durable', topicMessagesDistributionMode: 'One-Copy-Per-Server' };
  const clients = { producers: [{ name: 'shop', destination: 'jms/news', count: 3, everyMs: 0, startMs: 50 }], mdbs: [bean] };
  await openScenario(page, smallScenario('Earlier', { clients, untilMs: 100 }));
  await playToEnd(page);
  const { records } = await stored(page);
  assert.equal(records.filter(([key]) => key[1].includes('audit_domain_ms1')).length, 4);

  const now = JSON.stringify(await dumpDatabase(page));
  const earlier = now.replaceAll('audit_domain_ms1', 'audit_ms1').replaceAll(',\\"hasFormerClientIds\\":false', '');
  await page.goto(`${url}static/icon.svg`);
  await page.evaluate(() => new Promise((resolve) => (indexedDB.deleteDatabase('jms-sandbox').onsuccess = resolve)));
  await reopenWith(page, url, JSON.parse(earlier));
  await isOpen(page, 'Earlier');
  await ledgerShows(page, { waiting: 3 });
  await eventually(async () => (await stored(page)).records, records);
});
