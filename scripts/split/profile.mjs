// Finds out which functions an untouched first visit runs, by making some. One that is missed freezes a visitor's page until
// the second part is there, so they differ in what decides the path: the screen, and the speed of the processor.
import { launch } from '../browser.mjs';

const PHONE = { width: 390, height: 800 };
/** @type {(import('../browser.mjs').VisitOptions & { slowdown: number, watchMs: number })[]} */
const VISITORS = [
  { slowdown: 1, watchMs: 30_000 },
  { slowdown: 4, watchMs: 5000, viewport: PHONE, hasTouch: true, colorScheme: 'dark', reducedMotion: 'reduce' },
  { slowdown: 6, watchMs: 5000, viewport: { width: 1920, height: 1080 } },
  { slowdown: 20, watchMs: 5000 },
];

const KEEP_EXPORTS = `{
  const instantiate = WebAssembly.instantiateStreaming;
  WebAssembly.instantiateStreaming = async (...given) => {
    const result = await instantiate(...given);
    window.instrumented = result.instance.exports;
    return result;
  };
}`;

const READ_PROFILE = `{
  const { memory, __write_profile } = instrumented, [PAGE, PAGES] = [65536, 16];
  const start = memory.grow(PAGES) * PAGE;
  Array.from(new Uint8Array(memory.buffer, start, __write_profile(start, PAGES * PAGE)));
}`;

/**
 * @param {string} folder the site
 * @param {string} instrumented the module to serve in place of the site's
 * @returns {Promise<Buffer[]>} a profile of each visit, for wasm-split
 */
export async function profileFirstVisits(folder, instrumented) {
  const site = await launch(folder);
  /** @type {Buffer[]} */
  const profiles = [];
  try {
    for (const { slowdown, watchMs, ...visitor } of VISITORS) {
      await site.visit(async ({ page, context, url }) => {
        page.setDefaultTimeout(120_000);
        await (await context.newCDPSession(page)).send('Emulation.setCPUThrottlingRate', { rate: slowdown });
        await page.route('**/*.wasm', (route) => route.fulfill({ path: instrumented, contentType: 'application/wasm' }));
        await page.addInitScript(KEEP_EXPORTS);
        await page.goto(url);
        await page.locator('[data-acknowledged]:not([data-acknowledged="0"])').first().waitFor();
        await page.waitForTimeout(watchMs);
        for (const size of [{ width: PHONE.height, height: PHONE.width }, PHONE, { width: 1366, height: 768 }]) {
          await page.setViewportSize(size);
          await page.waitForTimeout(500);
        }
        profiles.push(Buffer.from(/** @type {number[]} */ (await page.evaluate(READ_PROFILE))));
      }, { ...visitor, open: false });
    }
  } finally {
    await site.close();
  }
  return profiles;
}
