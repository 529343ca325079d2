// window.jmsSandbox: run against the native binary, and the sandboxes that it creates.

import assert from 'node:assert/strict';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import path from 'node:path';

import { ROOT, accessibilityViolations, eventually, runNative, test } from './harness.mjs';
import { button, dumpDatabase, smallScenario, stored } from './sandbox.mjs';

const EXAMPLES = path.join(ROOT, 'static/examples');
const REFERENCE = path.join(ROOT, '../shared/example.yaml');

async function run(page, text) {
  await page.waitForFunction(() => window.jmsSandbox);
  return page.evaluate((text) => {
    try {
      return { report: window.jmsSandbox.run(text) };
    } catch (error) {
      return { isError: error instanceof Error, message: error.message, line: error.line, column: error.column, cause: error.cause };
    }
  }, text);
}

async function assertSameReport(page, file) {
  const { status, stdout, stderr } = runNative(['run', file, '--json']);
  assert.equal(status, 0, `${file}: ${stderr}`);
  const { report } = await run(page, readFileSync(file, 'utf8'));
  assert.equal(JSON.stringify(report), JSON.stringify(JSON.parse(stdout)), file);
  return report;
}

test.describe(() => {
  test.skip(!existsSync(REFERENCE), 'the reference scenario is not on this machine');

  test('the reference scenario meets its expectations, with the same report natively and on the page', async ({ page }) => {
    const { destinations, consumers } = await assertSameReport(page, REFERENCE);
    assert.deepEqual([destinations['jms1@work'].current, consumers.packer.acknowledged], [50, 50]);
  });
});

test('every example gives the same report natively and on the page', async ({ page }) => {
  for (const file of readdirSync(EXAMPLES)) await assertSameReport(page, path.join(EXAMPLES, file));
});

test('drawn traffic gives the same run, comparison and sweep natively and on the page', async ({ page }) => {
  const [file, vary] = [path.join(ROOT, 'tests/fixtures/load-v1.yaml'), 'consumer/packer/workDistribution=Exponential,LogNormal'];
  await assertSameReport(page, file);
  const onPage = await page.evaluate(([text, vary]) => {
    const progress = [];
    const sweep = window.jmsSandbox.sweep(text, { vary: [vary], seeds: 2, onProgress: (...told) => progress.push(told) });
    return { compare: window.jmsSandbox.compare(text), sweep, progress };
  }, [readFileSync(file, 'utf8'), vary]);
  const native = (...args) => JSON.parse(runNative([...args, file, '--json']).stdout);
  assert.deepEqual(onPage.compare, native('compare'));
  assert.deepEqual(onPage.sweep, native('sweep', '--vary', vary, '--seeds', '2'));
  assert.deepEqual(onPage.progress, [1, 2, 3, 4].map((done) => [done, 4]));
});

test('run saves nothing', async ({ page }) => {
  await button(page, 'Pause').click();
  await eventually(async () => (await stored(page)).run.controls.playing, false);
  const before = await dumpDatabase(page);
  const { report } = await run(page, readFileSync(path.join(EXAMPLES, 'persistence.yaml'), 'utf8'));
  assert.equal(report.destinations.orders.current, 16);
  assert.deepEqual(await dumpDatabase(page), before);
});

test('bad input throws an Error with line, column and cause', async ({ page }) => {
  const typo = await run(page, 'domain:\n  servers:\n    - { name: ms1, clustr: c1 }\n');
  assert.deepEqual([typo.isError, typo.line, typo.column], [true, 3, 20]);
  assert.match(typo.cause, /clustr.*cluster/);
  assert.equal(typo.message, `line 3, column 20: ${typo.cause}`);

  const dangling = await run(page, 'domain:\n  jmsServers:\n    - { name: jms1, target: nowhere }\n');
  assert.deepEqual([dangling.line, /nowhere/.test(dangling.cause)], [3, true]);
  assert.match((await run(page, { domain: {} })).message, /YAML or JSON text/);
});

/** Calls `body(api, argument)` on the page without its interface, as soon as the API says that it is ready. */
async function withApi(page, url, body, argument) {
  await page.addInitScript(() => (window.ready = new Promise((resolve) => addEventListener('jmssandboxready', () => resolve(window.jmsSandbox)))));
  await page.goto(`${url}#api`);
  return (await page.evaluateHandle(() => window.ready)).evaluate(body, argument);
}

const scenarioWith = (clients) => JSON.stringify(smallScenario('Driven', { clients }));
const SHOP = { name: 'shop', destination: 'jms/orders', count: 1, startMs: 10, body: 'Order {n}' };

