// What the stage shows, and how it is moved and picked from.

import assert from 'node:assert/strict';

import { accessibilityViolations, test } from './harness.mjs';
import { openScenario } from './sandbox.mjs';
import * as scenes from './stage-scenes.mjs';

test.use({ reducedMotion: 'no-preference' });

const { cluster, consumer, producer } = scenes;

const stage = (page) => page.getByRole('region', { name: 'Stage' });
const button = (page, name) => stage(page).getByRole('button', { name, exact: true });
const member = (page, name, more = '') => page.locator(`[data-member="${name}"]${more}`);
const client = (page, name, more = '') => page.locator(`[data-client="${name}"]${more}`);
const shows = (locator, text) => locator.locator('text', { hasText: text }).first().waitFor();
const appears = (locator) => locator.first().waitFor({ state: 'attached' });
const lines = async (page, style) => (await page.locator(`[data-wire="${style}"]`).getAttribute('d')).match(/M/g).length;

async function play(page, scenario) {
  await openScenario(page, scenario);
  await page.getByRole('button', { name: 'Play', exact: true }).click();
}

/** The box of a node once it has stopped gliding. */
async function boxOf(node) {
  await node.locator('> .box').evaluate((box) => new Promise((resolve) => {
    let last;
    let stillFor = 0;
    (function look() {
      const now = JSON.stringify(box.getBoundingClientRect());
      stillFor = now === last ? stillFor + 1 : 0;
      last = now;
      if (stillFor < 5) requestAnimationFrame(look); else resolve();
    })();
  }));
  return node.locator('> .box').boundingBox();
}

const contains = (outer, inner) => inner.x >= outer.x && inner.y >= outer.y
  && inner.x + inner.width <= outer.x + outer.width && inner.y + inner.height <= outer.y + outer.height;

const canvasIs = (page, painted) => page.waitForFunction((painted) => {
  const canvas = document.querySelector('.stage canvas');
  const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d');
  copy.drawImage(canvas, 0, 0);
  return copy.getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean) === painted;
}, painted, { polling: 50 });

/** Collects the texts that are written on the canvas. */
const watchLabels = (page) => page.evaluate(() => {
  const { fillText } = CanvasRenderingContext2D.prototype;
  window.labels = new Set();
  CanvasRenderingContext2D.prototype.fillText = function (text, ...rest) {
    window.labels.add(text);
    fillText.call(this, text, ...rest);
  };
});

const rateBetween = (page, low, high) => page.waitForFunction(
  ([low, high]) => [...window.labels].some((text) => text.endsWith('/s') && parseFloat(text) >= low && parseFloat(text) <= high),
  [low, high],
);

test('an even spread and a lopsided one look different', async ({ page }) => {
  await play(page, cluster({ producers: [producer({ count: 300, everyMs: 0 })] }));
  const bar = async (name) => (await member(page, name).locator('.rest > rect').boundingBox()).width;
  for (const name of ['jms1@work', 'jms2@work', 'jms3@work']) {
    await appears(member(page, name, '[data-current="100"][data-pending="0"][data-received="100"]'));
    assert.equal(await member(page, name).locator('[data-message]').count(), 10);
    await shows(member(page, name), '+90');
  }
  await boxOf(member(page, 'jms1@work'));
  assert(Math.abs(await bar('jms1@work') - await bar('jms3@work')) < 1);

  await play(page, { ...cluster({ producers: [producer({ count: 300, everyMs: 0, factory: undefined })] }), name: 'Affinity' });
  await appears(member(page, 'jms1@work', '[data-current="300"]'));
  await shows(member(page, 'jms1@work'), '+290');
  assert.equal(await member(page, 'jms2@work', '[data-current="0"]').locator('[data-message], .rest').count(), 0);
});

