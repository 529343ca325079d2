import assert from 'node:assert/strict';

import { test } from './harness.mjs';
import { byRole, fillIn, inspect, unfold } from './panels.mjs';
import { ledgerShows, openScenario, playToEnd, smallScenario } from './sandbox.mjs';

test('TGT-16: a failed queue shows its stored messages, through a reload, and has them again once mended', async ({ page }) => {
  const producers = [{ name: 'shop', destination: 'jms/orders', count: 3, everyMs: 10 }];
  await openScenario(page, smallScenario('Failing', { clients: { producers }, untilMs: 100 }));
  await playToEnd(page);
  const setExpiry = async (policy) => {
    const form = await inspect(page, 'Queue orders', 'Configuration');
    await unfold(page, 'Delivery failure');
    await fillIn(form, { 'Expiration Policy': policy });
  };

  await setExpiry('Redirect');
  const banner = page.getByRole('alert').filter({ hasText: '1 deployment failed; the rest runs' });
  assert.match(await banner.innerText(), /Queue orders: .*EXP-3/s);
  await ledgerShows(page, { waiting: 0, stranded: 3, lost: 0 });

  await page.reload();
  await page.locator('text', { hasText: 'failed to deploy' }).waitFor();
  await ledgerShows(page, { waiting: 0, stranded: 3 });
  assert(await byRole(page, 'button', 'Step').isEnabled());

  await setExpiry('Discard');
  await banner.waitFor({ state: 'detached' });
  await ledgerShows(page, { waiting: 3, stranded: 0 });
});
