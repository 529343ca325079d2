// The load lab: traffic, goals, load on the stage, sweeps and the one-page report.

import assert from 'node:assert/strict';

import { accessibilityViolations, eventually, test } from './harness.mjs';
import { byRole, choose, confirm, field, fillIn, inspector, press } from './panels.mjs';
import { button, clock, downloaded, isOpen, ledgerShows, openScenario, playToEnd, setSpeed, smallScenario } from './sandbox.mjs';

const part = (page, name) => byRole(page, 'region', name);
const sweep = (page) => byRole(page, 'dialog', 'Sweep');
const points = (within) => within.getByRole('slider', { name: /^Point/ }).evaluateAll((all) => all.map((it) => it.ariaValueText));

async function openLab(page, producer, consumer, rest = {}) {
  const clients = {
    producers: [{ name: 'shop', destination: 'jms/orders', ...producer }],
    consumers: [{ name: 'packer', destination: 'jms/orders', ...consumer }],
  };
  await openScenario(page, smallScenario('Shop', { clients, ...rest }));
  await press(page, 'Load lab');
}

/** Opens a report as its reader does, and holds that it loads nothing and prints on one sheet of A4 or Letter. */
async function readReport(context, html) {
  const [reader, requests] = [await context.newPage(), []];
  reader.on('request', (request) => requests.push(request.url()));
  await reader.setContent(html);
  for (const format of ['A4', 'Letter']) {
    assert.equal((await reader.pdf({ format })).toString('latin1').match(/\/Type\s*\/Page\b/g).length, 1, format);
  }
  assert.deepEqual(requests, []);
  return reader;
}

test('from the first demo, a peak with a slow server and a rolling restart is sized and reported', async ({ page, context }) => {
  await press(page, 'Pause');
  await press(page, 'Restart');
  // It asks only if the pause caught an order on its way.
  await eventually(async () => {
    if (await page.getByRole('dialog').isVisible()) await confirm(page, 'Restart');
    return clock(page);
  }, '0:00.000');
  await press(page, 'Load lab');
  await press(page, 'Spike');
  await eventually(() => field(part(page, 'Traffic'), 'Peak').inputValue(), '20');
  await fillIn(part(page, 'Work'), { 'Work Distribution': 'Exponential' });
  await press(part(page, 'Faults'), 'Slow down');
  await page.locator('[data-server="ms1"] text').getByText('3× slower').waitFor();
  await press(part(page, 'Faults'), 'Rolling restart');
  await press(page, 'Play');
  await page.locator('[data-server="ms1"][data-state="shut down"]').waitFor();
  await press(page, 'Pause');
  assert.deepEqual(await accessibilityViolations(page), []);

  await press(page, 'Sweep');
  await press(sweep(page), 'Run the sweep');
  await eventually(() => sweep(page).locator('tbody tr').count(), 12);
  const met = await sweep(page).locator('tbody tr > td:nth-child(2)').allTextContents();
  const fewest = met.indexOf('5 of 5 seeds') + 1;
  // The slow server gets 6.7 a second of 450 ms each, which is work for three.
  assert.ok(fewest > 3, String(met));
  const verdict = await sweep(page).locator('.sweep-verdict strong').textContent();
  assert.match(verdict, new RegExp(`^${fewest} instances.* keep p99 under 2 s`));
  assert.deepEqual(await accessibilityViolations(page), []);

  const file = await downloaded(page, () => press(sweep(page), 'Save the report'));
  const reader = await readReport(context, file.text);
  const text = await reader.locator('body').innerText();
  for (const words of [verdict, 'not measurements of WebLogic', 'rolling restart']) assert.ok(text.toLowerCase().includes(words.toLowerCase()), words);
  await reader.goto(await reader.getByRole('link').first().getAttribute('href'));
  await byRole(reader, 'button', `The ${fewest} instances of packer1`).waitFor();
});

