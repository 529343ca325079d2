// Records the README's animation from the site in dist/: a first visit, and a turn of each knob.
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';

import { PNG } from 'pngjs';

import { ROOT, withPage } from './browser.mjs';

/** @typedef {number[][]} Palette */
/**
 * @type {{
 *   GIFEncoder(): { writeFrame(pixels: Uint8Array, width: number, height: number, options: object): void, finish(): void, bytes(): Uint8Array },
 *   quantize(rgba: Uint8Array, colours: number): Palette,
 *   applyPalette(rgba: Uint8Array, palette: Palette): Uint8Array,
 * }}
 */
const { GIFEncoder, applyPalette, quantize } = createRequire(import.meta.url)('gifenc');

const SIZE = { width: 1100, height: 660 };
const FRAME_MS = 80;
/** The palette's last entry, for a pixel that is as in the frame before. */
const UNCHANGED = 127;

/**
 * The page's frames come only when asked for, so the pace is the same on any machine. Playwright's own clock has ids too large for
 * the page to cancel.
 */
const HAND_CRANK = `(() => {
  const waiting = new Map();
  let [now, last] = [0, 0];
  performance.now = () => now;
  window.requestAnimationFrame = (callback) => (waiting.set(++last, callback), last);
  window.cancelAnimationFrame = (id) => waiting.delete(id);
  window.crank = async (ms) => {
    for (const end = now + ms; now < end; await new Promise((resolve) => setTimeout(resolve, 5))) {
      now += 16;
      for (const [id, callback] of [...waiting]) if (waiting.delete(id)) callback(now);
    }
  };
})()`;

/** @type {Uint8Array[]} */
const frames = [];

await withPage(async ({ page, url }) => {
  await page.addInitScript(HAND_CRANK);
  await page.goto(url);
  await page.locator('[data-client="web-shop"]').waitFor();

  /** @type {(ms: number) => Promise<void>} */
  const film = async (ms) => {
    for (let at = 0; at < ms; at += FRAME_MS) {
      await page.evaluate(`crank(${FRAME_MS})`);
      frames.push(new Uint8Array(PNG.sync.read(await page.screenshot()).data));
    }
  };
  /** The focus ring shows which knob is meant. @type {(role: 'switch' | 'slider' | 'button', name: string, key: string, times?: number) => Promise<void>} */
  const turn = async (role, name, key, times = 1) => {
    await page.getByRole(role, { name }).press('Shift');
    await film(400);
    for (let time = 0; time < times; time += 1) {
      await page.keyboard.press(key);
      await film(FRAME_MS);
    }
  };
  await page.evaluate('crank(400)');
  await film(4500);
  await turn('switch', 'Server affinity', 'Space');
  await film(5500);
  await turn('slider', 'Traffic', 'ArrowRight', 8);
  await film(4000);
  await turn('switch', 'Server affinity', 'Space');
  await film(3000);
  await turn('button', 'Crash a server', 'Enter');
  await film(4000);
}, { open: false, viewport: SIZE });

const palette = quantize(new Uint8Array(Buffer.concat(frames.filter((_, index) => index % 40 === 39))), UNCHANGED);
const gif = GIFEncoder();
/** @type {Uint8Array | undefined} */
let before;
for (const frame of frames) {
  const pixels = applyPalette(frame, palette);
  const changes = pixels.map((colour, index) => (colour === before?.[index] ? UNCHANGED : colour));
  const first = before ? { transparent: true, transparentIndex: UNCHANGED } : { palette: [...palette, [0, 0, 0]] };
  gif.writeFrame(changes, SIZE.width, SIZE.height, { ...first, delay: FRAME_MS, dispose: 1 });
  before = pixels;
}
gif.finish();
writeFileSync(path.join(ROOT, 'docs/first-minute.gif'), gif.bytes());
