// A running server's figures in the page, and the page's own in that form.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';

import { ROOT, accessibilityViolations, eventually, test } from './harness.mjs';
import { field, inspect, openScenario } from './panels.mjs';
import { button, downloaded, dumpDatabase, ledgerShows, playToEnd } from './sandbox.mjs';

const ANSWER = readFileSync(path.join(ROOT, 'tests/fixtures/shop-runtime/runtime.json'), 'utf8');
const DOMAIN = {
  clusters: [{ name: 'east' }],
  servers: ['east1', 'east2'].map((name) => ({ name, cluster: 'east' })),
  jmsServers: [1, 2].map((number) => ({ name: `jms${number}`, target: `east${number}` })),
  modules: [
    {
      name: 'Orders',
      targets: ['east'],
      subdeployments: [{ name: 'both', targets: ['jms1', 'jms2'] }],
      distributedQueues: [{ name: 'orders', jndiName: 'jms/orders', subdeployment: 'both', messageLoggingEnabled: true }],
    },
  ],
};

async function fillIn(page, answer) {
  await button(page, 'Bring your domain').click();
  await field(page, 'Or paste XML, YAML or JSON').fill(answer);
  await button(page, 'Import the text').click();
  await button(page, 'Fill in this workspace').click();
}

test('a pasted answer fills the open workspace in, is explained, and is one undo step', async ({ page }) => {
  await openScenario(page, { domain: DOMAIN });
  await fillIn(page, ANSWER);
  await ledgerShows(page, { waiting: 4120 });
  const inspector = await inspect(page, 'Distributed Queue orders', 'Monitoring');
  await inspector.getByText('jms2@orders holds 4,120 messages and has no consumer').waitFor();
  await button(inspector, 'Runtime JSON').click();
  assert.match(await page.getByRole('dialog').getByRole('textbox').inputValue(), /"messagesCurrentCount": 4120/);
  assert.deepEqual(await accessibilityViolations(page), []);
  await page.keyboard.press('Escape');
  await button(page, 'Undo').click();
  await button(page.getByRole('dialog'), 'Restart').click();
  await ledgerShows(page, { waiting: 0 });
});

test('a backlog of 400,000 is stored in one row and is the same after a reload', async ({ page }) => {
  await openScenario(page, { domain: DOMAIN });
  await fillIn(page, ANSWER.replace('4120', '400000'));
  await ledgerShows(page, { waiting: 400_000 });
  await eventually(async () => (await dumpDatabase(page)).records.some(([, row]) => JSON.parse(row).count === 400_000), true);
  await page.reload();
  await ledgerShows(page, { waiting: 400_000 });
});

test("a JMS server's life-cycle log is downloaded", async ({ page }) => {
  const producers = [{ name: 'till', destination: 'jms/orders', count: 10, everyMs: 100 }];
  await openScenario(page, { domain: DOMAIN, clients: { producers }, untilMs: 2000 });
  await playToEnd(page);
  await button(await inspect(page, 'JMS Server jms1', 'Monitoring'), 'Message log').click();
  const { name, text } = await downloaded(page, () => button(page.getByRole('dialog'), 'Download').click());
  assert.equal(name, 'jms1.jms.messages.log');
  assert.match(text, /<Orders!jms1@orders> <Produced>/);
});