test('three servers with their clients fit a laptop at full size, nested and in order', async ({ page }) => {
  const consumers = [3, 1, 2].map((n) => consumer({ name: `packer${n}`, server: `ms${n}` }));
  await play(page, cluster({ producers: [producer()], consumers }));
  await appears(client(page, 'packer2', '[data-status="idle"]'));
  const nesting = ['[data-cluster="c1"]', '[data-server="ms2"]', '[data-jms-server="jms2"]', '[data-member="jms2@work"]'];
  const boxes = [await page.locator('.stage-frame').boundingBox()];
  for (const selector of nesting) boxes.push(await boxOf(page.locator(selector)));
  boxes.slice(1).forEach((box, index) => assert(contains(boxes[index], box), nesting[index]));
  assert(boxes.at(-1).width > 0.95 * 284, 'the picture is not shrunk');

  const shop = await boxOf(client(page, 'shop'));
  const packers = await Promise.all([1, 2, 3].map((n) => boxOf(client(page, `packer${n}`))));
  assert(shop.x + shop.width < boxes[1].x && packers[0].x > boxes[1].x + boxes[1].width);
  assert(packers[0].y < packers[1].y && packers[1].y < packers[2].y, 'consumers follow the order of their members');
  await shows(client(page, 'packer3'), 'via ms3');
  assert.equal(await lines(page, 'candidate'), 3, 'the producer may reach each member');
  assert.equal(await lines(page, 'firm'), 4, 'one connection, and three pinned consumers');
});

test('a pinned producer has one firm line to its member', async ({ page }) => {
  const connectionFactories = [{ name: 'pinning', jndiName: 'jms/spread', loadBalancingEnabled: false }];
  await play(page, cluster({ module: { connectionFactories }, producers: [producer()] }));
  await shows(client(page, 'shop'), 'pinned');
  assert.equal(await lines(page, 'firm'), 2);
  assert.equal(await page.locator('[data-wire="candidate"]').count(), 0);
});

test('shapes tell messages apart, and a pipeline holds what its listener has not seen', async ({ page }) => {
  await play(page, scenes.states);
  await appears(member(page, 'work', '[data-current="4"][data-pending="1"]'));
  const shapes = await member(page, 'work').locator('.token').evaluateAll((tokens) => tokens.map((token) => token.innerHTML));
  assert.equal(new Set(shapes).size, 4, 'persistent, non-persistent, delayed and ordered');
  await appears(member(page, 'work').getByRole('button', { name: /, non-persistent, visible/ }));
  await appears(member(page, 'work').getByRole('button', { name: /, persistent, delayed/ }).locator('.pending'));

  // FLOW-5: the cap of ten includes the message in the listener.
  await appears(member(page, 'held', '[data-current="4"][data-pending="10"]'));
  await appears(client(page, 'packer').locator('[data-pipeline="9"][data-pipeline-limit="10"] .working'));
  await shows(client(page, 'packer'), 'inside ms1');
  await shows(client(page, 'bulk'), /saved \d+ kB/);
});

test('quotas, thresholds and pauses show on the member and on the client', async ({ page }) => {
  await play(page, scenes.pressure);
  await appears(client(page, 'shop', '[data-status="blocked on quota"][data-sent="5"]'));
  await shows(member(page, 'work').locator('[data-quota-percent="100"]'), '1 blocked');
  await shows(member(page, 'busy'), 'threshold 3 armed');
  await shows(client(page, 'eager'), /throttled to [2-5]\/s/);
  await shows(member(page, 'closed'), 'production paused');
  await shows(member(page, 'closed'), 'consumption paused');
  await shows(client(page, 'refused'), 'IllegalStateException');
});

test('a topic lists its subscriptions, and an idle durable one collects', async ({ page }) => {
  await play(page, scenes.topics);
  await shows(member(page, 'jms1@news').locator('[data-subscription="audit"][data-backlog="7"]'), 'idle durable');
  await shows(member(page, 'jms2@news').locator('[data-subscription="ticker"]'), 'non-durable');
  await appears(client(page, 'ticker', '[data-acknowledged="7"]'));
});

test('a message-driven bean has a pool on each server', async ({ page }) => {
  await play(page, scenes.beans);
  for (const n of [1, 2, 3]) await appears(client(page, 'billing').locator(`[data-pool="ms${n} jms${n}@work"][data-busy="2"]`));
  await shows(client(page, 'billing'), '6 beans busy');
});

test('a crashed server strands its messages until it is started', async ({ page }) => {
  await play(page, cluster({ producers: [producer({ count: 9, everyMs: 0 })], consumers: [consumer({ server: 'ms2', startMs: 100, selector: 'false' })] }));
  await appears(member(page, 'jms2@work', '[data-current="3"][data-consumers="1"]'));
  await button(page, 'Crash ms2').click();
  await shows(page.locator('[data-server="ms2"][data-state="crashed"]'), 'crashed');
  await shows(member(page, 'jms2@work', '[data-stranded="3"]'), 'stranded');
  await appears(client(page, 'packer', '[data-status="retrying"]'));
  await button(page, 'Shut down ms3').press('Enter');
  await appears(page.locator('[data-server="ms3"][data-state="shut down"]'));
  await button(page, 'Start ms2').click();
  await appears(member(page, 'jms2@work', '[data-stranded="0"][data-current="3"]'));
});

