// The hands-on panel: one JMS call at a time, by several clients.

import assert from 'node:assert/strict';

import { accessibilityViolations, eventually, test } from './harness.mjs';
import { button, downloaded, isOpen, openScenario, smallScenario } from './sandbox.mjs';

const form = (page) => page.getByRole('form', { name: 'Call' });
const field = (page, label) => form(page).getByLabel(label, { exact: true });
const lines = (page) => page.getByRole('log', { name: /^Transcript/ }).getByRole('listitem');
const appears = (page, selector) => page.locator(selector).waitFor({ state: 'attached' });

async function openPanel(page) {
  await openScenario(page, smallScenario('By hand'));
  await button(page, 'Hands-on').click();
}

/** Makes the call in the form, after picking a suggestion if one is named. Gives its line of the transcript. */
async function call(page, suggestion) {
  if (suggestion) await button(page, suggestion).click();
  const before = await lines(page).count();
  await button(page, 'Call').click();
  return lines(page).nth(before).textContent();
}

async function callFirst(page, count) {
  const made = [];
  while (made.length < count) made.push(await call(page));
  return made;
}

async function pick(page, object, method) {
  await field(page, 'Object').selectOption(object);
  await field(page, 'Method').selectOption(method);
}

test.describe(() => {
  test.use({ permissions: ['clipboard-read', 'clipboard-write'] });

  test('a newcomer is led from a lookup to a received message, and takes the Java along', async ({ page }) => {
    await button(page, 'Hands-on').click();
    await button(page, 'Open a quiet domain').click();
    await isOpen(page, 'Hands-on');
    await callFirst(page, 5);
    await field(page, 'Text').fill('<b>"1"</b>');
    await field(page, 'Text').press('Enter');
    await lines(page).nth(5).waitFor();
    await page.keyboard.press('Enter');
    assert.equal(await lines(page).nth(6).textContent(), 'producer.send(message);ID:1 went to orders.');
    await appears(page, '[data-client="app1"][data-sent="1"][data-status="by hand"]');
    await appears(page, '[data-member="orders"][data-current="1"]');
    assert.equal((await callFirst(page, 4)).at(-1), '((TextMessage) received).getText();"<b>\\"1\\"</b>"');
    await appears(page, '[data-client="app1"][data-acknowledged="1"]');

    await button(page, 'Java class').click();
    await button(page, 'Copy').click();
    await page.getByText('Copied.').waitFor();
    const { name, text } = await downloaded(page, () => button(page, 'Download').click());
    assert.equal(name, 'App1Client.java');
    assert.match(text, /public class App1Client \{[^]*producer\.send\(message\);/);
    assert.equal(await page.evaluate(() => navigator.clipboard.readText()), text);
  });
});

test('one client blocks in receive until another commits, and recovers the message', async ({ page }) => {
  await openPanel(page);
  const connect = async (session) => {
    await call(page);
    await field(page, 'Destination').selectOption('jms/orders');
    await callFirst(page, 2);
    await call(page, session);
  };
  await connect('…with client acknowledgement');
  await call(page, 'Create a consumer');
  await call(page);
  assert.match(await call(page, 'Receive'), /blocks… The clock is paused/);
  await appears(page, '[data-client="app1"][data-status="blocked"]');

  await button(page, 'New client').click();
  await page.getByText('You are the application').waitFor();
  await connect('…with transactions');
  await callFirst(page, 3);
  await appears(page, '[data-client="app1"][data-status="blocked"]');
  assert.equal(await call(page), 'session.commit();');

  await button(page, 'Consumer app1').click();
  await eventually(() => lines(page).last().textContent(), 'Message received = consumer.receive(5000);TextMessage ID:1 "Hello 1"');
  await call(page, 'Recover');
  assert.match(await call(page, 'Receive'), /redelivered \(delivery 2\)/);
  assert.match(await call(page, 'Acknowledge'), /Messages acknowledged: 1\./);
  await appears(page, '[data-member="orders"][data-current="0"][data-pending="0"]');

  await button(page, 'Add to script').click();
  await button(page, 'Script').click();
  await eventually(() => page.locator('.script > li').count(), 18);
});

test('a double click or a held key makes one call', async ({ page }) => {
  await openPanel(page);
  await button(page, 'Call').dblclick({ delay: 150 });
  await lines(page).first().waitFor();
  await page.keyboard.down('Enter');
  await lines(page).nth(1).waitFor();
  await page.keyboard.down('Enter');
  await page.keyboard.up('Enter');
  assert.match(await call(page), /createConnection/);
  assert.equal(await lines(page).count(), 3);
});

test('null can be passed for a text and for a variable', async ({ page }) => {
  await openPanel(page);
  await callFirst(page, 7);
  await button(form(page), 'null').click();
  assert.match(await call(page), /createTextMessage\(\(String\) null\)/);
  await field(page, 'Message').selectOption('null');
  assert.match(await call(page), /^producer\.send\(\(Message\) null\);javax\.jms\.MessageFormatException/);
});

test('stepping back takes a call back, and another can be made in its place', async ({ page }) => {
  await openPanel(page);
  await callFirst(page, 4);
  await button(page, 'Step back').click();
  await eventually(() => lines(page).count(), 3);
  assert.match(await call(page, '…with transactions'), /^Session session = .*SESSION_TRANSACTED/);
});

for (const colorScheme of ['light', 'dark']) {
  test.describe(() => {
    test.use({ colorScheme });

    test(`misuse shows the real exception, and the panel passes axe in the ${colorScheme} theme`, async ({ page }) => {
      await openPanel(page);
      await callFirst(page, 4);
      await pick(page, 'session', 'commit');
      assert.match(await call(page), /^session\.commit\(\);javax\.jms\.IllegalStateException: /);
      await pick(page, 'session', 'createConsumer');
      await field(page, 'Selector').fill('region =');
      assert.match(await call(page), /javax\.jms\.InvalidSelectorException/);
      await pick(page, 'session', 'setRedeliveryDelay');
      await field(page, 'Delay').fill('soon');
      await form(page).getByText('must be a whole number, not soon').waitFor();
      assert.deepEqual(await accessibilityViolations(page), []);
    });
  });
}
