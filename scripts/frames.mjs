// Measures the main thread's work in each frame of the site in dist/, on three scenes at every step of the zoom, and
// prints a Markdown table with the worst step of each detail.
import { withPage } from './browser.mjs';
import { backlog, crowd, estate } from './scenes.mjs';

const WARM_UP_MS = 4000;
const MEASURE_MS = Number(process.env.MEASURE_MS ?? 10_000);
/** The camera glides to the next step. */
const ZOOM_MS = 1000;
const MARK = 'frame begins';

/** @typedef {import('playwright-core').Page} Page */
/** @typedef {{ name: string, pid: number, tid: number, ts: number, dur?: number, tdur?: number, args?: { data?: { message?: string } } }} TraceEvent */

/** The dots in each of 60 frames. Counting slows the painting, so it is not done while measuring. */
const COUNT_DOTS = `(async () => {
  const pen = CanvasRenderingContext2D.prototype, { fill, fillRect } = pen, counts = [];
  let dots = 0;
  pen.fill = pen.fillRect = () => { dots += 1; };
  while (counts.length < 60) {
    await new Promise(requestAnimationFrame);
    counts.push(dots);
    dots = 0;
  }
  Object.assign(pen, { fill, fillRect });
  return counts;
})()`;

const MARK_FRAMES = `(function mark() { console.timeStamp('${MARK}'); requestAnimationFrame(mark); })()`;

/** @type {(values: number[], share: number) => number} */
const percentile = (values, share) => Number([...values].sort((a, b) => a - b)[Math.ceil(values.length * share) - 1]);

/**
 * Milliseconds for each frame: every task of the page's main thread from the one that begins the frame up to the next.
 * That takes in the engine, the store's callbacks, rendering, style, layout, paint and garbage collection.
 * @param {TraceEvent[]} events
 * @param {'dur' | 'tdur'} clock the wall clock, or the thread's own, which other processes do not lengthen
 * @returns {number[]}
 */
function workByFrame(events, clock) {
  const marks = events.filter((event) => event.args?.data?.message === MARK).sort((a, b) => a.ts - b.ts);
  const tasks = events.filter(({ name, pid, tid }) => name === 'RunTask' && pid === marks[0]?.pid && tid === marks[0].tid);
  const frames = marks.map(() => 0);
  for (const { ts, dur = 0, [clock]: work = 0 } of tasks) {
    const frame = marks.filter((mark) => mark.ts <= ts + dur).length - 1;
    if (frame >= 0) frames[frame] = Number(frames[frame]) + work / 1000;
  }
  return frames.slice(1, -1);
}

/** @type {(page: Page) => Promise<number>} */
const simulatedMs = async (page) => String(await page.getByRole('timer').textContent()).split(':').reduce((sum, part) => sum * 60 + Number(part), 0) * 1000;

/**
 * @param {Page} page
 * @returns {Promise<{ p95: number, cells: string[] }>}
 */
async function measure(page) {
  const dots = percentile(await page.evaluate(COUNT_DOTS), 0.5);
  const browser = page.context().browser();
  await browser?.startTracing(page, { categories: ['devtools.timeline', 'disabled-by-default-devtools.timeline'] });
  const before = await simulatedMs(page);
  await page.waitForTimeout(MEASURE_MS);
  if (await simulatedMs(page) - before < MEASURE_MS * 0.9) {
    console.error('The run did not keep up with real time.');
    process.exitCode = 1;
  }
  const { traceEvents } = JSON.parse(String(await browser?.stopTracing()));
  const frames = workByFrame(traceEvents, 'dur');
  const times = [...[0.5, 0.95, 1].map((share) => percentile(frames, share)), percentile(workByFrame(traceEvents, 'tdur'), 0.95)];
  return { p95: percentile(frames, 0.95), cells: [String(dots), (frames.length * 1000 / MEASURE_MS).toFixed(0), ...times.map((ms) => `${ms.toFixed(1)} ms`)] };
}

console.log('| Scene | Detail | Zoom steps | Dots in view | Frames a second | Median | 95th percentile | Longest | 95th percentile, CPU time |\n|---|---|--:|--:|--:|--:|--:|--:|--:|');
for (const [name, scene] of Object.entries({ Crowd: crowd, Estate: estate, Backlog: backlog })) {
  await withPage(async ({ page }) => {
    /** @type {(name: string) => Promise<void>} */
    const press = (name) => page.getByRole('button', { name, exact: true }).click();
    // The panels render too.
    await press('Build');
    await press('Show the inspector');
    await page.getByLabel('Scenario file').setInputFiles({ name: 'scene.json', mimeType: 'application/json', buffer: Buffer.from(JSON.stringify(scene)) });
    await page.locator('[data-server="ms4"]').waitFor();
    await page.evaluate(MARK_FRAMES);
    await press('Play');
    await page.waitForTimeout(WARM_UP_MS);
    /** @type {Map<string, Awaited<ReturnType<typeof measure>>[]>} */
    const steps = new Map();
    for (let last = ''; ;) {
      const detail = String(await page.locator('.structure').getAttribute('data-detail'));
      const view = `${detail} ${(await page.locator('.world').getAttribute('style'))?.match(/scale\(\d+(\.\d)?/)?.[0]}`;
      if (view === last) break;
      last = view;
      steps.set(detail, [...steps.get(detail) ?? [], await measure(page)]);
      await press('Zoom in');
      await page.waitForTimeout(ZOOM_MS);
    }
    for (const [detail, all] of steps) {
      const worst = all.reduce((one, other) => (other.p95 > one.p95 ? other : one));
      console.log(`| ${[name, detail, all.length, ...worst.cells].join(' | ')} |`);
    }
  });
}
