// Measures the site in dist/ and prints Markdown tables: persistent messages a second beside bare IndexedDB puts
// ("speed"), and what the demo holds after each of three simulated hours ("growth"). With no argument it does both.
import assert from 'node:assert/strict';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';

import { chromium } from 'playwright-core';

import { chromiumOptions, serve, withPage } from './browser.mjs';

/** @typedef {import('playwright-core').Page} Page */

const MESSAGES = Number(process.env.MESSAGES ?? 20_000);
const ROUNDS = Number(process.env.ROUNDS ?? 3);
const BODY_BYTES = 100;
/** The page is held against whichever does better. */
const BARE_BATCHES = [500, 5000];
const LEAST_RATIO = 0.5;
const HOURS = [1, 2, 3];
/** From the first hour to the last. The history of the run fills up slowly, towards a limit of its own. */
const MOST_GROWTH = 1.25;
const PATIENCE_MS = 600_000;

/** @type {(page: Page, name: string) => import('playwright-core').Locator} */
const button = (page, name) => page.getByRole('button', { name, exact: true });
/** @type {(number: number) => string} */
const grouped = (number) => Math.round(number).toLocaleString('en-US');
/** @type {(values: number[]) => number} */
const median = (values) => Number([...values].sort((a, b) => a - b)[values.length >> 1]);

const SCENARIO = {
  name: 'Persistent',
  domain: {
    servers: [{ name: 'ms1' }],
    jmsServers: [{ name: 'jms1', target: 'ms1' }],
    modules: [{ name: 'shop', targets: ['ms1'], subdeployments: [{ name: 'sub', targets: ['jms1'] }], queues: [{ name: 'orders', jndiName: 'jms/orders', subdeployment: 'sub' }] }],
  },
  // With a consumer, most messages would come and go within a batch and never be written.
  clients: { producers: [{ name: 'shop', destination: 'jms/orders', deliveryMode: 'Persistent', count: MESSAGES, everyMs: 1, bodyBytes: BODY_BYTES }] },
};

/**
 * In the page: milliseconds from Play until the ledger shows every message, which it does only once they are committed.
 * @param {string} total
 * @returns {Promise<number>}
 */
async function playAll(total) {
  const began = performance.now();
  document.querySelector('[aria-label=Play]')?.dispatchEvent(new MouseEvent('click', { bubbles: true }));
  while (!document.querySelector('[aria-label=Ledger]')?.textContent?.includes(`${total} waiting`)) await new Promise(requestAnimationFrame);
  return performance.now() - began;
}

/**
 * In a page without the sandbox: puts the stored records into a new database, one transaction after another.
 * @param {number} batch
 * @returns {Promise<{ records: number, ms: number }>}
 */
async function putBare(batch) {
  /** @type {<T>(request: IDBRequest<T>) => Promise<T>} */
  const result = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
  const source = (await result(indexedDB.open('jms-sandbox'))).transaction('records').objectStore('records');
  // The first visit's demo may have stored a message too, so take the workspace of the middle record.
  const all = /** @type {IDBValidKey[][]} */ (await result(source.getAllKeys()));
  const workspace = all[all.length >> 1]?.[0];
  const range = IDBKeyRange.bound([workspace], [workspace, []]);
  const [keys, values] = await Promise.all([result(source.getAllKeys(range)), result(source.getAll(range))]);
  const opening = indexedDB.open(`bare ${batch}`);
  opening.onupgradeneeded = () => opening.result.createObjectStore('records');
  const database = await result(opening);
  const began = performance.now();
  for (let from = 0; from < keys.length; from += batch) {
    const transaction = database.transaction('records', 'readwrite', { durability: 'strict' });
    const store = transaction.objectStore('records');
    keys.slice(from, from + batch).forEach((key, index) => store.put(values[from + index], key));
    transaction.commit();
    await new Promise((resolve, reject) => Object.assign(transaction, { oncomplete: resolve, onabort: reject }));
  }
  return { records: keys.length, ms: performance.now() - began };
}

/**
 * One round in a new profile on disk; that of `withPage` keeps IndexedDB in memory.
 * @param {string} url
 * @returns {Promise<number[]>} messages a second: the page's, then the bare puts' for each batch size
 */
async function measureRates(url) {
  const profile = await mkdtemp(path.join(tmpdir(), 'jms-sandbox-'));
  const context = await chromium.launchPersistentContext(profile, { ...chromiumOptions(), viewport: { width: 1366, height: 768 }, serviceWorkers: 'block' });
  try {
    const page = await context.newPage();
    await page.goto(url);
    await page.getByLabel('Scenario file').setInputFiles({ name: 'scenario.json', mimeType: 'application/json', buffer: Buffer.from(JSON.stringify(SCENARIO)) });
    await button(page, 'Workspace').getByText(SCENARIO.name).waitFor();
    await page.getByLabel('Speed').selectOption('max');
    const times = [await page.evaluate(playAll, grouped(MESSAGES))];
    await page.goto(`${url}static/icon.svg`);
    for (const batch of BARE_BATCHES) {
      const { records, ms } = await page.evaluate(putBare, batch);
      assert.equal(records, MESSAGES, 'The page did not store every message.');
      times.push(ms);
    }
    return times.map((ms) => (MESSAGES * 1000) / ms);
  } finally {
    await context.close();
    await rm(profile, { recursive: true, maxRetries: 5 });
  }
}

