// Comparisons and charts.

import assert from 'node:assert/strict';

import { accessibilityViolations, eventually, test } from './harness.mjs';
import { byRole, choose, confirm, field, fillIn, inspect, press, treeItem } from './panels.mjs';
import { button, clock, downloaded, dumpDatabase, isOpen, openScenario, playToEnd, setSpeed, smallScenario, stored } from './sandbox.mjs';

const view = (page) => page.locator('dialog:has(.compare)');
const side = (page, name) => byRole(page, 'region', `Side ${name}`);
const chart = (within, name) => byRole(within, 'region', name);

/** A chart's CSV, as rows of cells. */
async function csv(page, within, name) {
  const file = await downloaded(page, () => choose(within, `Save ${name}`, 'Save as CSV'));
  assert.equal(file.name, `${name.toLowerCase().replaceAll(' ', '-')}.csv`);
  return file.text.slice(1).trimEnd().split('\r\n').map((line) => JSON.parse(`[${line.replace(/,(?=,|$)/g, ',null')}]`));
}

const column = (rows, head) => rows.slice(1).map((row) => row[rows[0].indexOf(head)]);

/** Ten messages a second for three seconds, and a consumer that needs 50 ms for each. */
function steady(name, producer = {}, consumer = {}) {
  const producers = [{ name: 'shop', destination: 'jms/orders', everyMs: 100, count: 30, ...producer }];
  const consumers = [{ name: 'packer', destination: 'jms/orders', workMs: 50, ...consumer }];
  return smallScenario(name, { clients: { producers, consumers }, untilMs: 3000 });
}

test('two clicks compare an attribute on one clock, and the workspace is left alone', async ({ page }) => {
  await page.emulateMedia({ reducedMotion: 'no-preference' });
  await button(page, 'Pause').click();
  await eventually(async () => (await stored(page)).run.controls.playing, false);
  const before = await dumpDatabase(page);
  await inspect(page, 'Connection Factory factory');
  await press(page, 'Compare Server Affinity Enabled');
  await byRole(page, 'menuitem', 'on').click();
  assert.deepEqual(await view(page).locator('mark').allTextContents(), ['off', 'on']);
  await setSpeed(view(page), '10');
  await eventually(async () => (await clock(view(page))) > '0:05', true);
  await press(view(page), 'Pause');

  const share = await csv(page, view(page), 'Share');
  const [spread, local] = [column(share, 'off: received'), column(share, 'on: received')];
  const sent = spread[0] + spread[1] + spread[2];
  assert.deepEqual(local, [sent, 0, 0]);
  assert.deepEqual(spread, [2, 1, 0].map((ahead) => Math.floor((sent + ahead) / 3)));

  await side(page, 'A').getByRole('button', { name: 'Crash ms2' }).press('Enter');
  await side(page, 'B').getByRole('button', { name: 'Start ms2' }).waitFor();
  await press(view(page), 'Restart');
  await eventually(() => clock(view(page)), '0:00.000');
  await side(page, 'B').getByRole('button', { name: 'Crash ms2' }).waitFor();

  await page.keyboard.press('Escape');
  await view(page).waitFor({ state: 'detached' });
  assert.equal(await page.evaluate(() => document.activeElement.ariaLabel), 'Compare Server Affinity Enabled');
  assert.deepEqual(await dumpDatabase(page), before);
});

