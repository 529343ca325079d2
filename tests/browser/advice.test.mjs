import assert from 'node:assert/strict';

import { accessibilityViolations, browserTest } from './harness.mjs';
import { byRole, eventually, inspect, openScenario, press, unfold } from './panels.mjs';
import { ledgerShows, setSpeed } from './sandbox.mjs';

const domain = {
  clusters: [{ name: 'c1' }],
  servers: [{ name: 'ms1', cluster: 'c1' }, { name: 'ms2', cluster: 'c1' }],
  jmsServers: [{ name: 'jms1', target: 'ms1' }, { name: 'jms2', target: 'ms2' }],
  modules: [{ name: 'm', targets: ['c1'], distributedQueues: [{ name: 'work', jndiName: 'jms/work' }] }],
};
const openAdvice = (page) => page.getByRole('button', { name: /^Advice \d+$/ }).click();

browserTest('ha_01 Show me strands messages on a copy, and Fix removes the advice until it is undone', async ({ page }) => {
  await openScenario(page, { domain });
  await openAdvice(page);
  const stores = byRole(page, 'region', 'A store cannot migrate');
  assert.equal(await stores.getByRole('listitem').count(), 2);
  assert.deepEqual(await accessibilityViolations(page), []);
  // The next row's button slides under the second click.
  await byRole(byRole(stores, 'listitem', 'JMS Server jms1'), 'button', 'Fix').dblclick({ delay: 50 });
  await eventually(() => stores.getByRole('listitem').count(), 1);
  await page.getByRole('status').getByText(/Add migratable target .* Change JMS server jms1/).waitFor();
  await page.keyboard.press('Escape');
  await press(page, 'Undo');

  await openAdvice(page);
  await press(byRole(stores, 'listitem', 'JMS Server jms1'), 'Show me');
  await page.getByText('Ten persistent messages wait when their server crashes').first().waitFor();
  await setSpeed(page, 'Max');
  await ledgerShows(page, { sent: 10, stranded: 10 });
});

browserTest('red_03 a resource shows its own advice, and its fix adds an error destination', async ({ page }) => {
  await openScenario(page, { domain });
  const panel = await inspect(page, 'Distributed Queue work', 'Configuration');
  await unfold(page, 'Advice (1)');
  await press(panel, 'Fix');
  await byRole(page, 'treeitem', 'Distributed Queue work-errors').waitFor();
  assert.equal(await panel.getByText('No redelivery limit').count(), 0);
});
