// Spring clients: their connections on the stage, and their code in the inspector.

import assert from 'node:assert/strict';

import { eventually, isAccessibleInBothThemes, test } from './harness.mjs';
import { fact, field, inspect, unfold } from './panels.mjs';
import { openScenario, playToEnd } from './sandbox.mjs';

const domain = {
  clusters: [{ name: 'c' }],
  servers: [{ name: 'ms1', cluster: 'c' }, { name: 'ms2', cluster: 'c' }],
  jmsServers: [{ name: 'jms1', target: 'ms1' }, { name: 'jms2', target: 'ms2' }],
  modules: [{ name: 'm', targets: ['c'], distributedQueues: [{ name: 'orders', jndiName: 'jms/orders' }] }],
};
const shop = { name: 'shop', destination: 'jms/orders', sendWith: 'JmsTemplate', everyMs: 600, body: '"<b>x</b>' };
const card = (page, name) => page.locator(`[data-client="${name}"]`);
const shows = (locator, text) => locator.locator('text', { hasText: text }).first().waitFor();

test('SPR-1: a template has closed its connection between two sends, and its code keeps a body as text', async ({ page }) => {
  await openScenario(page, { name: 'Template', domain, clients: { producers: [shop] }, untilMs: 1700 });
  await playToEnd(page);
  await shows(card(page, 'shop'), 'Spring · 3 connections');
  await shows(card(page, 'shop'), 'closed');
  await page.locator('[data-wire="unused"]').first().waitFor({ state: 'attached' });
  assert.equal(await page.locator('[data-wire="firm"]').count(), 0);
  const panel = await inspect(page, 'Producer shop', 'Monitoring');
  assert.equal(await fact(panel, 'Connections opened'), '3');
  assert.match(await panel.getByRole('region', { name: 'Spring code' }).textContent(), /destination, "\\"<b>x<\/b>"\);/);
  await isAccessibleInBothThemes(page);
});

test('SPR-10: a container shows what it has lost, and its code follows the form', async ({ page }) => {
  const packer = { name: 'packer', destination: 'jms/orders', receiveWith: 'SpringContainer', failRate: 1 };
  await openScenario(page, { name: 'Container', domain, clients: { producers: [shop], consumers: [packer] }, untilMs: 700 });
  await playToEnd(page);
  await shows(card(page, 'packer'), '2 lost in work');
  const panel = await inspect(page, 'Consumer packer', 'Configuration');
  await unfold(page, 'Receiving and Spring');
  await field(panel, 'Receive With').selectOption('SpringBootContainer');
  await eventually(() => field(panel, 'Acknowledge Mode').inputValue(), 'Transacted');
  await panel.getByRole('region', { name: 'Spring code' }).getByText('@JmsListener').waitFor();
});