test('any other value can be typed, and one that cannot run is refused', async ({ page }) => {
  await openScenario(page, steady('Steady'));
  await inspect(page, 'Consumer packer', 'Configuration');
  await press(page, 'Compare Destination');
  await byRole(page, 'menuitem', 'Another value…').click();
  await press(page.getByRole('dialog'), 'Compare');
  await page.getByText('Both sides would be the same').waitFor();
  await field(page.getByRole('dialog'), 'Destination').selectOption({ label: 'Another name…' });
  await eventually(() => page.evaluate(() => document.activeElement.tagName), 'INPUT');
  await field(page.getByRole('dialog'), 'Destination').fill('');
  await page.keyboard.press('Enter');
  await press(page.getByRole('dialog'), 'Compare');
  await page.getByRole('dialog').getByText('the domain cannot run').waitFor();
  await press(page, 'Cancel');

  await press(page, 'Compare Work');
  await byRole(page, 'menuitem', 'Another value…').click();
  // Only the field's own error shows, whether the refusal came before it or would come with the same Enter.
  await press(page.getByRole('dialog'), 'Compare');
  await page.getByText('Both sides would be the same').waitFor();
  await field(page.getByRole('dialog'), 'Work').fill('soon');
  await page.keyboard.press('Enter');
  await page.getByRole('dialog').getByRole('alert').filter({ hasText: 'soon' }).waitFor();
  assert.equal(await page.getByRole('dialog').getByRole('alert').count(), 1);
  await field(page.getByRole('dialog'), 'Work').fill('200');
  await page.keyboard.press('Enter');
  await setSpeed(view(page), 'max');
  await view(page).getByText("Paused at the scenario's end time").waitFor();
  await eventually(() => clock(view(page)), '0:03.000');
  // Message n, from 0, is sent at 100n and done at 200(n + 1), which 15 are by the end.
  const [head, median, , , , longest, unfinished] = await csv(page, view(page), 'Latency');
  assert.deepEqual(head, ['Percentile', 'A (50): latency (ms)', 'B (200): latency (ms)', 'A (50): unfinished', 'B (200): unfinished']);
  assert.deepEqual(longest, ['Longest', 50, 1600, null, null]);
  assert.ok(median[1] === 50 && Math.abs(median[2] - 900) <= 9, String(median));
  assert.deepEqual(unfinished, ['Oldest unfinished', null, 1500, 0, 15]);
  assert.equal((await side(page, 'B').locator('.compare-totals').textContent()).trim(), '30 sent 0 failed 15 held 15 consumed 0 lost');
});

for (const [colorScheme, title, values] of [['light', 'Round-Robin against Random', ['Round-Robin', 'Random', 'One queue']], ['dark', 'Per-Member against Per-JVM', ['Per-Member', 'Per-JVM']]]) {
  test.describe(() => {
    test.use({ colorScheme });

    test(`a ready-made comparison opens from the examples, and is accessible in the ${colorScheme} theme`, async ({ page }) => {
      await press(page, 'Examples');
      await press(page, title);
      assert.deepEqual(await view(page).locator('mark').allTextContents(), values);
      await chart(view(page), 'Throughput').getByRole('img', { name: new RegExp(`${values[1]}: sent: latest \\d`) }).waitFor();
      await press(view(page), 'Pause');
      await press(view(page), 'Backlog as a table');
      assert.deepEqual(await accessibilityViolations(page), []);
      assert.equal(await button(page.locator('.timebar'), 'Play').count(), 1, "the page's own run waits");
      await press(view(page), 'Close');
      await button(page, 'Pause').waitFor();
    });
  });
}

const difference = (within, name) => byRole(within, 'region', 'Differences').getByRole('row', { name }).locator('td > span').allTextContents();

test('variants with any changes are kept, follow a rename, and open from a link and an embed', async ({ page, context, url }) => {
  await openScenario(page, { ...steady('Steady', {}, { workMs: 10 }), untilMs: 9000 });
  await press(page, 'Load lab');
  // A link would replay this edit, and it must not undo the variants.
  await byRole(page, 'button', 'Step').click();
  await fillIn(byRole(page, 'region', 'Work'), { Work: 50 });
  await press(page, 'Compare');
  const editor = byRole(page, 'dialog', 'Compare variants');
  await press(editor, 'Compare');
  await editor.getByText('All variants would be the same').waitFor();
  await fillIn(editor, { 'Run for': '3 s' });
  await press(editor, 'Add a variant');
  for (const [letter, work] of [['B', 80], ['C', 200]]) {
    await press(byRole(editor, 'region', `Variant ${letter}`), 'Change a setting');
    const dialog = byRole(page, 'dialog', `Change a setting in ${letter}`);
    await field(dialog, 'Setting').selectOption('workMs');
    await field(dialog, 'Work').fill(String(work));
    await press(dialog, 'Add');
    await dialog.waitFor({ state: 'detached' });
  }
  await press(editor, 'Compare');
  // At 200 ms, message 14 is sent at 1,400 and is the last to be done by 3,000.
  const showsDifferences = async (within) => {
    await press(within, 'Jump to the end');
    await eventually(() => difference(within, 'Longest latency'), ['50 ms', '80 ms', '1.6 s']);
    assert.deepEqual(await difference(within, 'Consumed messages'), ['30', '30', '15']);
  };
  await showsDifferences(view(page));
  await press(view(page), 'Close');

  await treeItem(page, 'Consumer packer').press('F2');
  await confirm(page, 'Rename', { Name: 'picker' });
  await eventually(async () => /picker/.test(JSON.stringify(await dumpDatabase(page))), true);
  await page.reload();
  await isOpen(page, 'Steady');
  await press(page, 'Share');
  const [link, code] = await Promise.all(['Link', 'Embed in a page or slide'].map((label) => field(page, label).inputValue()));
  for (const address of [link, code.match(/src="(.*?)"/)[1]]) {
    assert.ok(address.startsWith(url));
    const other = await context.newPage();
    await other.goto(address);
    await showsDifferences(other.locator('.compare'));
    await other.close();
  }
});

