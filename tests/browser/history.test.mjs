// Time travel: the timeline, what the past shows, and what it does and does not store.

import assert from 'node:assert/strict';

import { accessibilityViolations, eventually, test } from './harness.mjs';
import { byRole, inspect, press } from './panels.mjs';
import {
  clock, dumpDatabase, ledgerShows, logLines, notice, openScenario, playToEnd, setSpeed, smallScenario, stored,
} from './sandbox.mjs';

const timeline = (page) => byRole(page, 'slider', 'Timeline');
const isPast = (page) => page.getByText('You are looking at the past.').isVisible();
const showsTime = (page, time) => eventually(() => clock(page), time);

/** Ten seconds with one order a second, of which the first four are consumed. Ends paused. */
async function runShop(page) {
  const clients = {
    producers: [{ name: 'shop', destination: 'jms/orders', everyMs: 1000 }],
    consumers: [{ name: 'packer', destination: 'jms/orders', workMs: 700 }],
  };
  const script = [{ atMs: 3800, do: 'killClient', client: 'packer' }, { atMs: 6500, do: 'add', kind: 'server', name: 'late' }];
  await openScenario(page, smallScenario('Shop', { clients, script, untilMs: 10_000 }));
  await setSpeed(page, 'max');
  await playToEnd(page);
}

/** From now on, lists for each writing transaction its changes to message records. */
function watchWrites(page) {
  return page.evaluate(() => {
    const writes = (globalThis.writes = new Map());
    for (const method of ['put', 'delete']) {
      const original = IDBObjectStore.prototype[method];
      IDBObjectStore.prototype[method] = function (...values) {
        if (!writes.has(this.transaction)) writes.set(this.transaction, []);
        if (this.name === 'records') writes.get(this.transaction).push(method);
        return original.apply(this, values);
      };
    }
  });
}
const writes = (page) => page.evaluate(() => [...globalThis.writes.values()].map((methods) => methods.sort()));

test('the past is reached by pointer, keys and marks, and looking at it stores nothing', async ({ page }) => {
  await runShop(page);
  const before = await dumpDatabase(page);
  await watchWrites(page);

  const track = await timeline(page).boundingBox();
  await page.mouse.move(track.x + track.width * 0.9, track.y + 16);
  await page.mouse.down();
  await page.mouse.move(track.x + track.width * 0.25, track.y + 16, { steps: 5 });
  await page.mouse.up();
  await ledgerShows(page, { sent: 3, consumed: 2, 'in flight': 1 });
  assert(await isPast(page));
  assert.equal(await byRole(page, 'treeitem', 'Server late').count(), 0);
  assert.equal((await logLines(page, 'sent')).length, 3);
  for (const colorScheme of ['light', 'dark']) {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    assert.deepEqual(await accessibilityViolations(page), []);
  }

  for (const [key, time] of [['Home', '0:00.000'], ['PageDown', '0:03.800'], ['ArrowRight', '0:04.800'], ['Shift+ArrowLeft', '0:04.700']]) {
    await timeline(page).press(key);
    await showsTime(page, time);
  }
  await press(page, 'Step back');
  await ledgerShows(page, { sent: 4 });
  await press(page, 'Step');
  await showsTime(page, '0:04.000');
  await page.getByTitle('0:06.500 add server late').click();
  await byRole(page, 'treeitem', 'Server late').waitFor();

  await setSpeed(page, '0.25');
  await press(page, 'Play');
  await ledgerShows(page, { sent: 8 });
  await press(page, 'Pause');
  assert(await isPast(page));
  assert.deepEqual([await writes(page), await dumpDatabase(page)], [[], before]);

  await press(page, 'Back to now');
  await showsTime(page, '0:10.000');
  await ledgerShows(page, { sent: 11, consumed: 4, waiting: 7 });
  assert.equal(await isPast(page), false);
});

test('acting in the past forks, and one transaction stores the difference', async ({ page }) => {
  await runShop(page);
  await timeline(page).fill('5500');
  await showsTime(page, '0:05.500');
  await watchWrites(page);
  await press(await inspect(page, 'Producer shop'), 'Send');
  await notice(page, 'The 4.500 s that followed are discarded.').waitFor();
  await eventually(async () => (await stored(page)).records.length, 2);
  // Orders 5 and 6 stay, and 7 to 11 were never sent.
  assert.deepEqual(await writes(page), [Array(5).fill('delete')]);
  await press(page, 'Step');
  await ledgerShows(page, { sent: 7, waiting: 3 });
  assert.equal(await isPast(page), false);
  assert.equal((await logLines(page, 'sent')).length, 7);

  await page.reload();
  await notice(page, '3 persistent messages came back').waitFor();
  await showsTime(page, '0:05.500');
});
