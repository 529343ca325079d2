// Other ways to see the stage: collapsed, focused, as tables, as a file, and in front of a class.

import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';

import { accessibilityViolations, eventually, test } from './harness.mjs';
import { illegible } from './legibility.mjs';
import { byRole, choose, confirm, inspector, treeItem } from './panels.mjs';
import { button, downloaded, notice, openScenario } from './sandbox.mjs';
import { cluster, consumer, crowd, estate, foreign, producer, states } from './stage-scenes.mjs';

test.use({ reducedMotion: 'no-preference' });

const appears = (page, selector) => page.locator(selector).first().waitFor({ state: 'attached' });
const named = (page, attribute) => page.locator(`[data-${attribute}]`).evaluateAll((all, key) => all.map((one) => one.getAttribute(key)), `data-${attribute}`);

async function play(page, scenario) {
  await openScenario(page, scenario);
  await button(page, 'Play').click();
}

test('2,000 destinations start collapsed, and one is found on the stage or in the tree, and shown alone', async ({ page }) => {
  await play(page, estate);
  await appears(page, '[data-member="q1500"][data-current="5"]');
  assert.deepEqual([await named(page, 'member'), (await named(page, 'fold')).length], [['q1500'], 8]);
  assert(await page.getByRole('treeitem').count() < 60);
  await page.getByLabel('Find a destination').fill('Q1234');
  await eventually(() => named(page, 'member'), ['q1234']);
  await button(page, 'Show the whole domain').click();

  await treeItem(page, 'JMS Module bulk').click();
  await page.keyboard.press('ArrowRight');
  await treeItem(page, 'Queues').click();
  await treeItem(page, 'Show more (900)').click();
  await treeItem(page, 'Queue q200').waitFor();
  assert.equal(await treeItem(page, 'Queue q201').count(), 0);

  const filter = page.getByLabel('Filter by name');
  await filter.fill('q1');
  await page.getByText('The first 100 of 1,111 matches').waitFor();
  await filter.fill(' Q777');
  await treeItem(page, 'Queue q777').click();
  await appears(page, '[data-member="q777"].selected');
  await button(page, 'Focus on the destination').click();
  await eventually(() => named(page, 'server'), ['ms2']);
  assert.deepEqual([await named(page, 'member'), await named(page, 'client'), await named(page, 'fold')], [['q777'], [], []]);

  await filter.fill('q1500');
  await treeItem(page, 'Queue q1500').click();
  await eventually(() => named(page, 'member'), ['q1500']);
  assert.deepEqual([await named(page, 'server'), await named(page, 'client')], [['ms1', 'ms5'], ['shop']]);
  assert.deepEqual(await accessibilityViolations(page), []);
  await button(page, 'Queue q1500').press('f');
  await eventually(async () => (await named(page, 'server')).length, 8);

  await button(page, 'Destinations of jms1').press('Enter');
  await button(page, '226 more destinations on jms1').waitFor();
});

test('a collapsed JMS server sums its members up, and their lines end there', async ({ page }) => {
  await play(page, states);
  await appears(page, '[data-member="held"][data-pending="10"]');
  await choose(page, 'Save or collapse', 'Collapse all JMS servers');
  await appears(page, '[data-fold="jms1"][data-current="8"][data-pending="11"][data-received="19"]');
  assert.deepEqual(await named(page, 'member'), []);
  await eventually(() => page.evaluate(() => {
    const [wire, box] = [document.querySelector('[data-wire="firm"]'), document.querySelector('[data-fold] > .box').getBoundingClientRect()];
    const starts = [...wire.getAttribute('d').matchAll(/M(-?\d+) (-?\d+)/g)].map(([, x, y]) => new DOMPoint(x, y).matrixTransform(wire.getScreenCTM()));
    return starts.some(({ x, y }) => Math.abs(x - box.right) < 2 && y > box.top && y < box.bottom);
  }), true);
  await button(page, 'Destinations of jms1').click();
  await eventually(() => named(page, 'member'), ['work', 'held']);
});

