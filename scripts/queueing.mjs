// Runs the M/M/4 queue of benches/mm4.yaml in Chromium and that of benches/mm4.py in Ciw, and prints a Markdown table.
import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { withPage } from './browser.mjs';

/** @typedef {{ customers: number, waitMs: number, seconds: number }} Round */

const CIW_VERSION = '3.2.7';
const VENV = 'target/ciw';
const PYTHON = `${VENV}/bin/python`;
const ROUNDS = 3;
// As in both files.
const QUEUE = { perSecond: 20, workMs: 150, workers: 4 };

/** @type {(queue: typeof QUEUE) => number} */
function erlangCWaitMs({ perSecond, workMs, workers }) {
  const offered = (perSecond * workMs) / 1000;
  let erlangB = 1;
  for (let count = 1; count <= workers; count++) erlangB = (offered * erlangB) / (count + offered * erlangB);
  const shareThatWaits = erlangB / (1 - (offered / workers) * (1 - erlangB));
  return (shareThatWaits * workMs) / (workers - offered);
}

/**
 * The median round. Each includes setting the queue up and working out the mean wait, but not starting the program.
 * @param {() => Promise<Round>} run
 * @returns {Promise<{ perSecond: number, customers: number, waitMs: number }>}
 */
async function measure(run) {
  /** @type {Round[]} */
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) rounds.push(await run());
  const { customers, waitMs, seconds } = /** @type {Round} */ (rounds.sort((a, b) => a.seconds - b.seconds)[ROUNDS >> 1]);
  return { perSecond: customers / seconds, customers, waitMs };
}

/** @returns {boolean} whether Ciw is there now */
function installCiw() {
  /** @type {(program: string, ...args: string[]) => boolean} */
  const succeeds = (program, ...args) => spawnSync(program, args, { stdio: ['ignore', 'ignore', 'inherit'] }).status === 0;
  return succeeds('python3', '-m', 'venv', VENV) && succeeds(PYTHON, '-m', 'pip', 'install', '--quiet', '--disable-pip-version-check', `ciw==${CIW_VERSION}`);
}

/** @type {(number: number) => string} */
const grouped = (number) => Math.round(number).toLocaleString('en-US');

/** @type {(name: string, result: Awaited<ReturnType<typeof measure>>, ratio: string) => void} */
const printRow = (name, { customers, perSecond, waitMs }, ratio) =>
  console.log(`| ${name} | ${grouped(customers)} | ${grouped(perSecond)} | ${waitMs.toFixed(1)} ms | ${ratio} |`);

const ciw = installCiw() ? await measure(async () => JSON.parse(execFileSync(PYTHON, ['benches/mm4.py'], { encoding: 'utf8' }))) : null;
if (!ciw) console.error('Ciw could not be installed, so its row is left out. It needs Python 3 with venv.');

console.log('| M/M/4 | Customers | Customers a second | Mean wait | Speed ÷ Ciw |\n|---|--:|--:|--:|--:|');
console.log(`| Erlang C | | | ${erlangCWaitMs(QUEUE).toFixed(1)} ms | |`);
if (ciw) printRow(`Ciw ${CIW_VERSION}`, ciw, '');
await withPage(async ({ page }) => {
  await page.getByRole('button', { name: 'Pause' }).click();
  const call = `JSON.stringify(jmsSandbox.run(${JSON.stringify(readFileSync('benches/mm4.yaml', 'utf8'))}))`;
  const wasm = await measure(async () => {
    const start = performance.now();
    const { ledger, latency } = JSON.parse(await page.evaluate(call));
    return { customers: ledger.consumed, waitMs: latency.waitMs.mean, seconds: (performance.now() - start) / 1000 };
  });
  printRow('WebAssembly', wasm, ciw ? `${(wasm.perSecond / ciw.perSecond).toFixed(1)}×` : '');
});