test('a migrating JMS server glides to its new host, where one member is the Per-JVM candidate', async ({ page }) => {
  await play(page, scenes.migration);
  await appears(member(page, 'jms1@work', '[data-current="4"][data-per-jvm="true"]'));
  const service = page.locator('[data-jms-server="jms1"]');
  await boxOf(service);
  await service.evaluate((node) => node.addEventListener('transitionrun', () => { window.hasGlided = true; }));
  await button(page, 'Crash ms1').click();
  await shows(page.locator('[data-jms-server="jms1"][data-host="ms2"]'), 'migrated from ms1');
  await page.waitForFunction(() => window.hasGlided);
  assert(contains(await boxOf(page.locator('[data-server="ms2"]')), await boxOf(service)));
  await shows(service, 'store1');
  // LB-13: neither is cluster-targeted, so the least name wins.
  await shows(member(page, 'jms1@work', '[data-current="4"]'), /^Per-JVM candidate/);
  await appears(member(page, 'jms2@work', '[data-per-jvm="false"]'));
});

test('a cut link says so and counts down to the retry', async ({ page }) => {
  await play(page, scenes.storeAndForward);
  await shows(page.locator('[data-link="headOffice"][data-up="false"]'), /link cut · retry in \d+ s/);
  assert.equal(await lines(page, 'cut'), 3, 'one line to the link, and one to each remote member');
});

test('a temporary queue appears beside the members', async ({ page }) => {
  await play(page, scenes.replies);
  await appears(stage(page).getByRole('button', { name: /^Temporary destination/ }));
  await shows(client(page, 'shop'), /\d+ replies/);
});

test('a domain with errors is drawn, with the faulty resources marked', async ({ page }) => {
  await openScenario(page, scenes.broken);
  await appears(page.locator('.faulty[data-stray="audit"]'));
  await appears(page.locator('.faulty[data-stray="twin"]'));
  assert.match(await button(page, 'Queue twin').textContent(), /jms\/spread is already taken/);
  await appears(member(page, 'jms2@work', ':not(.faulty)'));
});

test('a long name is shortened, stays text, and is whole in the tooltip', async ({ page }) => {
  await play(page, scenes.longNames);
  const card = page.locator('[data-kind="producer"]', { hasText: scenes.LONG_NAME });
  const box = await boxOf(card);
  assert.match(await card.locator('.name').textContent(), /^Order.*….*07$/);
  assert(contains(box, await card.locator('.name').boundingBox()));
  assert.equal(await card.locator('b').count(), 0);
});

for (const name of ['topics', 'beans', 'storeAndForward', 'replies', 'crowd']) {
  test.describe(() => {
    test.use({ reducedMotion: 'reduce' });

    test(`no line runs through a card or a text: ${name}`, async ({ page }) => {
      await play(page, scenes[name]);
      await appears(page.locator('[data-kind="producer"]:not([data-sent="0"])'));
      await appears(page.locator('[data-wire]:not([data-wire="unused"])'));
      const { samples, crossed } = await page.evaluate(() => {
        const obstacles = [...document.querySelectorAll('.stage :is(:is(.member, .client, .saf-link) > .box, :is(.cluster, .server, .service) > text)')]
          .map((element) => [element, element.getBoundingClientRect()]);
        const result = { samples: 0, crossed: [] };
        for (const wire of document.querySelectorAll('.wire')) {
          const matrix = wire.getScreenCTM();
          for (const data of new Set(wire.getAttribute('d').split(/(?=M)/))) {
            const line = document.createElementNS(wire.namespaceURI, 'path');
            line.setAttribute('d', data);
            for (let at = 3, end = line.getTotalLength() - 3; at < end; at += 15) {
              const { x, y } = line.getPointAtLength(at).matrixTransform(matrix);
              const hit = obstacles.find(([, box]) => x > box.left && x < box.right && y > box.top && y < box.bottom);
              result.samples += 1;
              if (hit) result.crossed.push(hit[0].parentElement.querySelector('.handle').ariaLabel);
            }
          }
        }
        return result;
      });
      assert(samples > 10);
      assert.deepEqual([...new Set(crossed)], []);
    });
  });
}