test('a queue and a consumer are added where they will stand, and a drag connects a client', async ({ page }) => {
  await play(page, cluster({ servers: 1, producers: [producer()] }));
  await button(page, 'Add on the stage').click();
  assert.deepEqual([await page.evaluate(illegible, 11), await accessibilityViolations(page)], [[], []]);
  await button(page, 'Add a queue to jms1').press('Enter');
  await confirm(page, 'Add', { Name: 'audit' });
  await button(page, 'Add a consumer').click();
  await confirm(page, 'Add', { Name: 'auditor' });
  for (const [client, outcome] of [['shop', 'shop now sends to audit.'], ['auditor', 'auditor now reads from audit.']]) {
    await page.locator(`[data-client="${client}"] > .box`).dragTo(page.locator('[data-member="audit"] > .box'), { force: true, steps: 3 });
    await notice(page, outcome).waitFor();
  }
  await appears(page, '[data-member="audit"][data-consumers="1"]:not([data-received="0"])');
});

test('BRG-13: a bridge carries messages to a provider, and its inspector stops it', async ({ page }) => {
  await play(page, foreign);
  await appears(page, '[data-member="IN.Q"]:not([data-received="0"])');
  await page.locator('[data-server="mq"] text', { hasText: 'Provider' }).waitFor();
  await treeItem(page, 'Messaging Bridge toMq').click();
  await inspector(page).getByText('Exactly-once, listening').first().waitFor();
  await byRole(inspector(page), 'button', 'Stop').click();
  await page.locator('[data-client="toMq"] text', { hasText: 'stopped' }).waitFor();
  assert.deepEqual(await accessibilityViolations(page), []);
});

test('what an import made up is marked as a stand-in', async ({ page }) => {
  await openScenario(page, { ...cluster({ servers: 2 }), imported: { declared: {}, assumed: { servers: [{ name: 'ms2' }] } } });
  await page.locator('[data-server="ms2"] text', { hasText: 'Stand-in' }).waitFor();
  assert.doesNotMatch(await page.locator('[data-server="ms1"]').textContent(), /stand-in/i);
  assert.equal(await treeItem(page, 'Server ms2').locator('.tree-detail').textContent(), 'stand-in');
});

const detail = (page) => page.locator('.structure').getAttribute('data-detail');

test('a crowd opens as an overview that draws some of its messages, and zooming changes the detail and not the text', async ({ page }) => {
  await play(page, crowd);
  await page.getByText(/^1 message in \d+ is drawn$/).waitFor();
  await button(page, 'Pause').click();
  const seen = [await detail(page)];
  for (const way of ['Zoom in', 'Zoom out']) {
    for (let times = 0; times < 6; times += 1) {
      await button(page, way).click();
      await eventually(() => page.evaluate(illegible, 11), []);
      seen.push(await detail(page));
    }
  }
  await eventually(() => detail(page), 'overview');
  assert.deepEqual([...new Set(seen)], ['overview', 'brief', 'full']);
});

test.describe(() => {
  test.use({ colorScheme: 'dark' });

  test('the tables say what the picture shows, and work by keyboard', async ({ page }) => {
    await play(page, cluster({ producers: [producer({ count: 9, everyMs: 0 })], consumers: [consumer({ server: 'ms2', startMs: 100 })] }));
    await page.locator('.stage-frame').press('End');
    await page.keyboard.press('Enter');
    const cells = (name) => page.getByRole('row').filter({ has: button(page, name) }).getByRole('cell').allTextContents();
    await eventually(() => cells('Member jms1@work'), ['3', '0', '3', '0', '']);
    await eventually(() => cells('Consumer packer'), ['3', 'via ms2', 'from jms2@work', 'listening']);
    assert.deepEqual(await cells('Server ms3'), ['running']);
    await button(page, 'Member jms3@work').press('Enter');
    await byRole(inspector(page), 'heading', 'jms3@work').waitFor();
    assert.deepEqual(await accessibilityViolations(page), []);
    await button(page, 'Show as tables').click();
    await appears(page, '[data-member="jms3@work"].selected');
  });
});