test('a created sandbox tells its events in the documented shape, and stores and draws nothing', async ({ blankPage: page, url }) => {
  const properties = { region: 'north', weight: 2.5, rush: true, serial: { type: 'long', value: '9007199254740993' } };
  const text = scenarioWith({ producers: [{ ...SHOP, properties }], consumers: [{ name: 'packer', destination: 'jms/orders', workMs: 5 }] });
  const { events, times, left } = await withApi(page, url, async (api, text) => {
    const [sandbox, events, times] = [api.create(text), [], []];
    const unsubscribe = sandbox.subscribe((event) => event.type !== 'log' && events.push(event));
    times.push(sandbox.step(), sandbox.timeMs());
    sandbox.advance(0);
    times.push(sandbox.nextMs());
    sandbox.advance(100);
    times.push(sandbox.timeMs(), sandbox.nextMs(), sandbox.step());
    sandbox.apply({ do: 'crash', server: 'ms1' });
    unsubscribe();
    sandbox.apply({ do: 'start', server: 'ms1' });
    return { events, times, left: [await indexedDB.databases(), document.querySelector('.app')] };
  }, text);
  const message = { id: 'ID:1', timestampMs: 10, persistent: true, priority: 4, text: 'Order 1', properties: { ...properties, serial: '9007199254740993' } };
  const about = (deliveryCount) => ({ destination: 'orders', message: { ...message, deliveryCount } });
  assert.deepEqual(events, [
    { type: 'sent', atMs: 10, client: 'shop', ...about(0) },
    { type: 'arrived', atMs: 10, ...about(0) },
    { type: 'delivered', atMs: 10, client: 'packer', ...about(1) },
    { type: 'acknowledged', atMs: 15, client: 'packer', ...about(1) },
    { type: 'server', atMs: 100, server: 'ms1', state: 'crashed' },
  ]);
  assert.deepEqual(times, [true, 0, 10, 100, null, false]);
  assert.deepEqual(left, [[], null]);
});

test('driving an example gives the report that run gives, and events that add up to it', async ({ blankPage: page, url }) => {
  const texts = readdirSync(EXAMPLES).filter((file) => file !== 'load-balancing.yaml').map((file) => readFileSync(path.join(EXAMPLES, file), 'utf8'));
  const outcomes = await withApi(page, url, (api, texts) => texts.map((text) => {
    const [whole, sandbox, heard] = [api.run(text), api.create(text), { acknowledged: 0, arrived: 0 }];
    sandbox.subscribe(({ type, destination }) => type in heard && (type !== 'arrived' || destination in whole.destinations) && heard[type]++);
    sandbox.advance(whole.timeMs);
    return { whole, driven: sandbox.report(), heard };
  }), texts);
  for (const { whole, driven, heard } of outcomes) {
    assert.deepEqual(driven, whole);
    assert.equal(heard.acknowledged, whole.ledger.consumed);
    assert.equal(heard.arrived, Object.values(whole.destinations).reduce((sum, { received }) => sum + received, 0));
  }
});

test('a listener may apply commands, and misuse throws without harm', async ({ blankPage: page, url }) => {
  const outcome = await withApi(page, url, (api, text) => {
    const thrown = (call) => {
      try {
        return call();
      } catch (error) {
        return `${error.name}: ${error.message}`;
      }
    };
    const [sandbox, heard] = [api.create(text), []];
    const errors = [
      () => api.create('domain:\n  jmsServers:\n    - { name: jms1, target: nowhere }\n'),
      () => sandbox.apply('crash'),
      () => sandbox.apply({ do: 'crsh' }),
      () => sandbox.apply({ do: 'crash', server: 'ms9' }),
      () => sandbox.advance(-1),
      () => sandbox.subscribe(),
    ].map(thrown);
    sandbox.subscribe((event) => {
      if (event.type !== 'arrived') return;
      sandbox.apply({ do: 'crash', server: 'ms1' });
      sandbox.step();
    });
    sandbox.subscribe(({ type, atMs }) => type !== 'log' && heard.push(`${type} ${atMs}`));
    errors.push(thrown(() => sandbox.advance(100)));
    sandbox.advance(5);
    const timeMs = sandbox.timeMs();
    sandbox.close();
    return { errors: [...errors, thrown(sandbox.report)], heard, timeMs };
  }, scenarioWith({ producers: [SHOP] }));
  const expected = [/^Error: line 3.*nowhere/, /^TypeError: apply takes/, /nearest known command is crash/, /no server ms9/, /^RangeError/, /^TypeError/, /cannot move the clock/, /is closed/];
  expected.forEach((pattern, index) => assert.match(outcome.errors[index], pattern));
  assert.deepEqual([outcome.heard, outcome.timeMs], [['sent 10', 'arrived 10', 'server 10'], 15]);
});

test('the example page drives a sandbox under a prefix', async ({ blankPage: page, url }) => {
  await page.goto(`${url}static/api/example.html`);
  await button(page, 'Advance one second').click();
  await button(page, 'Crash ms2').click();
  await button(page, 'Advance one second').click();
  assert.deepEqual(await page.locator('#members tr').allInnerTexts(), ['jms1@orders\trunning\t2', 'jms2@orders\tdown\t1', 'jms3@orders\trunning\t2']);
  await page.getByText('ms2 is now crashed').waitFor();
  assert.deepEqual(await accessibilityViolations(page), []);
  assert.deepEqual(await page.evaluate(() => indexedDB.databases()), []);
});
