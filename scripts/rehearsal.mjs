// Times the page's rehearsal of each domain in a folder, from the press of Rehearse to the last row, and prints a Markdown
// table. The argument names the folder of domains (default ../shared/data/configs), and SITE the built site.
import { readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import path from 'node:path';

import { ROOT, withPage } from './browser.mjs';

const CONFIGS = path.resolve(ROOT, process.argv[2] ?? '../shared/data/configs');
const ROUNDS = 3;

/**
 * Runs in the page, so that the time holds no round trip to the browser.
 * @param {HTMLElement} button
 * @returns {Promise<number>}
 */
function secondsOfPressing(button) {
  return new Promise((resolve) => {
    const start = performance.now();
    let hasBegun = false;
    const observer = new MutationObserver(() => {
      const isBusy = document.querySelector('.rehearsal [role=status][aria-busy=true]') !== null;
      if (hasBegun && !isBusy) {
        observer.disconnect();
        resolve((performance.now() - start) / 1000);
      }
      hasBegun ||= isBusy;
    });
    observer.observe(document.body, { subtree: true, childList: true, attributeFilter: ['aria-busy'] });
    button.click();
  });
}

console.log(`On ${availableParallelism()} cores.\n\n| Domain | First | Median of ${ROUNDS} | Headline |\n|---|--:|--:|---|`);
for (const folder of readdirSync(CONFIGS, { withFileTypes: true }).filter((entry) => entry.isDirectory())) {
  const files = readdirSync(path.join(CONFIGS, folder.name), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && entry.name !== 'expected.json').map((entry) => path.join(entry.parentPath, entry.name));
  // A new browser for each, so that the first round is as cold as a first visit.
  await withPage(async ({ page }) => {
    const button = (/** @type {string | RegExp} */ name) => page.getByRole('button', { name, exact: true });
    await button('Bring your domain').click();
    await page.getByLabel('Configuration files').setInputFiles(files);
    await button(/^(Watch it run|Show the domain)$/).click();
    const seconds = [];
    for (let round = 0; round < ROUNDS; round++) seconds.push(await button(round ? 'Rehearse again' : 'Rehearse').evaluate(secondsOfPressing));
    const headline = await page.getByRole('region', { name: 'Verdict' }).getByRole('heading').textContent();
    const [first, median] = [seconds[0], [...seconds].sort((a, b) => a - b)[ROUNDS >> 1]].map((time) => `${time?.toFixed(2)} s`);
    console.log(`| ${folder.name} | ${first} | ${median} | ${headline} |`);
  });
}
