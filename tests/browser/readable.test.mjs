// Every example, lesson and real domain on a phone, a projector and a laptop: no text too small, and none on another.

import assert from 'node:assert/strict';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import path from 'node:path';

import yaml from 'js-yaml';
import { ROOT, eventually, test } from './harness.mjs';
import { SIZES, illegible } from './legibility.mjs';
import { button, dropFile, isOpen } from './sandbox.mjs';

const CONFIGS = path.resolve(ROOT, '../shared/data/configs');
const read = (...parts) => readFileSync(path.join(ROOT, 'static', ...parts), 'utf8');
const lessons = yaml.load(read('lessons', 'syllabus.yaml')).parts.flatMap((part) => part.lessons);

test.use({ panels: null });

/** SHOTS names a folder for a picture of each, to look at. */
async function isLegibleAtEverySize(page, name, { presents = true } = {}) {
  const look = async (size, least) => {
    await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
    await eventually(async () => (await page.evaluate(illegible, least)).map((fault) => `${name}, ${size}: ${fault}`), []);
    if (process.env.SHOTS) await page.screenshot({ path: path.join(process.env.SHOTS, `${size}-${name}.png`) });
  };
  for (const [size, viewport] of Object.entries(SIZES)) {
    await page.setViewportSize(viewport);
    const isPresented = size === 'projector' && presents;
    if (isPresented) await button(page, 'Presenter mode').dispatchEvent('click');
    await look(size, isPresented ? 16 : 11);
    if (isPresented) await button(page, 'Presenter mode').dispatchEvent('click');
  }
}

/** A panic in the page fails the test. */
async function turnEveryKnob(within) {
  const knobs = await within.locator('.knob :is(button, input:not([type=radio]:checked))').all();
  assert(knobs.length > 0);
  for (const knob of knobs) {
    await knob.press(await knob.getAttribute('type') === 'range' ? 'ArrowRight' : 'Space');
    if (await button(within, 'Cancel').isVisible()) await button(within, 'Cancel').click();
  }
}

test('every example is legible, some way into its run, and its knobs turn', async ({ page }) => {
  for (const file of readdirSync(path.join(ROOT, 'static/examples'))) {
    const { name, compare } = yaml.load(read('examples', file));
    const key = path.basename(file, '.yaml');
    if (compare) {
      await button(page, 'Examples').click();
      await button(page.getByRole('dialog'), name).click();
      await page.locator('.compare-side .node').first().waitFor();
      await isLegibleAtEverySize(page, key, { presents: false });
      await turnEveryKnob(page.getByRole('dialog'));
      await page.keyboard.press('Escape');
      continue;
    }
    // It stops at 9 s, when most have had their crash and have their backlog.
    await dropFile(page, file, JSON.stringify({ ...yaml.load(read('examples', file)), name: key, untilMs: 9000 }));
    await isOpen(page, key);
    if (await button(page, 'All tools').isVisible()) await button(page, 'All tools').click();
    await page.getByLabel('Speed', { exact: true }).selectOption({ label: 'Max' });
    await button(page, 'Play').click();
    await button(page, 'Dismiss').click();
    await isLegibleAtEverySize(page, key);
    await turnEveryKnob(page);
  }
});

for (const half of [0, 1]) {
  test(`every ${half ? 'odd' : 'even'} lesson is legible beside its text`, async ({ page }) => {
    for (const { key, title } of lessons.filter((_, index) => index % 2 === half)) {
      await dropFile(page, `${key}.yaml`, read('lessons', `${key}.yaml`));
      await page.getByRole('region', { name: 'Lesson' }).getByRole('heading', { name: title, exact: true }).waitFor();
      await isLegibleAtEverySize(page, key);
    }
  });
}

test('every real domain is legible, and no two of its boxes read alike', async ({ page }) => {
  test.skip(!existsSync(CONFIGS), 'The outside test data is absent');
  for (const folder of readdirSync(CONFIGS, { withFileTypes: true }).filter((entry) => entry.isDirectory())) {
    const files = readdirSync(path.join(CONFIGS, folder.name), { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile() && entry.name !== 'expected.json').map((entry) => path.join(entry.parentPath, entry.name));
    await button(page, 'Bring your domain').click();
    await page.getByLabel('Configuration files').setInputFiles(files);
    await page.getByRole('button', { name: /^(Watch it run|Show the domain)$/ }).click();
    await isLegibleAtEverySize(page, folder.name);
    const labels = await page.locator('[data-member]').evaluateAll((members) => members.map((member) => [member.dataset.member.split('@').at(-1), member.querySelector('.name').textContent]));
    const shortened = new Map(labels);
    assert.equal(new Set(shortened.values()).size, shortened.size, folder.name);
  }
});
