import assert from 'node:assert/strict';

import { accessibilityViolations, eventually, test } from './harness.mjs';
import { add, byRole, choose, confirm, fact, field, figures, fillIn, inspect, inspector, openScenario, press, unfold } from './panels.mjs';

/** One server with one JMS server, which holds these destinations. */
function oneServer(module, clients) {
  const placed = (list = []) => list.map((destination) => ({ jndiName: `jms/${destination.name}`, subdeployment: 'here', ...destination }));
  const domain = {
    servers: [{ name: 'ms1' }],
    jmsServers: [{ name: 'jms1', target: 'ms1' }],
    modules: [{
      name: 'shop', targets: ['ms1'], subdeployments: [{ name: 'here', targets: ['jms1'] }],
      ...module, queues: placed(module.queues), topics: placed(module.topics),
    }],
  };
  return { domain, clients };
}

const ordersAndErrors = (clients) => oneServer({ queues: [{ name: 'orders' }, { name: 'errors' }] }, clients);
const producer = (count, more) => ({ name: 'shop', destination: 'jms/orders', count, everyMs: 0, body: 'Order {n}', ...more });
const messageRows = (page) => byRole(inspector(page), 'list', 'Messages').locator('> li > button');
const listedIds = async (page) => (await messageRows(page).allInnerTexts()).map((text) => Number(/ID:(\d+)/.exec(text)[1]));

test('LB-18: affinity reaches a running producer only once it reconnects', async ({ page }) => {
  const members = ['jms1@orders', 'jms2@orders', 'jms3@orders'];
  const received = () => figures(page, 'Received', members);
  const grownBy = async (before) => (await received()).map((count, index) => count - before[index]);
  await inspect(page, 'Distributed Queue orders');
  await eventually(async () => (await received()).every((count) => count > 0), true);

  await fillIn(await inspect(page, 'Connection Factory factory'), { 'Server Affinity Enabled': true });
  await inspector(page).getByText('Still on the old settings: web-shop.').waitFor();
  await inspect(page, 'Distributed Queue orders');
  const atEdit = await received();
  await eventually(async () => (await grownBy(atEdit)).every((count) => count > 0), true);

  await press(await inspect(page, 'Connection Factory factory'), 'Reconnect web-shop');
  await inspector(page).getByText('Still on the old settings').waitFor({ state: 'detached' });
  await inspect(page, 'Distributed Queue orders');
  const atReconnect = await received();
  await eventually(async () => (await grownBy(atReconnect))[0] >= 4, true);
  assert.deepEqual((await grownBy(atReconnect)).slice(1), [0, 0]);
});

test('RED-5: a poison message reaches its error destination, and its journey says why', async ({ page }) => {
  await openScenario(page, ordersAndErrors({ producers: [producer(3, { autoStart: false })] }));
  let panel = await inspect(page, 'Queue orders', 'Configuration');
  await unfold(page, 'Delivery failure');
  await fillIn(panel, { 'Redelivery Limit': 2, 'Error Destination': 'errors' });

  await add(page, 'Consumer', { Name: 'packer', Work: 10, 'Acknowledge Mode': 'Transacted' });
  panel = await inspect(page, 'Consumer packer', 'Configuration');
  await unfold(page, 'Failure');
  await fillIn(panel, { Poison: 'weight < 0' });

  panel = await inspect(page, 'Producer shop', 'Configuration');
  await unfold(page, 'Message');
  for (const [row, weight] of [[1, 5], [2, -1], [3, 7]]) {
    await press(panel, 'Add property');
    await fillIn(panel, { [`Name ${row}`]: 'weight', [`Type ${row}`]: 'short', [`Value ${row}`]: weight });
  }
  await press(await inspect(page, 'Producer shop', 'Monitoring'), 'Start');
  await press(page, 'Play');

  await inspect(page, 'Consumer packer', 'Monitoring');
  await eventually(async () => [await figures(page, 'Acknowledged'), await figures(page, 'Failed')], [[2], [3]]);
  panel = await inspect(page, 'Queue errors', 'Messages');
  await eventually(() => listedIds(page), [2]);
  await messageRows(page).click();
  assert.match(await byRole(panel, 'group', 'Properties').innerText(), /weight\s+short\s+-1/);
  const journey = await byRole(panel, 'group', 'Journey').innerText();
  assert.equal(journey.match(/Delivered from orders to packer/g).length, 3);
  assert.match(journey, /Out of redeliveries, so moved to errors\. RED-5/);
});

