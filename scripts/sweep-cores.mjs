// Times one sweep of benches/mm4.yaml on one core and on two, and prints a Markdown table. CLI names the command.
import { execFileSync } from 'node:child_process';

const CLI = process.env.CLI ?? 'target/release/jms-sandbox';
// 40 runs of about 200,000 customers each.
const SWEEP = ['sweep', 'benches/mm4.yaml', '--vary', 'consumer/workers/instances=4..11', '--until-ms', '10000000', '--json'];
const ROUNDS = 3;

/** @type {(jobs: number) => { seconds: number, result: string }} */
function sweep(jobs) {
  const start = performance.now();
  const result = execFileSync(CLI, [...SWEEP, '--jobs', String(jobs)], { encoding: 'utf8', stdio: 'pipe' });
  return { seconds: (performance.now() - start) / 1000, result };
}

/** @type {(rounds: { seconds: number }[]) => number} */
const medianSeconds = (rounds) => Number(rounds.map(({ seconds }) => seconds).sort((a, b) => a - b)[ROUNDS >> 1]);

// In turns, so that a machine whose speed drifts favours neither.
const rounds = Array.from({ length: ROUNDS }, () => ({ one: sweep(1), two: sweep(2) }));
if (rounds.some(({ one, two }) => one.result !== two.result)) throw new Error('two cores gave another result than one');
const [one, two] = [medianSeconds(rounds.map((round) => round.one)), medianSeconds(rounds.map((round) => round.two))];
console.log('| `--jobs 1` | `--jobs 2` | Ratio |\n|--:|--:|--:|');
console.log(`| ${one.toFixed(2)} s | ${two.toFixed(2)} s | ${(one / two).toFixed(2)}× |`);
