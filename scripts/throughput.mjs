// Runs the scenarios in benches/ natively and in Chromium, beside the peer, and prints a Markdown table.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { withPage } from './browser.mjs';

const WORKLOADS = ['queue', 'topic', 'selector', 'distributed'];
const ROUNDS = 3;

/**
 * Deliveries a second in the median round. A round includes reading the scenario and making the report.
 * @param {() => Promise<string>} run gives the report as JSON
 * @param {string} expected the report that every round must give
 * @returns {Promise<number>}
 */
async function rate(run, expected) {
  /** @type {number[]} */
  const seconds = [];
  for (let round = 0; round < ROUNDS; round++) {
    const start = performance.now();
    const report = await run();
    seconds.push((performance.now() - start) / 1000);
    if (JSON.stringify(JSON.parse(report)) !== expected) throw new Error(`another report: ${report}`);
  }
  return JSON.parse(expected).ledger.consumed / Number(seconds.sort((a, b) => a - b)[ROUNDS >> 1]);
}

/** @returns {Map<string, number>} the peer's rate for each workload that it has */
function peerRates() {
  const script = process.env.PEER ?? '';
  const result = existsSync(script) ? spawnSync(script, { encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] }) : null;
  if (result?.status !== 0) {
    console.error('The peer did not run, so its column is empty.');
    return new Map();
  }
  const lines = result.stdout.trim().split('\n').map((line) => line.split(' '));
  return new Map(lines.map(([name, value]) => [String(name), Number(value)]));
}

/** @type {(perSecond: number | undefined) => string} */
const millions = (perSecond) => (perSecond ? `${(perSecond / 1e6).toFixed(2)} M/s` : '');

const peer = peerRates();
console.log('| Workload | Native | WebAssembly | ActiveMQ | WebAssembly ÷ ActiveMQ |\n|---|--:|--:|--:|--:|');
await withPage(async ({ page }) => {
  await page.getByRole('button', { name: 'Pause' }).click();
  for (const name of WORKLOADS) {
    const file = `benches/${name}.yaml`;
    // It exits with 1, and so throws, unless the scenario's expected counts are met.
    const runNatively = async () => execFileSync('target/release/jms-sandbox', ['run', file, '--json'], { encoding: 'utf8', stdio: 'pipe' });
    const expected = JSON.stringify(JSON.parse(await runNatively()));
    const native = await rate(runNatively, expected);
    const call = `JSON.stringify(jmsSandbox.run(${JSON.stringify(readFileSync(file, 'utf8'))}))`;
    const wasm = await rate(() => page.evaluate(call), expected);
    const other = peer.get(name);
    console.log(`| ${name} | ${millions(native)} | ${millions(wasm)} | ${millions(other)} | ${other ? `${(wasm / other).toFixed(1)}×` : ''} |`);
  }
});
