// Share links, visits and embeds.

import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { deflateSync, inflateSync } from 'node:zlib';

import { PANELS, ROOT, accessibilityViolations, eventually, test } from './harness.mjs';
import { byRole, field, press } from './panels.mjs';
import {
  button, choose, clock, dumpDatabase, isOpen, ledgerShows, notice, openScenario, playToEnd, setSpeed, smallScenario, stored,
} from './sandbox.mjs';

const FORMAT_1 = readFileSync(path.join(ROOT, 'tests/fixtures/link-v1.txt'), 'utf8').trim();

const fragment = (scenario) => `#scenario=1.${deflateSync(JSON.stringify(scenario)).toString('base64url')}`;
const unpacked = (link) => JSON.parse(inflateSync(Buffer.from(link.split('=1.')[1], 'base64url')));
const visiting = (page) => page.getByText('You are visiting.');
const paste = (page, hash) => page.evaluate((hash) => void (location.hash = hash), hash);
const storage = (page) => page.evaluate(async () => [await indexedDB.databases(), { ...localStorage }, { ...sessionStorage }]);

// Nothing is stored to begin with, so that a visit can be seen to store nothing.
test.use({ panels: null });

function sending(name, producer = {}) {
  return smallScenario(name, { clients: { producers: [{ name: 'shop', destination: 'jms/orders', count: 5, everyMs: 10, ...producer }] }, untilMs: 100 });
}

test('a link carries the scenario and what was done by hand', async ({ page, context, url }) => {
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  const script = [{ atMs: 50, do: 'send', client: 'shop', count: 2 }];
  await openScenario(page, { ...sending('Größe "1"'), script });
  await playToEnd(page);
  await byRole(page, 'region', 'Stage').getByRole('button', { name: 'Crash ms1' }).press('Enter');
  await ledgerShows(page, { stranded: 7 });
  await press(page, 'Share');
  const byHand = page.getByLabel('Include what I did by hand, as 1 script step');
  await byHand.uncheck();
  assert.deepEqual(unpacked(await field(page, 'Link').inputValue()).script, script);
  await byHand.check();
  await press(page, 'Copy the link');
  await page.getByText('Copied.').waitFor();
  assert.deepEqual(await accessibilityViolations(page), []);
  const link = await page.evaluate(() => navigator.clipboard.readText());
  assert(link.startsWith(`${url}#scenario=1.`), link);
  assert.deepEqual(unpacked(link).script, [...script, { atMs: 101, do: 'crash', server: 'ms1' }]);

  const receiver = await context.newPage();
  await receiver.goto(link);
  await isOpen(receiver, 'Größe "1"');
  await ledgerShows(receiver, { stranded: 7 });
  await receiver.close();

  await page.reload();
  await ledgerShows(page, { stranded: 7 });
  await press(page, 'Share');
  assert.deepEqual(unpacked(await field(page, 'Link').inputValue()).script.map((step) => step.do), ['send', 'crash', 'reload']);
});

test('a link and an embed hold host names only when asked to', async ({ page }) => {
  const scenario = sending('From mq7.acme.com');
  scenario.domain.bridgeDestinations = [{ name: 'far', connectionURL: 't3://mq7.acme.com:7001' }];
  await openScenario(page, scenario);
  await press(page, 'Share');
  const shared = async () => {
    const [link, code] = [await field(page, 'Link').inputValue(), await field(page, 'Embed in a page or slide').inputValue()];
    return JSON.stringify([unpacked(link), unpacked(code.match(/src="(.*?)"/)[1]), code.match(/title="(.*?)"/)[1]]);
  };
  assert.doesNotMatch(await shared(), /mq7|acme/);
  await page.getByLabel('Include host names').check();
  assert.match(await shared(), /t3:\/\/mq7\.acme\.com:7001/);
});

test('a link of format 1 opens and stores only which panels are open, until it is kept', async ({ blankPage: page, url }) => {
  await page.goto(url + FORMAT_1);
  await isOpen(page, 'Format 1');
  await press(page, 'All tools');
  await setSpeed(page, 'max');
  await ledgerShows(page, { sent: 100, consumed: 50 });
  await notice(page, "Paused at the scenario's end time").waitFor();
  await press(page, 'Workspace');
  await page.keyboard.press('Escape');
  assert.deepEqual(await accessibilityViolations(page), []);
  assert.deepEqual(await storage(page), [[], { [PANELS]: '{"format":1,"tree":false,"inspector":false,"tools":true}' }, {}]);

  await press(page, 'Keep as a workspace');
  await page.getByText('Saved in this browser').waitFor();
  await eventually(async () => (await stored(page)).records.length, 50);
  await eventually(() => page.url(), url);
  await page.reload();
  await isOpen(page, 'Format 1');
  await ledgerShows(page, { waiting: 50 });
  assert.equal(await visiting(page).count(), 0);
});

