// Finds out which functions a first visit runs, by making some. One that is missed costs a visitor a wait, and no more.
import { launch } from '../browser.mjs';

/** @type {import('../browser.mjs').VisitOptions[]} */
const VISITORS = [{}, { viewport: { width: 390, height: 800 }, hasTouch: true, colorScheme: 'dark', reducedMotion: 'reduce' }];
const WATCH_MS = 5000;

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
    for (const visitor of VISITORS) {
      await site.visit(async ({ page, url }) => {
        await page.route('**/*.wasm', (route) => route.fulfill({ path: instrumented, contentType: 'application/wasm' }));
        await page.addInitScript(KEEP_EXPORTS);
        await page.goto(url);
        await page.locator('[data-acknowledged]:not([data-acknowledged="0"])').first().waitFor();
        await page.locator('.stage-frame').hover();
        await page.waitForTimeout(WATCH_MS);
        profiles.push(Buffer.from(/** @type {number[]} */ (await page.evaluate(READ_PROFILE))));
      }, { ...visitor, open: false });
    }
  } finally {
    await site.close();
  }
  return profiles;
}