/** @returns {Promise<boolean>} whether it is fast enough */
async function speed() {
  const site = await serve();
  /** @type {number[][]} */
  const rounds = [];
  while (rounds.length < ROUNDS) rounds.push(await measureRates(site.url));
  site.close();
  console.log(`| ${grouped(MESSAGES)} persistent messages of ${BODY_BYTES} bytes | Messages a second, median of ${ROUNDS} | Range |\n|---|--:|--:|`);
  const [ours = 0, ...bare] = ['Through the page', ...BARE_BATCHES.map((batch) => `Bare puts, ${grouped(batch)} to a transaction`)].map((name, index) => {
    const rates = rounds.map((round) => Number(round[index]));
    console.log(`| ${name} | ${grouped(median(rates))} | ${grouped(Math.min(...rates))} to ${grouped(Math.max(...rates))} |`);
    return median(rates);
  });
  const ratio = ours / Math.max(...bare);
  console.log(`| The page against the better bare puts | ${ratio.toFixed(2)}× | |\n`);
  return ratio >= LEAST_RATIO;
}

/**
 * In the page: the length of all keys and values in the database, as JSON.
 * @returns {Promise<number>}
 */
async function storedBytes() {
  /** @type {<T>(request: IDBRequest<T>) => Promise<T>} */
  const result = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
  const database = await result(indexedDB.open('jms-sandbox'));
  const stores = [...database.objectStoreNames].map((name) => database.transaction(name).objectStore(name));
  const rows = await Promise.all(stores.flatMap((store) => [result(store.getAllKeys()), result(store.getAll())]));
  database.close();
  return new Blob([JSON.stringify(rows)]).size;
}

/**
 * @param {import('playwright-core').CDPSession} devtools
 * @returns {Promise<number>} the bytes of all the page's WebAssembly memories
 */
async function wasmBytes(devtools) {
  const { result: prototype } = await devtools.send('Runtime.evaluate', { expression: 'WebAssembly.Memory.prototype' });
  const { objects } = await devtools.send('Runtime.queryObjects', { prototypeObjectId: String(prototype.objectId) });
  const functionDeclaration = 'function () { return this.reduce((sum, memory) => sum + memory.buffer.byteLength, 0); }';
  return (await devtools.send('Runtime.callFunctionOn', { objectId: String(objects.objectId), functionDeclaration, returnByValue: true })).result.value;
}

/** @returns {Promise<boolean>} whether it stays small */
async function growth() {
  /** @type {number[][]} */
  const hours = [];
  console.log('| The demo at 100× | WebAssembly memory, kB | JavaScript heap, kB | DOM nodes | Event listeners | Stored bytes |\n|---|--:|--:|--:|--:|--:|');
  await withPage(async ({ page, context }) => {
    const devtools = await context.newCDPSession(page);
    await page.getByLabel('Speed').selectOption('100');
    for (const hour of HOURS) {
      await page.getByRole('timer').filter({ hasText: new RegExp(`^${hour}:\\d\\d:`) }).waitFor({ timeout: PATIENCE_MS });
      await devtools.send('HeapProfiler.collectGarbage');
      const { usedSize } = await devtools.send('Runtime.getHeapUsage');
      const { nodes, jsEventListeners } = await devtools.send('Memory.getDOMCounters');
      const figures = [(await wasmBytes(devtools)) / 1000, usedSize / 1000, nodes, jsEventListeners, await page.evaluate(storedBytes)];
      console.log(`| After ${hour} h | ${figures.map(grouped).join(' | ')} |`);
      hours.push(figures);
    }
  });
  return Boolean(hours.at(-1)?.every((figure, index) => figure <= Number(hours[0]?.[index]) * MOST_GROWTH));
}

const [, , only] = process.argv;
const parts = [
  { name: 'speed', measure: speed, miss: `The page stores less than ${LEAST_RATIO}× as fast as bare puts.` },
  { name: 'growth', measure: growth, miss: `Something grew more than ${MOST_GROWTH}× after the first hour.` },
].filter(({ name }) => !only || name === only);
assert(parts.length > 0, 'Usage: node scripts/storage.mjs [speed|growth]');
for (const { measure, miss } of parts) {
  if (!(await measure())) {
    console.error(miss);
    process.exitCode = 1;
  }
}
