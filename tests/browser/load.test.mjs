// load(): the engine as an ES module, in a page, in a worker and in Node.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';

import { SITE, filesOf } from '../../scripts/browser.mjs';
import { ROOT, runNative, test } from './harness.mjs';

const MODULE = 'static/api/jms-sandbox.js';
const EXAMPLE = path.join(ROOT, 'static/examples/persistence.yaml');
const TEXT = readFileSync(EXAMPLE, 'utf8');

/** Uses every member of the API. It is handed to other realms as text, so it closes over nothing. */
async function exercise([address, text]) {
  const { load } = await import(address);
  const api = await load();
  const [report, sandbox] = [api.run(text), api.create(text)];
  let acknowledged = 0;
  sandbox.subscribe(({ type }) => type === 'acknowledged' && acknowledged++);
  sandbox.advance(report.timeMs);
  let error;
  try {
    api.run('\nclints: {}');
  } catch (thrown) {
    error = [thrown instanceof Error, thrown.line];
  }
  return { report, acknowledged, error, model: api.export(text, { to: 'wdt' }).files[0].text, isSame: api === (await load()) };
}

function expected() {
  const report = JSON.parse(runNative(['run', EXAMPLE, '--json']).stdout);
  const model = runNative(['export', EXAMPLE, '--to', 'wdt']).stdout;
  return { report, acknowledged: report.ledger.consumed, error: [true, 2], model, isSame: true };
}

/** Opens an empty page of the site's origin. `answer` may take a request before the site does, by giving true. */
async function openOwnPage(page, host, answer = () => false) {
  const site = filesOf(SITE);
  host.answerWith((request, response) => {
    if (request.url === '/own.html') response.setHeader('Content-Type', 'text/html').end('<link rel="icon" href="data:,">');
    else if (!answer(request, response)) site(request, response);
  });
  await page.goto(`${host.url}own.html`);
}

test('in a page it gives what the command line gives, and adds no frame, global or database', async ({ blankPage: page, host }) => {
  await openOwnPage(page, host);
  assert.deepEqual(await page.evaluate(exercise, [host.url + MODULE, TEXT]), expected());
  assert.deepEqual(await page.evaluate(async () => [frames.length, 'jmsSandbox' in window, await indexedDB.databases()]), [0, false, []]);
});

test('in a worker it gives what the command line gives', async ({ blankPage: page, host }) => {
  const script = `onmessage = ({ data }) => (${exercise})(data).then(postMessage, (error) => postMessage(String(error)));`;
  await openOwnPage(page, host, ({ url }, response) => url === '/own.js' && response.setHeader('Content-Type', 'text/javascript').end(script));
  const answer = await page.evaluate((data) => new Promise((resolve) => {
    const worker = new Worker('own.js', { type: 'module' });
    worker.onmessage = (event) => resolve(event.data);
    worker.postMessage(data);
  }), [host.url + MODULE, TEXT]);
  assert.deepEqual(answer, expected());
});

test('in Node it gives what the command line gives', () => {
  const script = `console.log(JSON.stringify(await (${exercise})(${JSON.stringify([pathToFileURL(path.join(SITE, MODULE)), TEXT])})));`;
  assert.deepEqual(JSON.parse(execFileSync(process.execPath, ['--input-type=module'], { input: script })), expected());
});

test('a failed download rejects with the address, and the next call tries again', async ({ blankPage: page, host, problems }) => {
  let isDown = true;
  await openOwnPage(page, host, ({ url }, response) => isDown && url.endsWith('.wasm') && response.writeHead(503).end());
  const version = () => page.evaluate(async (address) => (await (await import(address)).load()).version, host.url + MODULE);
  await assert.rejects(version(), (error) => error.message.includes(`could not be loaded from ${host.url}`));
  assert.match(problems.splice(0).join(), /503/);
  isDown = false;
  assert.match(await version(), /^\d+\.\d+\.\d+/);
});

test("with the browser's decoders, a file in a legacy encoding is edited with every other byte kept", async ({ blankPage: page, host }) => {
  const samples = [['ISO-8859-1', 'café€', '636166e980'], ['Shift_JIS', '注文表', '928d95b6955c'], ['GBK', '订单', 'b6a9b5a5'], ['koi8-r', 'да', 'c4c1']];
  await openOwnPage(page, host);
  for (const [label, name, hex] of samples) {
    const file = (jndiName) => [
      ...Buffer.from(`<?xml version='1.0' encoding='${label}'?><weblogic-jms><queue name='`),
      ...Buffer.from(hex, 'hex'),
      ...Buffer.from(`'><jndi-name>${jndiName}</jndi-name></queue></weblogic-jms>`),
    ];
    const text = JSON.stringify({ domain: { modules: [{ name: 'shop', queues: [{ name, jndiName: 'new', defaultTargetingEnabled: false }] }] } });
    const edited = await page.evaluate(async ([address, text, bytes]) => {
      const api = await (await import(address)).load();
      return [...api.export(text, { to: 'xml', since: [{ path: 'shop-jms.xml', content: new Uint8Array(bytes) }] }).files[0].bytes];
    }, [host.url + MODULE, text, file('old')]);
    assert.deepEqual(edited, file('new'), label);
  }
});