test('a point of the curve moves by keys and by pointer, each as one undo step', async ({ page }) => {
  await openLab(page, { perSecond: [{ atMs: 0, perSecond: 10 }, { atMs: 60_000, perSecond: 50 }, { atMs: 120_000, perSecond: 10 }] });
  const [first, top, last] = ['10 a second at 0:00', '50 a second at 1:00', '10 a second at 2:00'];
  const second = byRole(page, 'slider', 'Point 2');
  const rate = async () => Number(await second.getAttribute('aria-valuenow'));
  await second.press('ArrowUp');
  await eventually(async () => (await rate()) > 50, true);
  await press(page, 'Undo');
  await eventually(() => points(page), [first, top, last]);

  await second.press('Enter');
  await eventually(() => points(page), [first, top, '30 a second at 1:30', last]);
  await page.keyboard.press('Delete');
  await eventually(() => points(page), [first, top, last]);

  const [from, level] = await Promise.all([second, byRole(page, 'slider', 'Point 1')].map((point) => point.boundingBox()));
  await second.hover();
  await page.mouse.down();
  await page.mouse.move(from.x + from.width / 2, level.y + level.height / 2, { steps: 4 });
  await page.mouse.up();
  await eventually(async () => Math.abs((await rate()) - 10) <= 1, true);
  await press(page, 'Undo');
  await eventually(() => points(page), [first, top, last]);
});

test("a spreadsheet's counts are sent exactly, and a bad row is named", async ({ page }) => {
  await openLab(page, { perSecond: 1 }, {}, { untilMs: 200_000 });
  await press(page, 'Paste');
  const dialog = page.getByRole('dialog');
  await field(dialog, 'Times and counts').fill('Zeit;Anzahl\n09:00;90\n09:01;viele');
  await dialog.getByRole('alert').getByText('Line 3').waitFor();
  assert.match(await field(dialog, 'Times and counts').inputValue(), /viele$/);
  await confirm(page, 'Use this curve', { 'Times and counts': 'Bestellungen\nZeit;Anzahl\n09:00;90,0\n09:01;1.200,0\n09:02;30,0' });
  await setSpeed(page, 'max');
  await playToEnd(page);
  await ledgerShows(page, { sent: 1320 });
});

test('a consumer that falls behind is a hot spot, and misses its goal', async ({ page }) => {
  // Message n is sent at 100n and done at 500(n + 1). At 20 s the oldest, number 40, is 16 s old.
  await openLab(page, { perSecond: 10 }, { workMs: 500 }, { untilMs: 20_000 });
  await press(page, 'Add a goal');
  await confirm(page, 'Save', { Limit: '2 s' });
  await press(page, 'Add a goal');
  await confirm(page, 'Save');
  await setSpeed(page, 'max');
  await playToEnd(page);
  await page.locator('[data-member="orders"] .danger[data-oldest="16 s"]').waitFor();
  await page.locator('[data-client="packer"] .danger[data-busy-percent="100"]').waitFor();
  const goals = () => part(page, 'Goals').locator('li > .grow').allTextContents();
  await eventually(goals, ['p99 under 2 s: not met', 'No failed sends: met']);
  await press(page, 'Edit p99 under 2 s');
  await confirm(page, 'Save', { Limit: '1 min' });
  await eventually(goals, ['p99 under 1 min: met', 'No failed sends: met']);
  await press(part(page, 'Faults'), 'Crash');
  await page.locator('[data-client="packer"] [data-busy-percent="0"]').waitFor();
});

