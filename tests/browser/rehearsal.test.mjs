// Rehearse on the page: its workers, the matrix, a witness on the stage, the repair, and the JavaScript API.

import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';

import { ROOT, eventually, isAccessibleInBothThemes, runNative, test } from './harness.mjs';
import { SIZES, illegible } from './legibility.mjs';
import { byRole, field, press } from './panels.mjs';
import { button, downloaded, isOpen, ledger, ledgerShows, openScenario, setSpeed, smallScenario, stored } from './sandbox.mjs';

const CHIPS = path.resolve(ROOT, '../shared/data/configs/domain-chips');

const dialog = (page) => page.getByRole('dialog');
const headline = (page) => byRole(page, 'region', 'Verdict').locator('[aria-busy=false]').getByRole('heading');
const says = (page, text) => headline(page).filter({ hasText: text }).waitFor();
const row = (page, fault) => dialog(page).getByRole('row').filter({ has: page.getByRole('rowheader', { name: new RegExp(`urvived ${fault}( |$)(?!\\+)`) }) });
const witness = (page) => byRole(page, 'region', 'Witness');
const workers = (page) => page.workers().filter((worker) => worker.url().includes('lab-worker')).length;

/** Its queue does not store what is sent to it, so a crash loses the orders that wait. */
function fleeting(producer = {}) {
  const scenario = smallScenario('Shop', {
    clients: {
      producers: [{ name: 'shop', destination: 'jms/orders', count: 20, everyMs: 500, ...producer }],
      consumers: [{ name: 'packer', destination: 'jms/orders', workMs: 700, acknowledgeMode: 'Client' }],
    },
  });
  scenario.domain.modules[0].queues[0].deliveryMode = 'Non-Persistent';
  return scenario;
}

const native = (...flags) => JSON.parse(runNative(['rehearse', '-', '--json', ...flags], { input: JSON.stringify(fleeting()) }).stdout);

async function rehearse(page, scenario = fleeting()) {
  await openScenario(page, scenario);
  await button(page, 'Rehearse').click();
}

test('the matrix has the rows of the command line, and a cell plays its witness and leads back', async ({ page }) => {
  await rehearse(page);
  const expected = native();
  await says(page, expected.headline);
  await eventually(() => workers(page), 0);
  const faults = await dialog(page).getByRole('rowheader').locator('.grow').evaluateAll((all) => all.map((it) => it.firstChild.textContent.trim()));
  assert.deepEqual(faults, expected.faults.map(({ fault }) => fault).slice(0, 12));
  await byRole(page, 'region', 'What was tried').getByText('no proof about a real domain').waitFor();
  await isAccessibleInBothThemes(page);

  const before = await stored(page);
  const crash = expected.faults.find(({ fault }) => fault === 'crash ms1');
  const cell = row(page, 'crash ms1').getByRole('button', { name: new RegExp(`^${crash.harms.lost} lost`) });
  await cell.press('Enter');
  await witness(page).getByText(crash.causes.lost.text.split(' What decides')[0]).waitFor();
  await witness(page).getByRole('listitem').filter({ hasText: /Delivery Mode.*: Non-Persistent/ }).waitFor();
  await setSpeed(page, '10');
  await ledgerShows(page, { lost: 1 });
  await witness(page).getByText('was lost').waitFor();
  await isAccessibleInBothThemes(page);
  const saved = await downloaded(page, () => button(page, 'Save the witness').click());
  assert.equal(runNative(['run', '-'], { input: saved.text }).status, 0);

  await button(page, 'Back to the rehearsal').press('Enter');
  await says(page, expected.headline);
  await eventually(() => cell.evaluate((it) => it === document.activeElement), true);
  await page.keyboard.press('Escape');
  await isOpen(page, 'Shop');
  const after = await stored(page);
  assert.deepEqual([after.id, after.entry.scenario, after.records, (await ledger(page)).lost], [before.id, before.entry.scenario, before.records, 0]);
});

test('a repair is one undo step that leads to the export, and the report has it on one sheet', async ({ page, context }) => {
  await rehearse(page);
  const expected = native('--repair');
  await says(page, expected.headline);
  await press(dialog(page), 'Repair…');
  await says(page, expected.repairVerdict);
  await byRole(page, 'region', 'Changes').getByText(expected.repair.inWords[0]).waitFor();
  await row(page, 'crash ms1').getByRole('cell', { name: /^\d+ becomes 0$/ }).first().waitFor();
  await isAccessibleInBothThemes(page);

  const report = await downloaded(page, () => button(page, 'Save the report').click());
  const reader = await context.newPage();
  await reader.setContent(report.text);
  await reader.getByText(expected.repairVerdict).waitFor();
  assert.deepEqual([report.name, (await reader.pdf({ format: 'A4' })).toString('latin1').match(/\/Type\s*\/Page\b/g).length], ['shop-rehearsal.html', 1]);
  await reader.close();

  await button(page, 'Apply the repair').click();
  await says(page, expected.repair.after.headline);
  await button(page, 'Export for WebLogic…').click();
  await dialog(page).getByRole('tab', { name: 'WDT model' }).waitFor();
  await page.keyboard.press('Escape');
  await button(page, 'Undo').click();
  await eventually(() => button(page, 'Undo').isDisabled(), true);
  await button(page, 'Rehearse').click();
  await says(page, expected.headline);
});

