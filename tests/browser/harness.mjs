// What browser tests share: the built site on a loopback port, Chromium, and the native binary.
// SITE names the site's folder (default dist), CHROMIUM the browser, and JMS_SANDBOX the binary.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { after, test } from 'node:test';
import { fileURLToPath } from 'node:url';

import AxeBuilder from '@axe-core/playwright';
import { chromium } from 'playwright-core';
import sirv from 'sirv';
import which from 'which';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

// Serving under a prefix shows up any address that is not relative.
const PREFIX = '/courses/jms/';
const CHROMIUM_FLAGS = ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic'];

async function serve() {
  const folder = path.resolve(ROOT, process.env.SITE ?? 'dist');
  assert(existsSync(path.join(folder, 'index.html')), `There is no site in ${folder}. Run scripts/build first.`);
  const files = sirv(folder, { dev: true });
  const server = createServer((request, response) => {
    if (!request.url.startsWith(PREFIX)) return response.writeHead(404).end();
    request.url = request.url.slice(PREFIX.length - 1);
    files(request, response);
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return server;
}

function findChromium() {
  const names = process.env.CHROMIUM ? [process.env.CHROMIUM] : ['chromium', 'chromium-browser', 'google-chrome'];
  const found = names.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  assert(found, `Found no ${names.join(' or ')}. Install Chromium, or set CHROMIUM to its path.`);
  return found;
}

/**
 * Starts the server and the browser. `visit(body, contextOptions)` calls `body({ page, context, url, problems })` in a
 * fresh profile, then throws if any of its pages threw, logged an error or asked for something outside the site.
 * A body that provokes such a problem on purpose takes it out of `problems`.
 */
export async function launch() {
  const server = await serve();
  const url = `http://127.0.0.1:${server.address().port}${PREFIX}`;
  const browser = await chromium.launch({ executablePath: findChromium(), args: CHROMIUM_FLAGS });
  const isForeign = (address) => !address.startsWith(url) && !/^(blob|data):/.test(address);

  async function visit(body, { open = true, ...contextOptions } = {}) {
    const context = await browser.newContext({ viewport: { width: 1366, height: 768 }, ...contextOptions });
    const problems = [];
    context.on('weberror', (event) => problems.push(`page error: ${event.error().message}`));
    context.on('console', (message) => {
      if (message.type() === 'error') problems.push(`console error: ${message.text()}`);
    });
    context.on('request', (request) => {
      if (isForeign(request.url())) problems.push(`request outside the site: ${request.url()}`);
    });
    await context.route((address) => isForeign(address.href), (route) => route.abort());
    try {
      const page = await context.newPage();
      if (open) await page.goto(url);
      await body({ page, context, url, problems });
    } catch (error) {
      // A panic in the page usually surfaces as a timeout here, so show the cause with it.
      throw problems.length ? new Error([error.message, ...problems].join('\n'), { cause: error }) : error;
    } finally {
      await context.close();
    }
    if (problems.length) throw new Error(problems.join('\n'));
  }

  async function close() {
    await browser.close();
    server.close();
  }

  return { url, visit, close };
}

/** One visit outside a test, such as for a screenshot. */
export async function withPage(body, contextOptions) {
  const site = await launch();
  try {
    await site.visit(body, contextOptions);
  } finally {
    await site.close();
  }
}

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