test('two settings give a heat map, whose cell plays its run or goes into the workspace', async ({ page }) => {
  const expect = { latency: { endToEndMs: { max: { atMost: 400 } } } };
  await openLab(page, { perSecond: 10, count: 100 }, { workMs: 250, receiveWith: 'Receive', acknowledgeMode: 'Client' }, { expect });
  await press(page, 'Sweep');
  await press(page, 'Add a second setting');
  const [across, up] = ['Vary', 'And vary'].map((name) => byRole(sweep(page), 'group', name));
  await field(across, 'Values').fill('1..many');
  await sweep(page).getByRole('status').getByText('many').waitFor();
  await fillIn(across, { Values: '1..4' });
  await fillIn(up, { Setting: 'workMs', Values: '250, 350' });
  await sweep(page).getByText('40 runs').waitFor();
  await press(page, 'Run the sweep');
  // Ten a second are work for 2.5 or for 3.5.
  const met = [0, 0, 5, 5, 0, 0, 0, 5].map((seeds) => `${seeds} of 5 seeds`);
  await eventually(() => sweep(page).locator('tbody tr > td:first-of-type').allTextContents(), met);
  assert.equal((await downloaded(page, () => choose(page, 'Save the sweep', 'Save as CSV'))).text.trim().split('\n').length, 9);

  await sweep(page).locator('[data-row="7"]').click();
  const view = page.locator('dialog:has(.compare)');
  await press(view, 'Jump to the end');
  await byRole(view, 'row', 'Longest latency 350 ms').waitFor();
  await press(view, 'Close');
  await press(sweep(page), 'Use this');
  await press(sweep(page), 'Close');
  await eventually(() => field(part(page, 'Work'), 'Instances').inputValue(), '3');
});

test('Cancel ends the workers of a sweep, and one past the limit does not start', async ({ page }) => {
  await openLab(page, { perSecond: 100_000 }, {}, { untilMs: 3_600_000 });
  await press(page, 'Sweep');
  await fillIn(sweep(page), { Values: '1..1000', Seeds: 11 });
  await sweep(page).getByText('11,000 runs').waitFor();
  assert.equal(await button(page, 'Run the sweep').isDisabled(), true);
  await fillIn(sweep(page), { Values: '1, 2' });
  await press(page, 'Run the sweep');
  const workers = () => page.workers().filter((worker) => worker.url().includes('lab-worker')).length;
  await eventually(() => workers() > 0, true);
  await press(sweep(page), 'Cancel');
  await sweep(page).getByText('Stopped after 0 of 22 runs').waitFor();
  await eventually(workers, 0);
});

test('the report of a large domain with long names fits one sheet, and its names stay text', async ({ page, context }) => {
  const long = (start, index) => `${start}-${'w'.repeat(50)}-${index}`;
  const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
  const name = `<img src=x> ${'A long title '.repeat(5)}`.trim();
  const queues = many(12, (index) => ({ name: long('queue', index), jndiName: `jms/q${index}` }));
  const perSecond = many(30, (index) => ({ atMs: index * 100, perSecond: 1 + (index % 7) }));
  await openScenario(page, {
    name,
    description: 'Many words. '.repeat(100),
    domain: {
      clusters: [{ name: 'c1' }],
      servers: many(10, (index) => ({ name: long('ms', index), cluster: 'c1' })),
      jmsServers: many(10, (index) => ({ name: long('jms', index), target: long('ms', index) })),
      modules: [{ name: 'shop', targets: ['c1'], distributedQueues: queues }],
    },
    clients: {
      producers: many(12, (index) => ({ name: long('shop', index), destination: `jms/q${index}`, perSecond, arrivals: 'Poisson' })),
      consumers: many(12, (index) => ({ name: long('packer', index), destination: `jms/q${index}`, workMs: 300, workDistribution: 'LogNormal' })),
    },
    script: many(20, (index) => ({ atMs: 100 * index, do: 'slow', server: long('ms', index % 10), factor: 2 + index })),
    expect: { consumers: Object.fromEntries(many(12, (index) => [long('packer', index), { utilization: { atMost: 0.01 } }])) },
    untilMs: 10_000,
  });
  await byRole(inspector(page), 'heading', name).waitFor();
  await press(page, 'Load lab');
  await press(page, 'Report');
  const reader = await readReport(context, (await downloaded(page, () => press(page, 'Save the report'))).text);
  assert.deepEqual([await reader.locator('h1').textContent(), await reader.locator('img').count()], [name, 0]);
  assert.deepEqual(await accessibilityViolations(reader), []);
  await reader.goto(await reader.getByRole('link').first().getAttribute('href'));
  await isOpen(reader, name);
});