test('a link pasted into an open tab leaves the workspace as it was, to the last volatile message', async ({ page, url }) => {
  await openScenario(page, sending('Mine', { deliveryMode: 'Non-Persistent' }));
  await playToEnd(page);
  await choose(page, 'Rename…');
  await field(page.getByRole('dialog'), 'Name').fill('Mine, renamed');
  await press(page, 'Rename');
  await eventually(async () => (await stored(page)).entry.name, 'Mine, renamed');
  const contents = async () => (({ workspaces, ...stores }) => [workspaces.length, stores])(await dumpDatabase(page));
  const before = await contents();

  for (const leave of [() => press(page, 'Go back'), () => page.goBack()]) {
    await paste(page, fragment(sending('Theirs', { count: 8 })));
    await isOpen(page, 'Theirs');
    await ledgerShows(page, { waiting: 8 });
    assert.deepEqual(await contents(), before);
    await leave();
    await isOpen(page, 'Mine, renamed');
    await ledgerShows(page, { waiting: 5 });
    await eventually(() => page.url(), url);
  }
  await press(page, 'Undo');
  await eventually(async () => (await stored(page)).entry.name, 'Mine');
});

test('a visit that the page opened on leads to the last workspace', async ({ page, url }) => {
  await openScenario(page, sending('Mine'));
  await playToEnd(page);
  await page.goto('about:blank');
  await page.goto(url + fragment(sending('Theirs')));
  await press(page, 'Go to my workspaces');
  await isOpen(page, 'Mine');
  await ledgerShows(page, { waiting: 5 });
});

test('a link that cannot be opened says why', async ({ blankPage: page, url }) => {
  const good = fragment(sending('Theirs'));
  await page.goto(url + good.slice(0, -30));
  await page.getByText('The link is cut off.').waitFor();
  assert.deepEqual(await accessibilityViolations(page), []);
  assert.deepEqual(await storage(page), [[], {}, {}]);
  await paste(page, good);
  await isOpen(page, 'Theirs');

  const refusals = [
    [`${good.slice(0, -4)}AAAA`, 'The link is damaged'],
    ['#scenario=2.e30', 'The link has format 2'],
    [`#scenario=1.${'A'.repeat(70_000)}`, 'longer than the limit of 65536 characters'],
    [fragment({ description: 'a'.repeat(3 << 20) }), "larger than a link's limit of 2 MiB"],
    [fragment({ domian: {} }), 'The scenario in the link cannot be read'],
  ];
  for (const [hash, message] of refusals) {
    await paste(page, hash);
    await page.getByRole('dialog').getByText(message).waitFor();
    await press(page, 'OK');
  }
  await isOpen(page, 'Theirs');
});

test('a scenario too large for a link is offered as a file', async ({ page }) => {
  const body = Array.from({ length: 2000 }, (_, index) => createHash('sha256').update(`${index}`).digest('base64')).join('');
  await openScenario(page, sending('Large', { body }));
  await press(page, 'Share');
  await page.getByText('longer than the limit').waitFor();
  await button(page.getByRole('dialog'), 'Save as YAML').waitFor();
});

test.describe(() => {
  test.use({ colorScheme: 'dark' });

  test("the Share dialog's iframe plays in another page, stores nothing, and opens in full", async ({ page, context, url }) => {
    const name = '"><b>Orders</b> & more';
    await openScenario(page, { ...sending(name), description: 'Watch <i>five</i> orders wait.' });
    await press(page, 'Share');
    const code = await field(page, 'Embed in a page or slide').inputValue();
    const before = await dumpDatabase(page);

    const host = await context.newPage();
    await host.route(`${url}slides`, (route) => route.fulfill({ contentType: 'text/html; charset=utf-8', body: `<!doctype html><html lang="en"><title>Slides</title><link rel="icon" href="data:,">${code}` }));
    await host.goto(`${url}slides`);
    assert.equal(await host.locator('iframe').getAttribute('title'), `${name} · JMS Sandbox`);
    const embed = host.frameLocator('iframe');
    await embed.getByText('Watch <i>five</i> orders wait.').waitFor();
    await eventually(() => clock(embed), '0:00.100');
    await embed.locator('[data-current="5"]').waitFor();
    await press(embed, 'Restart');
    await eventually(() => clock(embed), '0:00.000');
    assert.deepEqual(await accessibilityViolations(host), []);
    assert.deepEqual((await storage(host)).slice(1), [{}, {}]);
    assert.deepEqual(await dumpDatabase(page), before);

    const [full] = await Promise.all([context.waitForEvent('page'), byRole(embed, 'link', 'Open in JMS Sandbox').click()]);
    await isOpen(full, name);
    await visiting(full).waitFor();
  });
});
