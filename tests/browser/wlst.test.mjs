// WLST scripts come in from a folder or pasted, and what cannot be followed is listed.

import assert from 'node:assert/strict';
import path from 'node:path';

import { ROOT, eventually, test } from './harness.mjs';
import { byRole } from './panels.mjs';
import { button, isOpen, ledger } from './sandbox.mjs';

test('a folder with a script and its properties becomes a running domain', async ({ page }) => {
  await button(page, 'Bring your domain').click();
  const chooser = page.waitForEvent('filechooser');
  await button(page, 'Choose a folder…').click();
  await (await chooser).setFiles(path.join(ROOT, 'tests/fixtures/shop-script'));
  await byRole(page, 'region', 'Read').getByText('errors, orders, invoices').waitFor();
  await button(page, 'Watch it run').click();
  await isOpen(page, 'create-shop');
  await eventually(async () => (await ledger(page)).sent > 0, true);
  assert(!(await page.content()).includes('not-a-real-password'));
});

test('a pasted script that calls itself for ever is refused with the limit', async ({ page }) => {
  await button(page, 'Bring your domain').click();
  await page.getByLabel('Or paste').fill("cd('/')\ndef again():\n  if sys.argv: [again() for x in sys.argv]\nagain()");
  await button(page, 'Import the text').click();
  await page.getByText('nested deeper than the limit of 150').waitFor();
});
