// Asking why: of the load, a member, a consumer and any message, and the way from an answer to its setting.

import assert from 'node:assert/strict';

import { accessibilityViolations, eventually, test } from './harness.mjs';
import { byRole, field, fillIn, inspect, inspector, press } from './panels.mjs';
import { logLines, openScenario, playToEnd, setSpeed, smallScenario } from './sandbox.mjs';

const why = (page) => byRole(inspector(page), 'group', 'Why');
const journey = (page) => byRole(inspector(page), 'group', 'Journey');
const says = (part, pattern) => part.filter({ hasText: pattern }).waitFor();

async function follow(page, typed) {
  await field(inspector(page), 'Message number').fill(typed);
  await page.keyboard.press('Enter');
}

test('LB-8: three clicks from the landing page show why affinity skews the load', async ({ page }) => {
  await says(why(page), /web-shop sends through ms1 to jms1@orders, jms2@orders, jms3@orders, in turn/);
  await fillIn(await inspect(page, 'Connection Factory factory'), { 'Server Affinity Enabled': true });
  await press(page, 'Reconnect web-shop');
  await says(why(page), /Why is the load uneven\?.*Not jms2@orders, jms3@orders: not on the connection's server\. LB-8/);

  await inspect(page, 'Consumer packer2');
  await says(why(page), /Why is it idle\?.*passed over jms2@orders.*LB-8/);
  await press(inspector(page), 'jms2@orders');
  await says(why(page), /Why does this get nothing\?.*LB-8/);

  await press(why(page), 'Server Affinity Enabled');
  const affinity = field(inspector(page).locator('.spotlit'), 'Server Affinity Enabled');
  await eventually(() => affinity.evaluate((control) => control === control.ownerDocument.activeElement), true);
  await press(inspector(page), 'Back to the explanation');
  await says(why(page), /Why does this get nothing\?/);

  await press(page, 'Pause');
  await inspect(page, 'Producer web-shop');
  await byRole(inspector(page), 'group', 'Recent messages').getByRole('button').first().click();
  const rows = byRole(journey(page), 'table', 'Balancing decision').locator('tbody tr');
  const dropped = "not on the connection's server LB-8 Server Affinity Enabled";
  await eventually(() => rows.allTextContents(), ['jms1@ordersChosen', `jms2@orders${dropped}`, `jms3@orders${dropped}`]);
  for (const colorScheme of ['light', 'dark']) {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    assert.deepEqual(await accessibilityViolations(page), []);
  }
});

test('a message that is long gone is found by its number, in the log and in the ledger', async ({ page }) => {
  const clients = {
    producers: [{ name: 'shop', destination: 'jms/orders', everyMs: 10, body: '<b>{n}</b>', deliveryMode: 'Non-Persistent' }],
    consumers: [{ name: 'packer', destination: 'jms/orders', workMs: 4 }],
  };
  await openScenario(page, smallScenario('Busy', { clients, untilMs: 60_005 }));
  await setSpeed(page, 'max');
  await playToEnd(page);

  await follow(page, 'seven');
  await inspector(page).getByText('Messages so far are numbered from 1 to 6,001.').waitFor();
  await follow(page, ' id:2,500 ');
  await eventually(() => journey(page).getByRole('listitem').allTextContents(), [
    '24.990 sshop sent it through ms1 to orders.', '24.990 sDelivered from orders to packer.', '24.994 sAcknowledged by packer.',
  ]);
  assert.equal(await inspector(page).locator('.body').innerText(), '<b>2500</b>');

  await page.getByRole('button', { name: '6,001 consumed' }).click();
  await press(byRole(page, 'note', 'consumed'), 'ID:6000');
  await says(journey(page), /59\.994 sAcknowledged/);
  await logLines(page, 'acknowledged');
  const link = page.getByRole('log').getByRole('button').last();
  const id = await link.innerText();
  await link.click();
  await byRole(inspector(page), 'heading', id).waitFor();
});

test('SEL-1: a waiting message says what it waits for, and leads into a folded section', async ({ page }) => {
  const clients = {
    producers: [{ name: 'shop', destination: 'jms/orders', count: 3, everyMs: 0 }],
    consumers: [{ name: 'picky', destination: 'jms/orders', selector: 'JMSPriority > 7' }],
  };
  const scenario = smallScenario('Waiting', { clients, untilMs: 10 });
  scenario.domain.modules[0].queues[0].timeToDeliver = 5;
  await openScenario(page, scenario);
  await playToEnd(page);
  await follow(page, '3');
  await says(why(page), /What is it waiting for\?It does not match the selector of picky\. SEL-1.*number 3 in line/);

  await press(journey(page), 'Time To Deliver');
  await byRole(inspector(page), 'heading', 'orders').waitFor();
  const delay = field(inspector(page).locator('.spotlit'), 'Time To Deliver');
  assert.equal(await delay.inputValue(), '5');
  const [box, panel] = [await delay.boundingBox(), await inspector(page).boundingBox()];
  assert(box.y > panel.y && box.y + box.height < panel.y + panel.height);

  await press(inspector(page), 'Back to the explanation');
  await press(why(page), 'Selector');
  await fillIn(inspector(page).locator('.spotlit'), { Selector: '' });
  await press(page, 'Step');
  await press(inspector(page), 'Back to the explanation');
  await says(journey(page), /Acknowledged by picky/);
  assert.equal(await why(page).count(), 0);
});
