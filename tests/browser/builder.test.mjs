import assert from 'node:assert/strict';

import { accessibilityViolations, eventually, test } from './harness.mjs';
import { add, byRole, choose, confirm, fact, field, figures, fillIn, inspect, inspector, openEmptyWorkspace, press, treeItem } from './panels.mjs';

const MEMBERS = ['jms1@orders', 'jms2@orders', 'jms3@orders'];

async function buildCluster(page) {
  await openEmptyWorkspace(page);
  await press(page, 'Add a cluster with a distributed queue');
  await confirm(page, 'Add');
}

async function waitingOnMembers(page, expected) {
  await inspect(page, 'Distributed Queue orders', 'Monitoring');
  await eventually(() => figures(page, 'Current', MEMBERS), expected);
}

async function rowAction(page, title, name, item) {
  await treeItem(page, title).hover();
  await choose(treeItem(page, title), `Actions for ${name}`, item);
}

test('LB-2: one action builds a cluster that spreads 300 messages evenly', async ({ page }) => {
  await buildCluster(page);
  await add(page, 'Producer', { Count: 300, Every: 1 });
  await waitingOnMembers(page, [100, 100, 100]);
});

test('undo and redo step through edits, by button and by key', async ({ page }) => {
  await buildCluster(page);
  await add(page, 'Server');
  const affinity = field(await inspect(page, 'Connection Factory factory'), 'Server Affinity Enabled');
  await affinity.check();

  await page.keyboard.press('Control+z');
  await eventually(() => affinity.isChecked(), false);
  await press(page, 'Undo');
  await treeItem(page, 'Server ms4').waitFor({ state: 'detached' });
  await press(page, 'Undo');
  await byRole(page, 'heading', 'Build a domain').waitFor();
  assert(await byRole(page, 'button', 'Undo').isDisabled());

  await page.keyboard.press('Control+Shift+z');
  await treeItem(page, 'Server ms3').waitFor();
  await press(page, 'Redo');
  await press(page, 'Redo');
  await treeItem(page, 'Server ms4').waitFor();
  await eventually(() => affinity.isChecked(), true);
  assert(await byRole(page, 'button', 'Redo').isDisabled());
});

test('TGT-7: a plain queue gets its subdeployment, and on two JMS servers it is named and fails to deploy', async ({ page }) => {
  await buildCluster(page);
  await add(page, 'Queue', { Name: 'audit', 'JMS Server': 'jms2' });
  await fillIn(await inspect(page, 'Subdeployment on-jms2'), { jms3: true });

  const banner = page.getByRole('alert').filter({ hasText: '1 deployment failed; the rest runs' });
  assert.match(await banner.innerText(), /Queue audit: .*exactly one JMS server.*jms2 and jms3.*TGT-7/s);
  assert.equal(await treeItem(page, 'Queue audit').getAttribute('aria-description'), 'Has an error');
  assert(await byRole(page, 'button', 'Step').isEnabled());
  await press(banner, 'Show');
  await inspector(page).getByText('Give it a subdeployment aimed at one JMS server, or make it a distributed queue.').waitFor();
  assert.deepEqual(await accessibilityViolations(page), []);

  await fillIn(await inspect(page, 'Subdeployment on-jms2'), { jms2: false });
  await banner.waitFor({ state: 'detached' });
  const queue = await inspect(page, 'Queue audit', 'Monitoring');
  await eventually(() => fact(queue, 'JMS Server'), 'jms3 on ms3');
});

