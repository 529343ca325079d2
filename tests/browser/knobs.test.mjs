// The first minute, knobs wherever they stand, and captions in front of a class.

import assert from 'node:assert/strict';
import { deflateSync } from 'node:zlib';

import { expect } from '@playwright/test';

import { accessibilityViolations, eventually, isAccessibleInBothThemes, test } from './harness.mjs';
import { SIZES, illegible } from './legibility.mjs';
import { byRole, confirm, field, inspect, inspector, press } from './panels.mjs';
import { button, clock, holdWrites, isOpen, ledger, ledgerShows, openScenario, playToEnd } from './sandbox.mjs';
import { cluster, consumer, producer } from './stage-scenes.mjs';

const lead = (page) => byRole(page, 'region', 'Caption and knobs');
const says = (page, text) => lead(page).getByText(text).waitFor();
const received = (page) => page.locator('[data-member]').evaluateAll((all) => all.map((one) => Number(one.dataset.received)));
const MARKUP = '<img src=x onerror=alert(1)>';

/** LB-18: once the sender has reconnected, only the member on its own server gets any more. */
async function onlyTheFirstMemberGrows(page) {
  const [first] = await received(page);
  await eventually(async () => (await received(page))[0] > first, true);
  const before = await received(page);
  await eventually(async () => (await received(page))[0] > before[0] + 3, true);
  assert.deepEqual((await received(page)).slice(1), before.slice(1));
}

test.describe(() => {
  test.use({ panels: null });

  test('a first visit has at most 25 controls, and one click sends every order to one server and says why', async ({ page }) => {
    await says(page, 'JMS lets programs hand each other work as messages');
    await eventually(async () => (await ledger(page)).consumed > 0, true);
    const controls = await page.locator(':is(button, a[href], input, select, textarea, summary):visible').count();
    assert(controls <= 25, `${controls} controls`);
    assert.deepEqual([await page.getByRole('tree').count(), await inspector(page).count()], [0, 0]);
    await isAccessibleInBothThemes(page);

    await field(page, 'Server affinity').press('Space');
    await says(page, 'The shop connects to ms1, so ms1 gets every order');
    await onlyTheFirstMemberGrows(page);
    await press(page, 'Crash a server');
    await page.locator('[data-server="ms2"][data-state="crashed"]').waitFor();

    await press(page, 'Build');
    await page.getByRole('tree').waitFor();
    await page.reload();
    await page.getByRole('tree').waitFor();
    await button(page, 'Start ms2 again').waitFor();
    assert(await field(page, 'Server affinity').isChecked());
    await byRole(page, 'group', 'Ledger').getByText('since the reload').waitFor();
  });

  test.describe(() => {
    test.use({ viewport: SIZES.phone, hasTouch: true });

    test('on a phone the workspace has a name, the knobs turn, and Import, Examples and Hands-on can be used', async ({ page }) => {
      await isOpen(page, 'Load balancing');
      assert((await button(page, 'Workspace').getByText('Load balancing').boundingBox()).width > 60);
      await field(page, 'Server affinity').tap();
      await says(page, 'ms1 gets every order');
      await button(page, 'Bring your domain').tap();
      await page.keyboard.press('Escape');
      await button(page, 'Examples').tap();
      await page.getByRole('dialog').getByRole('button', { name: /^Hands-on/ }).tap();
      await button(page, 'Call').tap();
      for (const part of ['[data-member="orders"]', '.transcript > li']) await expect(page.locator(part)).toBeInViewport({ ratio: 0.99 });
    });
  });
});

test('an attribute is pinned as a knob, which works in an embed, and whose label stays text', async ({ page, context }) => {
  await openScenario(page, cluster({ producers: [producer({ everyMs: 100 })] }));
  await inspect(page, 'Connection Factory spread');
  await press(inspector(page), 'Pin Server Affinity Enabled');
  await page.locator('.stage-frame').click({ position: { x: 2, y: 2 } });
  await inspector(page).getByRole('button', { name: /^Knobs/ }).click();
  await field(page, 'Label of knob 1').fill(MARKUP);
  await page.keyboard.press('Enter');
  await field(lead(page), MARKUP).waitFor();
  await press(page, 'Share');
  const embed = await context.newPage();
  await embed.goto((await field(page, 'Embed in a page or slide').inputValue()).match(/src="(.*?)"/)[1]);
  await eventually(async () => (await received(embed))[2] > 0, true);
  await field(embed, MARKUP).click();
  await says(embed, 'Reconnected shop.');
  await onlyTheFirstMemberGrows(embed);
});

