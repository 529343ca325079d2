// What browser tests share: a test with the site open, axe, and the native binary, which JMS_SANDBOX may name.

import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { after, test } from 'node:test';

import AxeBuilder from '@axe-core/playwright';

import { ROOT, launch } from '../../scripts/browser.mjs';

export { ROOT, launch, withPage } from '../../scripts/browser.mjs';

let shared;

/**
 * Declares a test whose body gets `{ page, context, url, problems, t }` with the site open. The options are
 * Playwright's for a context, plus `skip`, `timeout`, and `open: false` to start on a blank page.
 */
export function browserTest(name, body, { skip, timeout = 180_000, ...contextOptions } = {}) {
  if (!shared) {
    shared = {};
    after(() => shared.site?.then((site) => site.close(), () => {}));
  }
  test(name, { skip, timeout }, async (t) => {
    const site = await (shared.site ??= launch());
    await site.visit((visit) => body({ ...visit, t }), contextOptions);
  });
}

/** What axe finds wrong with the page as it stands, one line for each element. */
export async function accessibilityViolations(page) {
  const { violations } = await new AxeBuilder({ page }).analyze();
  return violations.flatMap(({ id, help, nodes }) => nodes.map(({ target }) => `${id}: ${help}: ${target}`));
}

/** Runs `jms-sandbox`, as `cargo build` or `cargo test` left it, and gives `{ status, stdout, stderr }`. */
export function runNative(args, { input } = {}) {
  const built = path.resolve(ROOT, process.env.CARGO_TARGET_DIR ?? 'target', 'debug', 'jms-sandbox');
  const binary = process.env.JMS_SANDBOX ?? built;
  const { error, status, stdout, stderr } = spawnSync(binary, args, { cwd: ROOT, input, encoding: 'utf8', maxBuffer: Infinity });
  if (error) throw new Error(`Cannot run ${binary}. Run cargo build first.`, { cause: error });
  return { status, stdout, stderr };
}
