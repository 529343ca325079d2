// Measures the main thread's work in each frame of the site in dist/, on a crowded stage, and prints a Markdown table.
import { withPage } from './browser.mjs';
import { crowd } from './crowd.mjs';

const WARM_UP_MS = 4000;
const MEASURE_MS = 10_000;
/** A crowd's cards follow a zoom a few frames later. */
const REDRAW_MS = 500;
const WANTED_DOTS = 2000;
const MARK = 'frame begins';

/** @typedef {import('playwright-core').Page} Page */
/** @typedef {{ name: string, pid: number, tid: number, ts: number, dur?: number, tdur?: number, args?: { data?: { message?: string } } }} TraceEvent */

/** The dots in each of 60 frames. Counting slows the painting, so it is not done while measuring. */
const COUNT_DOTS = `(async () => {
  const pen = CanvasRenderingContext2D.prototype, { fill, fillRect } = pen, { postMessage } = Worker.prototype, counts = [];
  let dots = 0;
  pen.fill = pen.fillRect = () => { dots += 1; };
  Worker.prototype.postMessage = ([, , groups]) => groups.forEach((group) => { dots += group.at(-1).length / 2; });
  while (counts.length < 60) {
    await new Promise(requestAnimationFrame);
    counts.push(dots);
    dots = 0;
  }
  Object.assign(pen, { fill, fillRect });
  Object.assign(Worker.prototype, { postMessage });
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

/**
 * @param {Page} page
 * @param {string} view
 * @returns {Promise<number>} the median number of dots in view
 */
async function measure(page, view) {
  await page.waitForTimeout(WARM_UP_MS);
  const dots = percentile(await page.evaluate(COUNT_DOTS), 0.5);
  const browser = page.context().browser();
  await browser?.startTracing(page, { categories: ['devtools.timeline', 'disabled-by-default-devtools.timeline'] });
  await page.waitForTimeout(MEASURE_MS);
  const { traceEvents } = JSON.parse(String(await browser?.stopTracing()));
  const frames = workByFrame(traceEvents, 'dur');
  const times = [...[0.5, 0.95, 1].map((share) => percentile(frames, share)), percentile(workByFrame(traceEvents, 'tdur'), 0.95)];
  const figures = times.map((ms) => `${ms.toFixed(1)} ms`);
  console.log(`| ${view} | ${dots} | ${(frames.length * 1000 / MEASURE_MS).toFixed(0)} | ${figures.join(' | ')} |`);
  return dots;
}

console.log('| 16 servers, 64 members, 200 clients | Dots in view | Frames a second | Median | 95th percentile | Longest | 95th percentile, CPU time |\n|---|--:|--:|--:|--:|--:|--:|');
await withPage(async ({ page }) => {
  /** @type {(name: string) => Promise<void>} */
  const press = (name) => page.getByRole('button', { name, exact: true }).click();
  await press('Workspace');
  const chooser = page.waitForEvent('filechooser');
  await page.getByRole('menuitem', { name: 'Open a scenario file…' }).click();
  await (await chooser).setFiles({ name: 'crowd.json', mimeType: 'application/json', buffer: Buffer.from(JSON.stringify(crowd)) });
  await page.locator('[data-server="ms16"]').waitFor();
  await page.evaluate(MARK_FRAMES);
  await press('Play');
  const dots = await measure(page, 'Whole domain');
  while (await page.locator('.stage .distant').count()) {
    await press('Zoom in');
    await page.waitForTimeout(REDRAW_MS);
  }
  await measure(page, 'Zoomed in to full detail');
  if (dots < WANTED_DOTS) {
    console.error(`Only ${dots} of ${WANTED_DOTS} messages were moving, so the run did not keep up with real time.`);
    process.exitCode = 1;
  }
});