test('LB-18: a knob reconnects a client that connected while the disk was behind', async ({ page }) => {
  const controls = [{ label: 'Affinity', type: 'switch', kind: 'connectionFactory', name: 'spread', attribute: 'serverAffinityEnabled' }];
  await openScenario(page, { ...cluster({ producers: [producer({ everyMs: 100 })] }), controls });
  const release = await holdWrites(page);
  await press(page, 'Step');
  await field(lead(page), 'Affinity').click();
  assert.equal((await ledger(page)).sent, 0);
  await release();
  await says(page, 'Reconnected shop.');
  await press(page, 'Play');
  await onlyTheFirstMemberGrows(page);
});

test('a caption is written on the page, and a script step is changed there', async ({ page }) => {
  await openScenario(page, { ...cluster({ script: [{ atMs: 100, do: 'crash', server: 'ms2' }] }), untilMs: 200 });
  await press(page, 'Script');
  await press(page, 'Change the step Crash at 0:00.100');
  assert(await page.getByRole('dialog').locator('optgroup').count() > 3);
  await confirm(page, 'Save', { Server: 'ms3' });
  await press(page, 'Add a caption');
  await confirm(page, 'Add', { Text: MARKUP, 'It speaks of': 'server ms3' });
  await playToEnd(page);
  await says(page, MARKUP);
  await page.locator('[data-server="ms3"][data-state="crashed"].selected').waitFor();
});

test('a presenter steps through captions with arrow keys or a clicker, and the run waits before each', async ({ blankPage: page, url }) => {
  const captions = [
    { atMs: 0, text: 'Orders flow.' },
    { atMs: 600, kind: 'server', name: 'ms2', text: 'ms2 dies.' },
    { atMs: 60_000, kind: 'consumer', name: 'packer', text: 'Much later.' },
  ];
  const scenario = { ...cluster({ producers: [producer()], consumers: [consumer()], script: [{ atMs: 600, do: 'crash', server: 'ms2' }] }), captions };
  await page.setViewportSize(SIZES.projector);
  await page.goto(`${url}#scenario=1.${deflateSync(JSON.stringify(scenario)).toString('base64url')}`);
  await press(page, 'Presenter mode');
  await press(page, 'Previous caption');
  await press(page, 'Previous caption');
  await eventually(() => clock(page), '0:00.599');
  await says(page, 'Orders flow.');
  await page.keyboard.press('ArrowRight');
  await page.locator('[data-server="ms2"][data-state="crashed"].selected').waitFor();
  await says(page, 'ms2 dies.');
  await page.keyboard.press('PageDown');
  await page.locator('[data-client="packer"].selected').waitFor();
  await eventually(async () => (await clock(page)).startsWith('1:0'), true);
  assert.deepEqual([await page.evaluate(illegible, 16), await accessibilityViolations(page)], [[], []]);
  await page.keyboard.press('PageUp');
  await page.keyboard.press('ArrowLeft');
  await says(page, 'Orders flow.');
  await page.locator('[data-server="ms2"][data-state="running"]').waitFor();
});

test('a notice covers no control, the ledger keeps to one row at five digits, and a table holds names of 60 letters', async ({ page }) => {
  const name = 'OrderFulfilmentServiceWithANameThatGoesOnAndOnForEuropeWest7';
  const producers = [producer({ name, count: 50_000, everyMs: 0, deliveryMode: 'Non-Persistent' })];
  await openScenario(page, { ...cluster({ producers, consumers: [consumer({ name: `${name.slice(1)}x`, workMs: 0 })] }), untilMs: 100 });
  await playToEnd(page);
  await ledgerShows(page, { sent: 50_000 });
  const boxes = (all) => all.evaluateAll((all) => all.map((one) => one.getBoundingClientRect().toJSON()));
  assert.equal(new Set((await boxes(byRole(page, 'group', 'Ledger').getByRole('button'))).map(({ y }) => y)).size, 1);
  await press(page, 'Charts');
  // In one read, since the stage is laid out anew as the drawer opens.
  const covered = await page.locator(':is(button, input, select, .chart, .stage-frame):visible:not(.notice *)').evaluateAll((all) => {
    const notice = document.querySelector('.notice').getBoundingClientRect();
    const others = all.map((one) => one.getBoundingClientRect().toJSON());
    return others.filter((box) => box.left < notice.right && box.right > notice.left && box.top < notice.bottom && box.bottom > notice.top);
  });
  assert.deepEqual(covered, []);
  await press(page, 'Show as tables');
  assert.equal(await page.locator('.stage table').evaluateAll((all) => all.filter((table) => table.offsetWidth > table.closest('.stage').offsetWidth).length), 0);
});