test('HA-1, HA-3: messages stranded by a crash are consumed once after their JMS server migrates', async ({ page }) => {
  await openScenario(page, {
    domain: {
      clusters: [{ name: 'c1' }],
      servers: [{ name: 'ms1', cluster: 'c1' }, { name: 'ms2', cluster: 'c1' }],
      migratableTargets: [{ name: 'movable', userPreferredServer: 'ms1' }],
      stores: [{ name: 'store1', target: 'movable' }],
      jmsServers: [{ name: 'jms1', target: 'movable', store: 'store1' }],
      modules: [{
        name: 'shop', targets: ['c1'], subdeployments: [{ name: 'here', targets: ['jms1'] }],
        queues: [{ name: 'orders', jndiName: 'jms/orders', subdeployment: 'here' }],
      }],
    },
    clients: { producers: [producer(20, { server: 'ms2' })] },
  });
  await press(page, 'Play');
  await inspect(page, 'Queue orders');
  await eventually(() => figures(page, 'Current'), [20]);

  let panel = await inspect(page, 'Server ms1');
  await press(panel, 'Crash');
  await eventually(() => fact(panel, 'State'), 'Crashed');
  await add(page, 'Consumer', { Name: 'packer', Server: 'ms2', Work: 1 });
  await eventually(() => fact(panel, 'Status'), 'Trying to connect');
  assert.deepEqual(await figures(page, 'Delivered'), [0]);

  panel = await inspect(page, 'JMS Server jms1');
  await panel.getByText('20 messages stranded').waitFor();
  await choose(panel, 'Migrate to', 'ms2');
  await eventually(() => fact(panel, 'Runs on'), 'ms2');
  await inspect(page, 'Consumer packer');
  await eventually(() => figures(page, 'Acknowledged'), [20]);
  assert.deepEqual([await figures(page, 'Delivered'), await figures(page, 'Redelivered')], [[20], [0]]);
  await inspect(page, 'Queue orders');
  assert.deepEqual([await figures(page, 'Current'), await figures(page, 'Pending')], [[0], [0]]);
});

test('the message browser pages, filters, moves and deletes', async ({ page }) => {
  await openScenario(page, ordersAndErrors({ producers: [producer(30, { properties: { region: ['EU', 'US', 'US'] } })] }));
  await press(page, 'Play');
  const panel = await inspect(page, 'Queue orders', 'Messages');
  await eventually(() => listedIds(page), [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]);
  await press(panel, 'Next page');
  await press(panel, 'Next page');
  await eventually(() => listedIds(page), [25, 26, 27, 28, 29, 30]);
  assert(await byRole(panel, 'button', 'Next page').isDisabled());

  await field(panel, 'Filter by selector').fill("region = 'EU'");
  await eventually(() => listedIds(page), [1, 4, 7, 10, 13, 16, 19, 22, 25, 28]);
  await press(panel, 'Move matches…');
  await confirm(page, 'Move', { To: 'errors' });
  await eventually(() => listedIds(page), []);

  await field(panel, 'Filter by selector').fill('');
  await messageRows(page).first().click();
  assert.equal(await byRole(panel, 'group', 'Body').locator('pre').innerText(), 'Order 2');
  assert.deepEqual(await accessibilityViolations(page), []);
  await press(panel, 'Delete…');
  await confirm(page, 'Delete');
  await eventually(async () => (await listedIds(page)).slice(0, 3), [3, 5, 6]);

  await inspect(page, 'Queue orders', 'Monitoring');
  await eventually(() => figures(page, 'Current'), [19]);
  await inspect(page, 'Queue errors');
  await eventually(() => figures(page, 'Current'), [10]);
});

test('SEL-14: a selector field shows its mistake and its matches as one types', async ({ page }) => {
  const consumers = [{ name: 'packer', destination: 'jms/orders', autoStart: false }];
  await openScenario(page, ordersAndErrors({ producers: [producer(6, { properties: { amount: [10, 200, 30] } })], consumers }));
  await press(page, 'Play');
  const panel = await inspect(page, 'Consumer packer', 'Configuration');
  await field(panel, 'Selector').pressSequentially('amount > AND 100');
  assert.equal(await panel.locator('mark').innerText(), 'AND');
  await panel.getByText('at character 10').waitFor();
  await field(panel, 'Selector').fill('amount > 100');
  await panel.getByText('Matches 2 of 6 waiting: ID:2, ID:5.').waitFor();

  await page.keyboard.press('Enter');
  await press(await inspect(page, 'Consumer packer', 'Monitoring'), 'Start');
  await eventually(() => figures(page, 'Acknowledged'), [2]);
});

test('PROD-3: a field shows its template\'s value until it is set, and again once it is reset', async ({ page }) => {
  await openScenario(page, oneServer({ templates: [{ name: 'strict', redeliveryLimit: 3 }], queues: [{ name: 'orders', template: 'strict' }] }));
  const panel = await inspect(page, 'Queue orders', 'Configuration');
  await unfold(page, 'Delivery failure');
  const limit = field(panel, 'Redelivery Limit');
  assert.equal(await limit.getAttribute('placeholder'), '3');
  await panel.getByText('From template strict: 3.').waitFor();

  await fillIn(panel, { 'Redelivery Limit': -2 });
  await panel.getByText('Redelivery Limit must be a whole number, -1 or more').waitFor();
  assert(await byRole(page, 'button', 'Undo').isDisabled());
  await fillIn(panel, { 'Redelivery Limit': 7 });
  await press(panel, 'Reset Redelivery Limit');
  await eventually(() => limit.inputValue(), '');
});

