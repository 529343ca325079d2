// The built site on a loopback port, and Chromium to visit it: what the browser tests and the benchmarks share.
// SITE names the site's folder (default dist), and CHROMIUM the browser.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

import { chromium } from 'playwright-core';
import sirv from 'sirv';
import which from 'which';

/**
 * @typedef {{ page: import('playwright-core').Page, context: import('playwright-core').BrowserContext, url: string, problems: string[] }} Visit
 * @typedef {import('playwright-core').BrowserContextOptions & { open?: boolean }} VisitOptions
 */

export const ROOT = fileURLToPath(new URL('..', import.meta.url));
export const SITE = path.resolve(ROOT, process.env.SITE ?? 'dist');

// Serving under a prefix shows up any address that is not relative.
const PREFIX = '/courses/jms/';
const CHROMIUM_FLAGS = [
  '--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic',
  // No request can leave the machine.
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
];

/**
 * The service worker would copy the whole site for every visit, so it is on only where asked for.
 * @type {import('playwright-core').BrowserContextOptions}
 */
export const CONTEXT_OPTIONS = { viewport: { width: 1366, height: 768 }, serviceWorkers: 'block' };

/** @type {(folder: string) => import('node:http').RequestListener} */
export const filesOf = (folder) => sirv(folder, { dev: true });

/**
 * @param {string} folder
 * @returns {Promise<{ url: string, close: () => void, answerWith: (handler: import('node:http').RequestListener) => void }>}
 */
export async function serve(folder = SITE) {
  assert(existsSync(path.join(folder, 'index.html')), `There is no site in ${folder}. Run scripts/build first.`);
  let answer = filesOf(folder);
  const server = createServer((request, response) => {
    if (!request.url?.startsWith(PREFIX)) return response.writeHead(404).end();
    request.url = request.url.slice(PREFIX.length - 1);
    answer(request, response);
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
  return { url: `http://127.0.0.1:${port}${PREFIX}`, close: () => server.close().closeAllConnections(), answerWith: (handler) => void (answer = handler) };
}

/** @returns {{ executablePath: string, args: string[] }} */
export function chromiumOptions() {
  // The shell has no window to build for each test, which saves a third of the time.
  const names = process.env.CHROMIUM ? [process.env.CHROMIUM] : ['chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome'];
  const executablePath = names.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  assert(executablePath, `Found no ${names.join(' or ')}. Install Chromium, or set CHROMIUM to its path.`);
  return { executablePath, args: CHROMIUM_FLAGS };
}

/**
 * A list that grows whenever a page throws, logs an error or asks for something outside the site.
 * @param {import('playwright-core').BrowserContext} context
 * @param {string} url
 */
export function watchForProblems(context, url) {
  /** @type {string[]} */
  const problems = [];
  context.on('weberror', (event) => problems.push(`page error: ${event.error().message}`));
  context.on('console', (message) => {
    if (message.type() === 'error') problems.push(`console error: ${message.text()}`);
  });
  context.on('request', (request) => {
    const address = request.url();
    if (!address.startsWith(url) && !/^(blob|data):/.test(address)) problems.push(`request outside the site: ${address}`);
  });
  return problems;
}

/** @type {(page: import('playwright-core').Page, url: string) => Promise<void>} */
export async function open(page, url) {
  await page.goto(url);
  await page.waitForFunction(() => !document.querySelector('body > .loading, body > .opening:only-child'));
}

/**
 * One visit outside a test, such as for a benchmark or a screenshot. It throws if the page had a problem.
 * @param {(visit: Visit) => Promise<unknown>} body
 * @param {VisitOptions} [options]
 */
export async function withPage(body, { open: opens = true, ...contextOptions } = {}) {
  const { url, close } = await serve();
  const browser = await chromium.launch(chromiumOptions());
  const context = await browser.newContext({ ...CONTEXT_OPTIONS, ...contextOptions });
  const problems = watchForProblems(context, url);
  try {
    const page = await context.newPage();
    if (opens) await open(page, url);
    await body({ page, context, url, problems });
  } finally {
    await browser.close();
    close();
    // A panic in the page usually surfaces as a timeout in the body, so the problems come first.
    assert.deepEqual(problems, []);
  }
}
