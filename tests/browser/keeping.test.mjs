// Whatever is left for something else waits in memory: a workspace, a visit, and the domain behind Show me.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { deflateSync } from 'node:zlib';

import { accessibilityViolations, eventually, test } from './harness.mjs';
import { byRole } from './panels.mjs';
import { button, choose, dropFile, isOpen, ledgerShows, notice, openScenario, playToEnd, rename, smallScenario, stored } from './sandbox.mjs';

const FLEETING = smallScenario('Fleeting', {
  clients: { producers: [{ name: 'shop', destination: 'jms/orders', count: 4, everyMs: 10, deliveryMode: 'Non-Persistent' }] },
  untilMs: 100,
});
const MODEL = 'topology:\n  Name: imported\n  Server:\n    ms1: {}\nresources:\n  JMSServer:\n    jms1:\n      Target: ms1\n';
const linkTo = (url, scenario) => `${url}#scenario=1.${deflateSync(JSON.stringify(scenario)).toString('base64url')}`;
const noLimit = (page) => page.getByRole('dialog').getByRole('region', { name: /redelivery limit/ });
const openAdvice = (page) => page.getByRole('button', { name: /^Advice \d+$/ }).click();

async function showMe(page) {
  await openAdvice(page);
  await button(noLimit(page), 'Show me').first().click();
  await page.getByText('This is a copy of your domain.').waitFor();
}

/** Whether the browser would ask before it leaves the page. */
const wouldAsk = (page) => page.evaluate(() => !dispatchEvent(new Event('beforeunload', { cancelable: true })));

test('Examples, Import and Duplicate keep the open workspace, with its non-persistent messages and undo steps', async ({ page }) => {
  await openScenario(page, FLEETING);
  await playToEnd(page);
  await rename(page, 'Mine');
  const ways = {
    Selectors: async () => {
      await button(page, 'Examples').click();
      await button(page.getByRole('dialog'), 'Selectors').click();
    },
    imported: async () => {
      await dropFile(page, 'model.yaml', MODEL);
      await button(page.getByRole('dialog'), 'Close').click();
    },
    'Mine copy': () => choose(page, 'Duplicate'),
  };
  for (const [name, leave] of Object.entries(ways)) {
    await leave();
    await isOpen(page, name);
    await choose(page, 'Mine');
    await isOpen(page, 'Mine');
    await ledgerShows(page, { sent: 4, waiting: 4 });
  }
  await button(page, 'Undo').click();
  await eventually(async () => (await stored(page)).entry.name, 'Fleeting');
  assert.equal(await wouldAsk(page), false);
});

test('Fix inside Show me edits the real domain', async ({ page }) => {
  await openScenario(page, FLEETING);
  await playToEnd(page);
  await showMe(page);
  assert.deepEqual(await accessibilityViolations(page), []);
  await openAdvice(page);
  await button(noLimit(page), 'Fix…').first().click();
  await button(page, 'Apply').click();
  await page.getByText(/^Made .*, as one undo step/).waitFor();
  await page.keyboard.press('Escape');
  await isOpen(page, 'Fleeting');
  await ledgerShows(page, { waiting: 4 });
  await eventually(async () => (await stored(page)).entry.scenario.includes('redeliveryLimit'), true);
  assert.doesNotMatch((await stored(page)).entry.scenario, /show-me/);
});

test('an export inside Show me is of the real domain', async ({ page }) => {
  await openScenario(page, FLEETING);
  await showMe(page);
  await byRole(page, 'treeitem', 'Connection Factory show-me').waitFor();
  await choose(page, 'Export for WebLogic…');
  await page.getByRole('tab', { name: /WDT/ }).click();
  const model = await page.getByRole('group', { name: /^Preview of/ }).textContent();
  assert.match(model, /orders/);
  assert.doesNotMatch(model, /show-me/);
});

test('from a link, Show me and Go back keeps the visit and its edits, and so does leaving it', async ({ blankPage: page, url }) => {
  await page.goto(linkTo(url, FLEETING));
  await ledgerShows(page, { waiting: 4 });
  assert.equal(await wouldAsk(page), false);
  await rename(page, 'Edited');
  await showMe(page);
  await button(page, 'Go back').click();
  await isOpen(page, 'Edited');
  await ledgerShows(page, { waiting: 4 });
  assert.deepEqual(await page.evaluate(() => indexedDB.databases()), []);

  await button(page, 'Go to my workspaces').click();
  await notice(page, 'waits in the workspace menu').waitFor();
  assert.equal(await wouldAsk(page), true);
  await choose(page, 'Edited');
  await button(page, 'Keep as a workspace').click();
  await page.getByText('Saved in this browser').waitFor();
  await ledgerShows(page, { waiting: 4 });
  assert.equal(await wouldAsk(page), false);
  await button(page, 'Undo').click();
  await isOpen(page, 'Fleeting');
});

test('a restore on a page that opened from a link lists the workspaces', async ({ blankPage: page, url }) => {
  await page.goto(linkTo(url, FLEETING));
  await isOpen(page, 'Fleeting');
  await dropFile(page, 'backup.json', readFileSync(new URL('fixtures/backup-1.json', import.meta.url), 'utf8'));
  await notice(page, 'Added 1 workspace').waitFor();
  await choose(page, 'Format 1');
  await notice(page, '5 persistent messages').waitFor();
});