test('TGT-13: the add dialog foresees a JNDI clash, and refuses a name that is taken or a number that is none', async ({ page }) => {
  await buildCluster(page);
  await choose(page, 'Add', 'Distributed Topic');
  const dialog = page.getByRole('dialog');
  await field(dialog, 'Name').fill('news');
  await eventually(() => field(dialog, 'JNDI Name').inputValue(), 'jms/news');
  await fillIn(dialog, { 'JNDI Name': 'jms.orders' });
  await dialog.getByText(/already taken in cluster1 by distributed queue orders.*TGT-13/).waitFor();
  await field(dialog, 'Name').fill('orders');
  await press(dialog, 'Add');
  await dialog.getByText('The distributed queue orders already has that name.').waitFor();
  await press(dialog, 'Cancel');

  await choose(page, 'Add', 'Producer');
  await field(dialog, 'Count').fill('many');
  await page.keyboard.press('Enter');
  await dialog.getByText('Count must be a whole number, 0 or more').waitFor();
  assert.equal(await treeItem(page, 'Producer producer1').count(), 0);
  await field(dialog, 'Count').fill(' 6 ');
  await page.keyboard.press('Enter');
  await waitingOnMembers(page, [2, 2, 2]);
});

test('an edit that would destroy messages asks first', async ({ page }) => {
  await buildCluster(page);
  await add(page, 'Producer', { Count: 30, Every: 1 });
  await waitingOnMembers(page, [10, 10, 10]);

  const targets = await inspect(page, 'Subdeployment jms-servers');
  await field(targets, 'jms3').click();
  await byRole(page, 'dialog', 'Delete 10 messages?').getByText('jms3@orders: 10 messages').waitFor();
  await confirm(page, 'Cancel');
  assert(await field(targets, 'jms3').isChecked());
  await waitingOnMembers(page, [10, 10, 10]);

  await rowAction(page, 'JMS Server jms3', 'jms3', 'Delete');
  await confirm(page, 'Delete 10 messages');
  await treeItem(page, 'JMS Server jms3').waitFor({ state: 'detached' });
  await eventually(() => figures(page, 'Current'), [20]);

  await press(page, 'Undo');
  await waitingOnMembers(page, [10, 10, 10]);
  await page.reload();
  await waitingOnMembers(page, [10, 10, 10]);
});

test('a rename keeps the messages, the focus and the selection, through undo and a reload', async ({ page }) => {
  await buildCluster(page);
  await add(page, 'Producer', { Count: 30, Every: 1 });
  await waitingOnMembers(page, [10, 10, 10]);
  await treeItem(page, 'Distributed Queue orders').press('F2');
  await confirm(page, 'Rename', { Name: 'sales' });
  await eventually(() => page.evaluate(() => document.activeElement.ariaLabel), 'Distributed Queue sales');
  await press(page, 'Undo');
  await byRole(inspector(page), 'heading', 'orders').waitFor();
  await press(page, 'Redo');
  await byRole(inspector(page), 'heading', 'sales').waitFor();

  await treeItem(page, 'Connection Factory factory').press('Delete');
  await page.getByText('Undo brings it back').waitFor();
  await press(page, 'Undo');
  await treeItem(page, 'Connection Factory factory').waitFor();
  assert.equal(await page.getByText('Undo brings it back').count(), 0);

  await page.reload();
  await inspect(page, 'Distributed Queue sales', 'Monitoring');
  await eventually(() => figures(page, 'Current', ['jms1@sales', 'jms2@sales', 'jms3@sales']), [10, 10, 10]);
});

test('HA-3: one action makes a JMS server migratable, and its messages go with it', async ({ page }) => {
  await buildCluster(page);
  await add(page, 'Producer', { Count: 9, Every: 1 });
  await waitingOnMembers(page, [3, 3, 3]);
  const panel = await inspect(page, 'JMS Server jms1');
  await press(panel, 'Make it migratable');
  await choose(panel, 'Migrate to', 'ms3');
  await eventually(() => fact(panel, 'Runs on'), 'ms3');
  await waitingOnMembers(page, [3, 3, 3]);
});

test('LB-2: a message picked on the stage says why it went to its member', async ({ page }) => {
  await buildCluster(page);
  await add(page, 'Producer', { Count: 3, Every: 1 });
  await waitingOnMembers(page, [1, 1, 1]);
  await page.getByRole('button', { name: /^Message ID:2,/ }).click();
  await byRole(inspector(page), 'heading', 'ID:2').waitFor();
  const journey = await byRole(inspector(page), 'group', 'Journey').innerText();
  assert.match(journey, /ms1 chose jms2@orders\.\s+.*jms2@orders\s+Chosen\s+jms1@orders\s+not its turn in Round-Robin LB-2/s);
});