test('the stage saves with its title and legend, as an SVG that stands alone, and as a PNG', async ({ page }) => {
  const name = '<b>&"x"</b>';
  await play(page, cluster({ producers: [producer({ name, count: 30, everyMs: 0 })] }));
  await appears(page, '[data-member="jms3@work"][data-current="10"]');
  await button(page, 'Build').click();
  await eventually(async () => [await detail(page), await page.locator('.due').count()], ['full', 0]);
  const file = await downloaded(page, () => choose(page, 'Save or collapse', 'Save as SVG'));
  assert.equal(file.name, 'stage.svg');
  assert.doesNotMatch(file.text, /var\(|light-dark|class=|href|Crash/);
  const svg = await page.evaluate((text) => {
    const root = new DOMParser().parseFromString(text, 'image/svg+xml').documentElement;
    return { width: root.width.baseVal.value, texts: [...root.querySelectorAll('text')].map((one) => one.textContent) };
  }, file.text);
  for (const text of ['Stage', name, 'work', '10 received', 'persistent message']) assert(svg.texts.includes(text), text);

  const [download] = await Promise.all([page.waitForEvent('download'), choose(page, 'Save or collapse', 'Save as PNG')]);
  assert.equal(download.suggestedFilename(), 'stage.png');
  const png = await page.evaluate(async (bytes) => {
    const image = await createImageBitmap(new Blob([Uint8Array.from(atob(bytes), (letter) => letter.charCodeAt(0))]));
    const pen = new OffscreenCanvas(image.width, image.height).getContext('2d');
    pen.drawImage(image, 0, 0);
    const pixels = new Uint32Array(pen.getImageData(0, 0, image.width, image.height).data.buffer);
    return { width: image.width, blue: pixels.filter((pixel) => pixel === 0xffd4552f).length };
  }, await readFile(await download.path(), 'base64'));
  assert.equal(png.width, svg.width * 3);
  assert(png.blue > 30 * 30 * 30, 'thirty persistent messages, each 30 pixels wide');
});

for (const place of ['outside', 'inside']) {
  test(`a click on a moving dot ${place} the cluster selects its message`, async ({ page }) => {
    await openScenario(page, cluster({ producers: [producer({ everyMs: 1000 })] }));
    // A real pointer would come too late, so the page presses where a dot has just been painted.
    await page.evaluate((place) => {
      const { fill } = CanvasRenderingContext2D.prototype;
      CanvasRenderingContext2D.prototype.fill = function (...path) {
        const [{ e, f }, corner] = [this.getTransform(), this.canvas.getBoundingClientRect()];
        const at = { clientX: corner.x + e, clientY: corner.y + f, bubbles: true, isPrimary: true };
        queueMicrotask(() => {
          const target = document.elementFromPoint(at.clientX, at.clientY);
          if (Boolean(target.closest('.cluster, .server')) !== (place === 'inside')) return;
          CanvasRenderingContext2D.prototype.fill = fill;
          for (const type of ['pointerdown', 'pointerup', 'click']) target.dispatchEvent(new PointerEvent(type, at));
        });
        fill.apply(this, path);
      };
    }, place);
    await button(page, 'Play').click();
    await byRole(inspector(page), 'heading', /^ID:\d+$/).waitFor();
  });
}

test('presenter mode has large type and no side panels, until Escape', async ({ page }) => {
  const size = () => page.evaluate(() => parseFloat(getComputedStyle(document.body).fontSize));
  await button(page, 'Build').click();
  const before = await size();
  await button(page, 'Presenter mode').click();
  await inspector(page).waitFor({ state: 'detached' });
  await eventually(async () => await size() > before * 1.2, true);
  await button(page, 'Save or collapse').click();
  await page.getByRole('menuitem').first().press('Escape');
  assert(await size() > before, 'the menu took that Escape');
  await page.keyboard.press('Escape');
  await inspector(page).waitFor();
  await eventually(size, before);
  assert.equal(await page.getByRole('tree').count(), 0);
});