test('a click or a key selects, and marks the rest of the family', async ({ page }) => {
  await play(page, cluster({ producers: [producer({ count: 3, everyMs: 0 })] }));
  await appears(member(page, 'jms3@work', '[data-current="1"]'));
  await button(page, 'Member jms1@work').click();
  await appears(member(page, 'jms1@work', '.selected'));
  assert.equal(await page.locator('.member.related').count(), 2);

  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await appears(member(page, 'jms1@work').locator('.selected[data-message="ID:1"]'));
  await page.locator('[data-message="ID:2"]').click();
  await appears(page.locator('.selected[data-message="ID:2"]'));
  await button(page, 'Producer shop').press('Space');
  await appears(client(page, 'shop', '.selected'));
  await page.locator('.stage-frame').click({ position: { x: 4, y: 4 } });
  await page.locator('.stage .node.selected').waitFor({ state: 'detached' });
});

test('the view pans and zooms by pointer and key, and fits again', async ({ page }) => {
  await play(page, cluster());
  const server = page.locator('[data-server="ms1"]');
  const fitted = await boxOf(server);
  await page.mouse.move(fitted.x + 100, fitted.y + 10);
  await page.mouse.down();
  await page.mouse.move(fitted.x + 150, fitted.y + 40, { steps: 3 });
  await page.mouse.up();
  const dragged = await boxOf(server);
  assert.deepEqual([dragged.x - fitted.x, dragged.y - fitted.y].map(Math.round), [50, 30]);
  assert.equal(await page.locator('.stage .node.selected').count(), 0, 'a drag selects nothing');

  await page.mouse.wheel(0, -200);
  const zoomed = await boxOf(server);
  assert(zoomed.width > fitted.width * 1.2);
  await page.keyboard.press('-');
  assert((await boxOf(server)).width < zoomed.width);
  await button(page, 'Fit to view').click();
  assert.deepEqual(await boxOf(server), fitted);
});

test.describe(() => {
  test.use({ hasTouch: true });

  test('two fingers zoom', async ({ page, context }) => {
    await play(page, cluster());
    const server = page.locator('[data-server="ms2"]');
    const { x, y, width } = await boxOf(server);
    const device = await context.newCDPSession(page);
    for (const [type, gap] of [['touchStart', 50], ['touchMove', 75], ['touchMove', 100]]) {
      await device.send('Input.dispatchTouchEvent', { type, touchPoints: [-gap, gap].map((dx, id) => ({ id, x: x + 150 + dx, y })) });
    }
    await device.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
    assert(Math.abs((await boxOf(server)).width / width - 2) < 0.1);
  });
});

test.describe(() => {
  test.use({ deviceScaleFactor: 2 });

  test('a step while paused plays its dots, sharply, and then the canvas is clear', async ({ page }) => {
    await openScenario(page, cluster({ producers: [producer()] }));
    await canvasIs(page, false);
    for (let step = 0; step < 3; step += 1) await page.getByRole('button', { name: 'Step', exact: true }).click();
    await canvasIs(page, true);
    await canvasIs(page, false);
    await appears(page.locator('.item:not(.due)[data-message="ID:1"]'));
    assert.equal(await page.locator('.stage canvas').evaluate((canvas) => canvas.width / canvas.clientWidth), 2);
  });
});

test('too many dots turn into a rate', async ({ page }) => {
  await watchLabels(page);
  await play(page, cluster({ producers: [producer({ everyMs: 2, deliveryMode: 'Non-Persistent' })] }));
  await rateBetween(page, 480, 520);
  await rateBetween(page, 158, 175);
});

test.describe(() => {
  test.use({ reducedMotion: 'reduce' });

  test('with reduced motion even a slow flow is a rate', async ({ page }) => {
    await watchLabels(page);
    await play(page, cluster({ producers: [producer({ everyMs: 100 })] }));
    await rateBetween(page, 9, 11);
  });
});

for (const colorScheme of ['light', 'dark']) {
  test.describe(() => {
    test.use({ colorScheme });

    test(`the stage passes axe in the ${colorScheme} theme`, async ({ page }) => {
      await play(page, scenes.states);
      await appears(member(page, 'held', '[data-pending="10"]'));
      assert.deepEqual(await accessibilityViolations(page), []);
    });
  });
}
