// What the tests share: their fixtures, waiting, axe, and the native binary, which JMS_SANDBOX may name.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import path from 'node:path';

import AxeBuilder from '@axe-core/playwright';
import { test as base, expect } from '@playwright/test';

import { ROOT, open, serve, watchForProblems } from '../../scripts/browser.mjs';

export { ROOT };

/** What `localStorage` holds of panels that were opened or closed. */
export const PANELS = 'jms-sandbox.panels';
export const ALL_PANELS = { format: 1, tree: true, inspector: true, tools: true };

/**
 * `page` has the site open, and `blankPage` has not. A test that takes neither starts no browser. A test fails if
 * `problems` holds anything at its end, so one that provokes a problem on purpose takes it out.
 */
export const test = base.extend({
  /** What the browser remembers of the panels. With null, it is a first visit. */
  panels: [ALL_PANELS, { option: true }],
  storageState: ({ panels, url }, use) => use({
    cookies: [],
    origins: panels ? [{ origin: new URL(url).origin, localStorage: [{ name: PANELS, value: JSON.stringify(panels) }] }] : [],
  }),
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from the pattern.
  async host({}, use) {
    const host = await serve();
    await use(host);
    host.close();
  },
  url: ({ host }, use) => use(host.url),
  async problems({ context, url }, use) {
    const problems = watchForProblems(context, url);
    await use(problems);
    assert.deepEqual(problems, []);
  },
  // eslint-disable-next-line no-unused-vars -- Naming it starts the watch.
  blankPage: async ({ context, problems }, use) => use(await context.newPage()),
  async page({ blankPage, url }, use) {
    await open(blankPage, url);
    await use(blankPage);
  },
});

/** Reads until the value is the expected one. A read may throw while what it looks for is not there yet. */
export function eventually(read, expected) {
  return expect.poll(() => Promise.resolve().then(read).catch((error) => error), { intervals: [20, 50, 100] }).toStrictEqual(expected);
}

/** What axe finds wrong with the page as it stands, one line for each element. */
export async function accessibilityViolations(page) {
  // Every rule runs. Axe only need not describe what passes, nor open a second page for frames of other origins.
  const { violations } = await new AxeBuilder({ page }).options({ resultTypes: ['violations'] }).setLegacyMode().analyze();
  return violations.flatMap(({ id, help, nodes }) => nodes.map(({ target }) => `${id}: ${help}: ${target}`));
}

export async function isAccessibleInBothThemes(page) {
  for (const colorScheme of ['light', 'dark']) {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    assert.deepEqual(await accessibilityViolations(page), [], colorScheme);
  }
}

/** Runs `jms-sandbox`, as `cargo build` or `cargo test` left it, and gives `{ status, stdout, stderr }`. */
export function runNative(args, { input } = {}) {
  const built = path.resolve(ROOT, process.env.CARGO_TARGET_DIR ?? 'target', 'debug', 'jms-sandbox');
  const binary = process.env.JMS_SANDBOX ?? built;
  const { error, status, stdout, stderr } = spawnSync(binary, args, { cwd: ROOT, input, encoding: 'utf8', maxBuffer: Infinity });
  if (error) throw new Error(`Cannot run ${binary}. Run cargo build first.`, { cause: error });
  return { status, stdout, stderr };
}