test('the tree renames, duplicates and deletes by keyboard, and the JNDI tree follows', async ({ page }) => {
  await buildCluster(page);
  await treeItem(page, 'JMS Server jms1').click();
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('F2');
  await page.getByRole('dialog').waitFor();
  await page.keyboard.type('<b>west</b>');
  await page.keyboard.press('Enter');
  await byRole(inspector(page), 'heading', '<b>west</b>').waitFor();

  await rowAction(page, 'Distributed Queue orders', 'orders', 'Duplicate…');
  await confirm(page, 'Duplicate');
  await byRole(page, 'tab', 'JNDI').click();
  await treeItem(page, '<b>west</b>@jms/orders2, on <b>west</b>').click();
  await byRole(inspector(page), 'heading', '<b>west</b>@orders2').waitFor();

  await byRole(page, 'tab', 'Domain').click();
  await treeItem(page, 'Distributed Queue orders2').press('Delete');
  await treeItem(page, 'Distributed Queue orders2').waitFor({ state: 'detached' });
  await treeItem(page, 'Cluster cluster1').press('ArrowLeft');
  await treeItem(page, 'Server ms1').waitFor({ state: 'detached' });
});

test('Enter submits all that was typed, even when rendering lags behind the keys', async ({ page }) => {
  await buildCluster(page);
  // Yew takes every render to be slow, and so puts the next one off with a timer.
  await page.evaluate(() => {
    const [{ now }, later] = [Date, setTimeout];
    let aheadMs = 0;
    Date.now = () => now() + (aheadMs += 20);
    window.setTimeout = (callback, ms = 0) => later(callback, ms + 30);
  });
  await treeItem(page, 'JMS Server jms1').press('F2');
  await eventually(() => page.evaluate(() => document.activeElement.value), 'jms1');
  await page.keyboard.type('western-warehouse');
  await page.keyboard.press('Enter');
  await treeItem(page, 'JMS Server western-warehouse').waitFor();
});

test('every kind can be added, and its whole form opens', async ({ page }) => {
  await buildCluster(page);
  await choose(page, 'Add', 'Something else…');
  const kinds = await page.locator('.kinds button').evaluateAll((buttons) => buttons.map((button) => button.ariaLabel));
  assert.equal(kinds.length, 32);
  await page.keyboard.press('Escape');
  // Some 300 clicks, which are many times faster from within the page.
  const opened = await page.evaluate(async (kinds) => {
    const until = async (read) => {
      for (;;) {
        await new Promise((resolve) => setTimeout(resolve));
        if (read()) return read();
      }
    };
    const find = (selector, name) => [...document.querySelectorAll(selector)].find((it) => (it.ariaLabel ?? it.textContent).trim().startsWith(name));
    const click = async (selector, name = '') => (await until(() => find(selector, name))).click();
    const inspector = document.querySelector('aside[aria-label=Inspector]');
    const opened = [];
    for (const kind of kinds) {
      await click('.navigator-head button', 'Add');
      await click('[role=menuitem]', 'Something else…');
      await click(`.kinds button[aria-label="${kind}"]`);
      await click('dialog button[type=submit]', 'Add');
      await until(() => !document.querySelector('dialog') && inspector.innerText.startsWith(kind));
      const configuration = find('aside [role=tab]', 'Configuration');
      configuration?.click();
      await until(() => configuration?.ariaSelected !== 'false');
      for (let folded; (folded = inspector.querySelector('h3 button[aria-expanded=false]')); ) {
        folded.click();
        await until(() => folded.ariaExpanded === 'true');
      }
      if (inspector.querySelector('.field')) opened.push(kind);
    }
    return opened;
  }, kinds);
  assert.deepEqual(opened, kinds);
});