test('settings are kept in the scenario and rehearse again, and another edit makes the matrix stale', async ({ page }) => {
  await rehearse(page);
  await headline(page).waitFor();
  const scope = byRole(page, 'region', 'What was tried');
  await button(page, 'Settings').click();
  await field(dialog(page), 'Outage').fill('2 min');
  await page.keyboard.press('Enter');
  await scope.getByText('outages of 2 min').waitFor();
  await dialog(page).getByRole('checkbox', { name: 'Refused' }).click();
  await dialog(page).getByRole('columnheader', { name: 'Refused forbidden' }).waitFor();
  await headline(page).waitFor();
  await isAccessibleInBothThemes(page);
  await eventually(async () => JSON.parse((await stored(page)).entry.scenario).rehearsal, { outageMs: 120_000, forbid: ['lost', 'stuck', 'refused'] });

  await page.keyboard.press('Escape');
  await button(page, 'Undo').click();
  await button(page, 'Rehearse').click();
  await dialog(page).getByText('Out of date.').waitFor();
  assert(await button(dialog(page), 'Repair…').isDisabled());
  await button(page, 'Rehearse again').click();
  await dialog(page).getByRole('columnheader', { name: 'Refused', exact: true }).waitFor();
  assert.equal(await dialog(page).getByText('Out of date.').count(), 0);

  await button(page, 'Settings').click();
  await field(dialog(page), 'Two failures at once').click();
  await headline(page).waitFor();
  await dialog(page).getByRole('button', { name: /^\d+ more/ }).click();
  await dialog(page).getByRole('rowheader', { name: 'crash ms1 + killClient packer' }).waitFor();
});

test('Cancel ends the workers and offers no repair', async ({ page, context }) => {
  // A worker that never answers, so that the rehearsal cannot end first.
  await context.route('**/lab-worker.js', (route) => route.fulfill({ contentType: 'text/javascript', body: '' }));
  await rehearse(page);
  await dialog(page).getByRole('progressbar').waitFor();
  await eventually(() => workers(page) > 0, true);
  await isAccessibleInBothThemes(page);
  await button(page, 'Cancel').click();
  await says(page, 'cancelled');
  await eventually(() => workers(page), 0);
  assert(await button(page, 'Repair…').isDisabled());
});

test('on a phone nothing of the matrix or the witness is cut off', async ({ page }) => {
  await rehearse(page);
  await page.setViewportSize(SIZES.phone);
  await says(page, 'Survives');
  const sticksOut = (selector) => page.locator(selector).evaluateAll((all) => all.filter((it) => it.scrollWidth > it.clientWidth).length);
  assert.equal(await sticksOut('.dialog-body, .dialog-foot, .top-bar'), 0);
  await button(page, 'Watch it happen').click();
  await witness(page).waitFor();
  await eventually(() => page.evaluate(illegible, 11), []);
  assert.equal(await sticksOut('.witness > *'), 0);
});

test('rehearse gives what the command line prints, and names a bad option', async ({ page }) => {
  const onPage = await page.evaluate((text) => {
    const [{ rehearse }, progress] = [window.jmsSandbox, []];
    const refusal = (options) => {
      try {
        return rehearse(text, options);
      } catch (error) {
        return `${error.name}: ${error.message}`;
      }
    };
    const { html, junit, faults } = rehearse(text, { witnesses: false, site: 'https://example.test/', junit: true, onProgress: (...told) => progress.push(told) });
    return { whole: rehearse(text, { repair: true }), html, junit, faults, progress, refusals: [{ repair: ['gone'] }, { pairs: 1 }].map(refusal) };
  }, JSON.stringify(fleeting()));
  assert.deepEqual(onPage.whole, native('--repair'));
  assert.deepEqual(onPage.progress.at(-1), [onPage.faults.length, onPage.faults.length]);
  assert.deepEqual(onPage.faults[0].witnesses, {});
  assert(onPage.html.includes(onPage.whole.headline) && onPage.junit.includes('<failure'));
  assert.match(onPage.refusals.join('\n'), /^TypeError: repair takes true, or a list of harms: lost.*\nTypeError: pairs takes true or false$/);
});

test.describe(() => {
  test.use({ panels: null });

  test('a real domain: Rehearse names the server and its queues, plays the failure, and a second rehearsal confirms the repair', async ({ page }) => {
    test.skip(!existsSync(CHIPS), 'The outside test data is absent');
    test.slow();
    const files = readdirSync(CHIPS, { recursive: true }).filter((name) => name.endsWith('.xml')).map((name) => path.join(CHIPS, name));
    await button(page, 'Bring your domain').click();
    await page.getByLabel('Configuration files').setInputFiles(files);
    await button(page, 'Rehearse failures').click();
    await says(page, 'If wlserver1 dies, six queues refuse every send.');
    const named = (await byRole(page, 'region', 'Verdict').getByRole('paragraph').textContent()).match(/\w+Queue/g);
    assert.deepEqual(named.sort(), ['BatchManager', 'BulkImageLoader', 'LetterProducer'].flatMap((name) => [`${name}ErrorQueue`, `${name}Queue`]));

    await button(page, 'Watch it happen').click();
    await witness(page).waitFor();
    await page.locator('[data-server="wlserver1"][data-state="crashed"]').waitFor();
    await eventually(async () => (await ledger(page)).failed > 0, true);
    await eventually(() => page.evaluate(illegible, 11), []);

    await press(witness(page), 'Repair…');
    await says(page, 'a second rehearsal confirms');
    await button(page, 'Apply the repair').click();
    await button(page, 'Export for WebLogic…').waitFor();
    await button(page, 'Rehearse again').click();
    await eventually(() => button(page, 'Export for WebLogic…').count(), 0);
    await says(page, /^Survives (\d+) of \1 failures/);
  });
});