test('PAUSE-1: a paused queue refuses a send, and the producer shows the exception', async ({ page }) => {
  await openScenario(page, ordersAndErrors({ producers: [producer(1)] }));
  await press(page, 'Play');
  const panel = await inspect(page, 'Queue orders');
  await eventually(() => figures(page, 'Current'), [1]);
  await press(panel, 'Production');
  await fillIn(await inspect(page, 'Producer shop'), { 'Messages to send': 4 });
  await press(panel, 'Send');
  await eventually(() => figures(page, 'Failed'), [4]);
  await panel.getByText('PAUSE-1').waitFor();

  await press(await inspect(page, 'Queue orders'), 'Production');
  await press(await inspect(page, 'Producer shop'), 'Send');
  await eventually(() => figures(page, 'Sent'), [2]);
});

test('an idle durable subscription is listed with its messages, and can be deleted', async ({ page }) => {
  const consumers = [{ name: 'reader', destination: 'jms/orders', clientId: 'app', subscription: 'all', stopMs: 10 }];
  await openScenario(page, oneServer({ topics: [{ name: 'orders' }] }, { producers: [producer(5, { startMs: 20 })], consumers }));
  await press(page, 'Play');
  const subscriptions = byRole(await inspect(page, 'Topic orders'), 'group', 'Subscriptions');
  await subscriptions.getByText('5 waiting').waitFor();
  await press(subscriptions, 'Delete subscription all');
  await confirm(page, 'Delete subscription');
  await subscriptions.getByText('None.').waitFor();
  await eventually(() => figures(page, 'Current'), [0]);
});

test('SAF-1: messages wait while the link is cut, and arrive once it is mended', async ({ page }) => {
  const scenario = ordersAndErrors({ producers: [producer(5, { destination: 'jms/outbox', autoStart: false })] });
  scenario.domain.servers.push({ name: 'branch' });
  scenario.domain.safAgents = [{ name: 'agent', target: 'branch', defaultRetryDelayBase: 100 }];
  scenario.domain.modules.push({
    name: 'outpost', targets: ['branch'],
    safRemoteContexts: [{ name: 'wan', remote: 'ms1' }],
    safImportedDestinations: [{ name: 'imported', safRemoteContext: 'wan' }],
    safQueues: [{ name: 'outbox', importedDestinations: 'imported', remoteJNDIName: 'jms/orders', localJNDIName: 'jms/outbox' }],
  });
  await openScenario(page, scenario);
  await press(await inspect(page, 'Remote SAF Context wan'), 'Cut');
  await press(await inspect(page, 'Producer shop'), 'Start');
  await press(page, 'Play');
  const panel = await inspect(page, 'Remote SAF Context wan');
  await byRole(panel, 'group', 'Waiting to be forwarded').getByText('5 messages').waitFor();
  await press(panel, 'Mend');
  await inspect(page, 'Queue orders');
  await eventually(() => figures(page, 'Current'), [5]);
});

test('a filter searches a large backlog one stretch at a time', async ({ page }) => {
  await openScenario(page, ordersAndErrors({ producers: [producer(41_000, { deliveryMode: 'Non-Persistent', correlationId: 'c{n}' })] }));
  await press(page, 'Play');
  await inspect(page, 'Queue orders');
  await eventually(() => figures(page, 'Current'), [41_000]);
  await press(page, 'Pause');
  const panel = await inspect(page, 'Queue orders', 'Messages');
  await field(panel, 'Filter by selector').fill("JMSCorrelationID = 'c40500'");
  for (const stretch of ['Searched 1–20,000', 'Searched 20,001–40,000']) {
    await panel.getByText(stretch).waitFor();
    assert.deepEqual(await listedIds(page), []);
    await press(panel, 'Next page');
  }
  await eventually(() => listedIds(page), [40_500]);
});

for (const colorScheme of ['light', 'dark']) {
  test.describe(() => {
    test.use({ colorScheme });

    test(`the panels are accessible in the ${colorScheme} theme`, async ({ page }) => {
      await unfold(page, 'JMS dialect');
      assert.deepEqual(await accessibilityViolations(page), []);
      for (const [title, tab] of [['Connection Factory factory'], ['Distributed Queue orders', 'Monitoring'], ['Producer web-shop', 'Configuration']]) {
        await inspect(page, title, tab);
        assert.deepEqual(await accessibilityViolations(page), [], title);
      }
      await choose(page, 'Add', 'Consumer');
      assert.deepEqual(await accessibilityViolations(page), []);
    });
  });
}
