// How the WebAssembly engine's time and memory grow with the work, and what a first visit downloads. Prints Markdown.
import { readFileSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';

import { SITE, withPage } from './browser.mjs';

/** @typedef {{ messages: number, members?: number, consumers?: number, topic?: boolean, body?: string }} Load */

const WAITING = 1_000_000;
/** @type {[string, Load, Load][]} */
const GROWTH = [
  ['messages: 200,000 to 2,000,000', { messages: 200_000 }, { messages: 2_000_000 }],
  ['members, each with a consumer: 8 to 80', { messages: 500_000, members: 8, consumers: 8 }, { messages: 500_000, members: 80, consumers: 80 }],
  ['consumers of a queue: 10 to 100', { messages: 500_000, consumers: 10 }, { messages: 500_000, consumers: 100 }],
  ['subscribers of a topic: 10 to 100', { messages: 50_000, consumers: 10, topic: true }, { messages: 50_000, consumers: 100, topic: true }],
];

/** @type {(load: Load) => string} */
function scenario({ messages, members = 1, consumers = 1, topic = false, body = 'order' }) {
  /** @type {(count: number) => number[]} */
  const numbers = (count) => Array.from({ length: count }, (_, index) => index);
  const names = { factory: 'spread', destination: 'work' };
  return JSON.stringify({
    domain: {
      clusters: [{ name: 'c1' }],
      servers: numbers(members).map((n) => ({ name: `ms${n}`, cluster: 'c1' })),
      jmsServers: numbers(members).map((n) => ({ name: `jms${n}`, target: `ms${n}` })),
      modules: [{
        name: 'bench',
        targets: ['c1'],
        connectionFactories: [{ name: 'spread', jndiName: 'spread', serverAffinityEnabled: false }],
        [topic ? 'distributedTopics' : 'distributedQueues']: [{ name: 'work', jndiName: 'work' }],
      }],
    },
    clients: {
      producers: [{ name: 'sender', ...names, count: messages, everyMs: 1, body }],
      consumers: numbers(consumers).map((n) => ({ name: `c${n}`, ...names })),
    },
    untilMs: messages,
  });
}

/**
 * The milliseconds that a run takes, once its counts are verified.
 * @type {(page: import('playwright-core').Page, load: Load) => Promise<number>}
 */
async function run(page, load) {
  const start = performance.now();
  /** @type {Record<string, number>} */
  const ledger = await page.evaluate(`jmsSandbox.run(${JSON.stringify(scenario(load))}).ledger`);
  const elapsed = performance.now() - start;
  const counted = load.consumers === 0 ? ledger.waiting : ledger.consumed;
  if (counted !== load.messages * (load.topic ? Number(load.consumers) : 1)) throw new Error(`wrong counts: ${JSON.stringify(ledger)}`);
  return elapsed;
}

/** @type {(body: (page: import('playwright-core').Page) => Promise<void>) => Promise<void>} */
const withEngine = (body) => withPage(async ({ page, url }) => {
  await page.addInitScript(`{
    const instantiate = WebAssembly.instantiateStreaming;
    WebAssembly.instantiateStreaming = async (...given) => {
      const result = await instantiate(...given);
      window.memory ??= result.instance.exports.memory;
      return result;
    };
  }`);
  await page.goto(`${url}#api`);
  await page.waitForFunction(() => 'jmsSandbox' in window);
  await body(page);
}, { open: false });

console.log('| Ten times the | Before | After | Ratio |\n|---|--:|--:|--:|');
await withEngine(async (page) => {
  /** @type {(load: Load) => Promise<number>} */
  const median = async (load) => [await run(page, load), await run(page, load), await run(page, load)].sort((a, b) => a - b)[1];
  for (const [name, small, large] of GROWTH) {
    await run(page, small);
    const [before, after] = [await median(small), await median(large)];
    console.log(`| ${name} | ${before.toFixed(0)} ms | ${after.toFixed(0)} ms | ${(after / before).toFixed(1)}× |`);
  }
});

console.log('\n| 1,000,000 waiting | Memory for each, beyond its body |\n|---|--:|');
for (const [name, body, bodyBytes] of /** @type {const} */ ([['With one body', 'order', 0], ['Each with its own', 'order {n}', 12]])) {
  await withEngine(async (page) => {
    const size = async () => Number(await page.evaluate('memory.buffer.byteLength'));
    const before = await size();
    await run(page, { messages: WAITING, consumers: 0, body });
    console.log(`| ${name} | ${(((await size()) - before) / WAITING - bodyBytes).toFixed(0)} bytes |`);
  });
}

await withPage(async ({ page, url }) => {
  /** @type {Set<string>} */
  const files = new Set();
  page.on('response', (response) => files.add(response.url().slice(url.length) || 'index.html'));
  await page.goto(url);
  await page.getByRole('button', { name: /^[1-9]\d* consumed/ }).waitFor();
  /** @type {(names: string[]) => string} */
  const kilobytes = (names) => (names.reduce((sum, name) => sum + gzipSync(readFileSync(path.join(SITE, name)), { level: 9 }).length, 0) / 1000).toFixed(0);
  const site = readdirSync(SITE, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const all = site.map((entry) => path.relative(SITE, path.join(entry.parentPath, entry.name)));
  console.log(`\nA first visit fetches ${files.size} files, ${kilobytes([...files])} kB gzipped, and then every control works.`);
  console.log(`The whole site, which is then kept for offline use, has ${all.length} files, ${kilobytes(all)} kB gzipped.`);
}, { open: false });
