// Kills a browser with a real profile in the middle of persistent traffic, and holds what comes back against what
// its page had shown. Only the page is asked, never the database. KILLS says how often, from the seed FIRST_SEED on.

import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';

import { chromium } from '@playwright/test';

import { CONTEXT_OPTIONS, chromiumOptions } from '../../scripts/browser.mjs';
import { ALL_PANELS, PANELS, test } from './harness.mjs';
import { inspect } from './panels.mjs';
import { button, clock, isOpen, logLines, openScenario, smallScenario } from './sandbox.mjs';

const KILLS = Number(process.env.KILLS ?? 3);
const FIRST_SEED = Number(process.env.FIRST_SEED ?? 1);

// Nobody takes the messages of `saver`. Each of `shop` is acknowledged DELAY_MS + WORK_MS after it was sent.
const DELAY_MS = 300;
const WORK_MS = 15;
const traffic = (seed) => smallScenario(`Kill ${seed}`, {
  clients: {
    producers: [
      { name: 'saver', destination: 'jms/orders', everyMs: 50, deliveryMode: 'Persistent' },
      { name: 'shop', destination: 'jms/orders', everyMs: 20, deliveryMode: 'Persistent', timeToDeliver: DELAY_MS, properties: { wanted: true } },
    ],
    consumers: [{ name: 'packer', destination: 'jms/orders', selector: 'wanted', acknowledgeMode: 'Client', workMs: WORK_MS }],
  },
});

/** The kill comes `thenMs` after the page has shown this many acknowledgements. Short waits are the likelier. */
function momentOf(seed) {
  const [first, second] = createHash('sha256').update(String(seed)).digest();
  return { acknowledgements: 1 + (first % 100), thenMs: 150 * (second / 255) ** 3 };
}

const toMs = (time) => Math.round(time.split(':').reduce((sum, part) => sum * 60 + Number(part), 0) * 1000);

/** A workspace that was playing plays on when it opens, so time stands still until `thaw()`. */
async function start(profile, url) {
  const context = await chromium.launchPersistentContext(profile, { ...chromiumOptions(), ...CONTEXT_OPTIONS });
  context.setDefaultTimeout(90_000);
  await context.addInitScript(() => {
    const request = requestAnimationFrame;
    window.requestAnimationFrame = (callback) => request(() => callback(0));
    window.thaw = () => (window.requestAnimationFrame = request);
  });
  await context.addInitScript((item) => localStorage.setItem(...item), [PANELS, JSON.stringify(ALL_PANELS)]);
  const [page] = context.pages();
  await page.goto(url);
  return page;
}

/** Plays, kills the browser at the seed's moment, and gives what its log had shown until then. */
async function playUntilKilled(page, seed) {
  const devtools = await page.context().browser().newBrowserCDPSession();
  const { id: pid } = (await devtools.send('SystemInfo.getProcessInfo')).processInfo.find(({ type }) => type === 'browser');
  const shown = { sent: new Map(), acknowledged: new Set() };
  const { acknowledgements, thenMs } = momentOf(seed);
  let arrive;
  const moment = new Promise((resolve) => (arrive = resolve));
  await page.exposeFunction('report', (lines) => {
    for (const [time, , source, text] of lines) {
      const [, verb, id] = text.match(/^(Sent|Acknowledged) (ID:\d+)/) ?? [];
      if (verb === 'Sent') shown.sent.set(id, { source, atMs: toMs(time) });
      if (verb === 'Acknowledged') shown.acknowledged.add(id);
    }
    if (shown.acknowledged.size >= acknowledgements) arrive();
  });
  await openScenario(page, traffic(seed));
  await logLines(page, '');
  await page.evaluate(() => {
    const read = () => [...document.querySelectorAll('.log-line')].map((line) => [...line.children].map((cell) => cell.textContent));
    new MutationObserver(() => window.report(read())).observe(document.body, { childList: true, subtree: true });
    window.thaw();
  });
  await button(page, 'Play').click();
  await moment;
  await sleep(thenMs);
  const closed = page.context().waitForEvent('close');
  process.kill(pid, 'SIGKILL');
  await closed;
  return shown;
}

/** The ids in the message browser, page by page. */
async function listMessages(page) {
  const panel = await inspect(page, 'Queue orders', 'Messages');
  await panel.getByRole('list', { name: 'Messages' }).waitFor();
  return panel.evaluate(async (panel) => {
    // By their range, because a page may be read again before the next one is drawn.
    const pages = new Map();
    for (;;) {
      const range = panel.querySelector('.browser > .row > .number')?.textContent;
      pages.set(range, [...panel.querySelectorAll('.message-row > button > :first-child')].map((id) => id.textContent));
      const next = panel.querySelector('[aria-label="Next page"]');
      if (!range || next?.disabled) return [...pages.values()].flat();
      next?.click();
      await new Promise((resolve) => setTimeout(resolve));
    }
  });
}

let page;
test.afterEach(() => page?.context().close());

test('a killed browser brings back every message shown as stored, and none shown as acknowledged', async ({ url }) => {
  test.setTimeout(120_000 * (KILLS + 1));
  const profile = test.info().outputPath('profile');
  page = await start(profile, url);
  for (let seed = FIRST_SEED; seed < FIRST_SEED + KILLS; seed++) {
    const { sent, acknowledged } = await playUntilKilled(page, seed);
    page = await start(profile, url);
    await isOpen(page, `Kill ${seed}`);
    const [back, nowMs] = [await listMessages(page), toMs(await clock(page))];

    // A step may be stored and not yet shown. The clock that came back says which acknowledgements that took in.
    const owed = [...sent].filter(([, { source, atMs }]) => source === 'saver' || atMs + DELAY_MS + WORK_MS > nowMs).map(([id]) => id);
    assert(owed.length > 0, `seed ${seed}: the page showed no stored message`);
    assert.deepEqual(owed.filter((id) => !back.includes(id)), [], `seed ${seed}: shown as stored, and lost`);
    assert.deepEqual(back.filter((id) => acknowledged.has(id)), [], `seed ${seed}: shown as acknowledged, and back`);
    assert.equal(new Set(back).size, back.length, `seed ${seed}: a message is there twice`);
    console.log(`seed ${seed}: at ${nowMs} ms, ${owed.length} shown as stored are back, and ${acknowledged.size} shown as acknowledged are gone`);
  }
});