test('a chart marks the script, words its durations, and saves as SVG and PNG', async ({ page }) => {
  const scenario = { ...steady('Slow', { count: 1 }, { workMs: 134_000 }), script: [{ atMs: 2000, do: 'slow', server: 'ms1', factor: 5 }], untilMs: 140_000 };
  await openScenario(page, scenario);
  await setSpeed(page, 'max');
  await playToEnd(page);
  await press(page, 'Charts');
  const svg = await downloaded(page, () => choose(page, 'Save Latency over time', 'Save as SVG'));
  const words = await page.evaluate((text) => new DOMParser().parseFromString(text, 'image/svg+xml').querySelector('svg:root').textContent, svg.text);
  assert.equal(svg.name, 'latency-over-time.svg');
  for (const part of ['Latency over time', '2 min 14 s', 'slow ms1 5×']) assert.ok(words.includes(part), `${part} in ${words}`);
  const png = await downloaded(page, () => choose(page, 'Save Utilization', 'Save as PNG'));
  assert.deepEqual([png.name, png.text.slice(1, 4)], ['utilization.png', 'PNG']);
});

test('charts count every message of a burst, and a name stays text in the CSV', async ({ page }) => {
  // Far more events in one instant than a frame keeps.
  const scenario = steady('Burst', { everyMs: 0, count: 6000, startMs: 1200, deliveryMode: 'Non-Persistent' }, { workMs: 0, startMs: 2500 });
  scenario.domain.modules[0].queues[0].name = '=SUM(1)';
  await openScenario(page, scenario);
  await setSpeed(page, 'max');
  await playToEnd(page);
  await press(page, 'Charts');
  assert.deepEqual((await csv(page, page, 'Share'))[1], ["'=SUM(1)", 100, 6000]);
  assert.deepEqual(await csv(page, page, 'Throughput'), [['Time (ms)', 'consumed', 'sent'], [1000, 0, 0], [2000, 0, 6000], [3000, 6000, 0]]);
  assert.deepEqual(column(await csv(page, page, 'Backlog'), "'=SUM(1)"), [0, 0, 6000, 6000]);
  assert.deepEqual(column(await csv(page, page, 'Latency'), 'latency (ms)'), Array(5).fill(1300));
  await chart(page, 'Backlog').getByRole('img', { name: /total: latest 0, highest 6,000/ }).waitFor();
  assert.deepEqual(await accessibilityViolations(page), []);
});

test('charts go back with the clock, and follow a fork', async ({ page }) => {
  await openScenario(page, steady('Steady'));
  await setSpeed(page, 'max');
  await playToEnd(page);
  await press(page, 'Charts');
  await press(page, 'Throughput as a table');
  const rows = () => chart(page, 'Throughput').locator('tbody tr').evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));
  await eventually(rows, ['0:03', '0:02', '0:01'].map((time) => [time, '10', '10']));
  await byRole(page, 'slider', 'Timeline').fill('1470');
  await eventually(rows, [['0:01', '10', '10']]);
  await byRole(page, 'region', 'Stage').getByRole('button', { name: 'Crash ms1' }).press('Enter');
  await press(page, 'Play');
  await eventually(rows, [['0:03', '0', '0'], ['0:02', '5', '5'], ['0:01', '10', '10']]);
});
