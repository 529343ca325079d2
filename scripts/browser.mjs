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
const CHROMIUM_FLAGS = ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic'];

/**
 * @param {string} folder
 * @returns {Promise<{ url: string, close: () => void, answerWith: (handler: import('node:http').RequestListener) => void }>}
 */
export async function serve(folder = SITE) {
  assert(existsSync(path.join(folder, 'index.html')), `There is no site in ${folder}. Run scripts/build first.`);
  /** @type {import('node:http').RequestListener} */
  let answer = sirv(folder, { dev: true });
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
  const names = process.env.CHROMIUM ? [process.env.CHROMIUM] : ['chromium', 'chromium-browser', 'google-chrome'];
  const executablePath = names.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  assert(executablePath, `Found no ${names.join(' or ')}. Install Chromium, or set CHROMIUM to its path.`);
  return { executablePath, args: CHROMIUM_FLAGS };
}

/**
 * Starts the server and the browser. `visit(body, contextOptions)` calls `body` in a fresh profile, then throws if any
 * of its pages threw, logged an error or asked for something outside the site. A body that provokes such a problem on
 * purpose takes it out of `problems`.
 * @param {string} [folder]
 */
export async function launch(folder) {
  const server = await serve(folder);
  const { url } = server;
  const browser = await chromium.launch(chromiumOptions());
  /** @type {(address: string) => boolean} */
  const isForeign = (address) => !address.startsWith(url) && !/^(blob|data):/.test(address);

  /** @type {(body: (visit: Visit) => Promise<unknown>, options?: VisitOptions) => Promise<void>} */
  const visit = async (body, { open = true, ...contextOptions } = {}) => {
    // The service worker would copy the whole site for every visit, so it is on only where asked for.
    const context = await browser.newContext({ viewport: { width: 1366, height: 768 }, serviceWorkers: 'block', ...contextOptions });
    /** @type {string[]} */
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
      if (open) {
        await page.goto(url);
        await page.waitForFunction(() => !document.querySelector('body > .loading, body > .opening:only-child'));
      }
      await body({ page, context, url, problems });
    } catch (error) {
      // A panic in the page usually surfaces as a timeout here, so show the cause with it.
      throw problems.length ? new Error([String(error), ...problems].join('\n'), { cause: error }) : error;
    } finally {
      await context.close();
    }
    if (problems.length) throw new Error(problems.join('\n'));
  };

  const close = async () => {
    await browser.close();
    server.close();
  };

  return { url, visit, close, stopServing: server.close, answerWith: server.answerWith };
}

/**
 * One visit outside a test, such as for a screenshot.
 * @param {(visit: Visit) => Promise<unknown>} body
 * @param {VisitOptions} [options]
 */
export async function withPage(body, options) {
  const site = await launch();
  try {
    await site.visit(body, options);
  } finally {
    await site.close();
  }
}
