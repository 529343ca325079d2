// The page's figures agree with each other, and the message browser destroys nothing unasked.

import assert from 'node:assert/strict';

import { accessibilityViolations, eventually, test } from './harness.mjs';
import { byRole, choose, confirm, fact, field, fillIn, inspect, press } from './panels.mjs';
import { ledgerShows, openScenario, playToEnd, smallScenario } from './sandbox.mjs';

const shop = (rest) => ({ name: 'shop', destination: 'jms/orders', everyMs: 10, ...rest });
const durable = (name) => ({ name, destination: 'jms/news', clientId: name, subscription: 'all', stopMs: 1 });
const rows = (page) => byRole(page, 'list', 'Messages').getByRole('listitem');

test("deleting one subscription's row leaves the other's copy", async ({ page }) => {
  const clients = { producers: [shop({ destination: 'jms/news', count: 1, startMs: 5 })], consumers: [durable('a'), durable('b')] };
  await openScenario(page, smallScenario('Copies', { clients, untilMs: 50 }));
  await playToEnd(page);
  await press(page, '2 waiting');
  const parts = byRole(page, 'note', 'waiting').getByRole('row');
  assert.deepEqual(await parts.allTextContents(), ['news, for subscription a/all1', 'news, for subscription b/all1']);
  const panel = await inspect(page, 'Topic news', 'Messages');
  await rows(page).filter({ hasText: 'a/all' }).click();
  await press(panel, 'Delete…');
  await confirm(page, 'Delete');
  await ledgerShows(page, { waiting: 1, lost: 1 });
  assert.match(await rows(page).innerText(), /b\/all/);
});

test('SUB-1: a move to a topic without subscribers asks first', async ({ page }) => {
  await openScenario(page, smallScenario('Move', { clients: { producers: [shop({ count: 3 })] }, untilMs: 50 }));
  await playToEnd(page);
  const panel = await inspect(page, 'Queue orders', 'Messages');
  for (const [answer, figures] of [['Cancel', { waiting: 3, lost: 0 }], ['Move and lose 3 messages', { waiting: 0, lost: 3 }]]) {
    await press(panel, 'Move all…');
    await press(page.getByRole('dialog'), 'Move');
    await press(byRole(page, 'dialog', 'Lose 3 messages?'), answer);
    await ledgerShows(page, figures);
  }
});

test('failed sends show in the ledger and on the card, and Send tells that it waits for the clock', async ({ page }) => {
  const script = [{ atMs: 15, do: 'pause', operation: 'production', destination: 'orders' }];
  await openScenario(page, smallScenario('Failing', { clients: { producers: [shop()] }, script, untilMs: 55 }));
  await playToEnd(page);
  await ledgerShows(page, { sent: 2, failed: 4, lost: 0 });
  await page.locator('[data-client=shop][data-status=failing]').waitFor();
  const panel = await inspect(page, 'Producer shop');
  assert.equal(await fact(byRole(panel, 'group', 'Connections'), 'Destination'), 'orders');
  await press(panel, 'Send');
  await panel.getByText('1 message will be sent when the clock runs').waitFor();
  await press(page, 'Charts');
  await byRole(page, 'region', 'Latency').getByText('3 unfinished, the oldest for 55 ms').waitFor();
  assert.deepEqual(await accessibilityViolations(page), []);
});

test('STAT-2: after a restart, a member tells its received count from that of the whole run', async ({ page }) => {
  const script = [{ atMs: 100, do: 'crash', server: 'ms1' }, { atMs: 110, do: 'start', server: 'ms1' }, { atMs: 120, do: 'send', client: 'shop' }];
  await openScenario(page, smallScenario('Restart', { clients: { producers: [shop({ count: 4 })] }, script, untilMs: 200 }));
  await playToEnd(page);
  await page.locator('[data-member=orders][data-received="1"] text').getByText('since it restarted; 5 in the whole run').waitFor();
});

test('DT-7: Add consumer suggests a member of a distributed topic to a durable subscriber', async ({ page }) => {
  const scenario = smallScenario('Durable');
  scenario.domain.modules[0] = { name: 'shop', targets: ['ms1'], distributedTopics: [{ name: 'news', jndiName: 'jms/news' }] };
  await openScenario(page, scenario);
  await choose(page, 'Add', 'Consumer');
  const dialog = page.getByRole('dialog');
  await fillIn(dialog, { Subscription: 'all' });
  await eventually(() => field(dialog, 'Destination').inputValue(), 'jms1@jms/news');
  await confirm(page, 'Add');
  await press(page, 'Play');
  await page.locator('[data-member="jms1@news"][data-consumers="1"]').waitFor();
});
