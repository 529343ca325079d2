// The course: lessons done by real clicks, progress, addresses, and a trainer's own file.

import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';

import { eventually, isAccessibleInBothThemes, test } from './harness.mjs';
import { byRole, field, fillIn, inspector } from './panels.mjs';
import { button, dropFile, isOpen, notice, openScenario, playToEnd, setSpeed, smallScenario } from './sandbox.mjs';

const FORMAT_1 = await readFile(new URL('../fixtures/lesson-v1.yaml', import.meta.url), 'utf8');

const lesson = (page) => byRole(page, 'region', 'Lesson');
const overview = (page) => byRole(page, 'dialog', 'Learn JMS');
const card = (page, title) => overview(page).getByRole('link').filter({ has: page.getByText(title, { exact: true }) });
const reaches = (page, status) => eventually(() => lesson(page).getByRole('status').textContent(), status);
const says = (page, text) => lesson(page).getByText(text).waitFor();
const transport = (page, name) => button(byRole(page, 'group', 'Time'), name).click();
const progress = (page) => page.evaluate(() => localStorage.getItem('jms-sandbox.course'));

async function play(page) {
  await setSpeed(page, '10');
  await transport(page, 'Play');
}

async function restartAndConfirm(page) {
  await transport(page, 'Restart');
  await button(page.getByRole('dialog'), 'Restart').click();
}

/** Opens every hint, and follows the link with this name in the last. */
async function followHints(page, count, link) {
  await button(page, 'Show a hint').click();
  for (let shown = 1; shown < count; shown++) await button(page, 'Show another hint').click();
  await button(lesson(page), link).first().click();
}

async function loadFile(page, text) {
  const chooser = page.waitForEvent('filechooser');
  await button(page, 'Load a lesson or course file…').click();
  await (await chooser).setFiles({ name: 'mine.yaml', mimeType: 'text/plain', buffer: Buffer.from(text) });
}

test('the persistence lesson goes on through two real reloads', async ({ blankPage: page, url }) => {
  await page.goto(`${url}?lesson=persistence`);
  await byRole(page, 'radio', 'The 4 orders').check();
  await play(page);
  await reaches(page, 'Lesson 5 · step 2 of 3');
  await page.reload();
  await notice(page, '4 persistent messages came back').waitFor();
  await reaches(page, 'Lesson 5 · step 3 of 3');
  await says(page, 'You predicted it');

  await followHints(page, 2, 'Delivery Mode');
  await fillIn(inspector(page), { 'Delivery Mode': 'Persistent' });
  await restartAndConfirm(page);
  await page.locator('[data-member="orders"][data-current="8"]').waitFor();
  await isAccessibleInBothThemes(page);
  await reaches(page, 'Lesson 5 · step 3 of 3');
  await page.reload();
  await reaches(page, 'Lesson 5 · finished');
  assert.equal(await progress(page), '{"format":1,"lessons":{"persistence":"solved"}}');
});

test('a puzzle turns a trick down, takes the fix, and leaves the workspace as it was', async ({ page, url }) => {
  const producers = [{ name: 'p', destination: 'jms/orders', count: 3, deliveryMode: 'Non-Persistent' }];
  await openScenario(page, smallScenario('Mine', { clients: { producers }, untilMs: 300 }));
  await playToEnd(page);
  await button(page, 'Learn').click();
  await overview(page).getByText('0 of 44 done').waitFor();
  await isAccessibleInBothThemes(page);
  await card(page, 'One member gets everything').click();
  await byRole(page, 'radio', 'Yes, about half would go to each').check();
  assert.equal(page.url(), `${url}?lesson=one-member-gets-all`);
  await play(page);
  await says(page, 'Not what you predicted');

  await button(page, 'Producer web-shop').click();
  await byRole(inspector(page), 'tab', 'Configuration').click();
  await fillIn(inspector(page), { Count: 5 });
  await says(page, 'the producer web-shop keeps its Count');
  await button(page, 'Undo').click();
  await followHints(page, 2, 'factory');
  await field(inspector(page), 'Server Affinity Enabled').uncheck();
  await transport(page, 'Restart');
  await reaches(page, 'Puzzle 1 · finished');
  await isAccessibleInBothThemes(page);

  await button(page, 'Next puzzle').click();
  await reaches(page, 'Puzzle 2 · step 1 of 2');
  await button(page, 'Leave the lesson').click();
  await isOpen(page, 'Mine');
  await page.locator('[data-member="orders"][data-current="3"]').waitFor();
  await byRole(page, 'navigation', 'Domain').waitFor();
  assert.equal(page.url(), url);
  await page.reload();
  await isOpen(page, 'Mine');
  await button(page, 'Workspace').click();
  await byRole(page, 'menuitem', 'Load balancing').waitFor();
  assert.equal(await page.getByRole('menuitem', { name: /member|nobody/ }).count(), 0);
  await page.keyboard.press('Escape');
  await button(page, 'Learn').click();
  await byRole(card(page, 'One member gets everything'), 'img', 'Done').waitFor();
});

async function call(page, object, method) {
  const form = byRole(page, 'form', 'Call');
  const lines = page.getByRole('log', { name: /^Transcript/ }).getByRole('listitem');
  await field(form, 'Object').selectOption(object);
  await field(form, 'Method').selectOption(method);
  const before = await lines.count();
  await button(page, 'Call').click();
  await lines.nth(before).waitFor();
}

test('the acknowledgement lesson is done with JMS calls, and a reload keeps the clerk and what it holds', async ({ blankPage: page, url }) => {
  const reload = async (status) => {
    await page.reload();
    await reaches(page, status);
    await button(page, 'Hands-on').click();
  };
  await page.goto(`${url}?lesson=acknowledgement`);
  await button(page, 'Skip the prediction').click();
  await button(page, 'Hands-on').click();
  await call(page, 'consumer', 'receive');
  await says(page, 'now 1');
  await call(page, 'consumer', 'receive');
  await call(page, 'consumer', 'receive');
  await reaches(page, 'Lesson 3 · step 2 of 3');
  await reload('Lesson 3 · step 2 of 3');
  await call(page, 'received', 'acknowledge');
  await reaches(page, 'Lesson 3 · step 3 of 3');
  await reload('Lesson 3 · step 3 of 3');
  for (const [object, method] of [['consumer', 'receive'], ['session', 'recover'], ['consumer', 'receive'], ['received', 'acknowledge']]) await call(page, object, method);
  await reaches(page, 'Lesson 3 · finished');
});

const waiting = (page, count) => page.locator(`[data-member="orders"][data-current="${count}"]`).waitFor();

async function fillTheQueueOfLesson5(page, url) {
  await page.goto(`${url}?lesson=persistence`);
  await byRole(page, 'radio', 'The 4 orders').check();
  await play(page);
  await reaches(page, 'Lesson 5 · step 2 of 3');
  await transport(page, 'Pause');
}

test('a lesson that was left goes on where it was, also in a later tab, until progress is reset', async ({ blankPage: page, context, url }) => {
  await fillTheQueueOfLesson5(page, url);
  await button(page, 'Next lesson').click();
  await eventually(async () => (await lesson(page).getByRole('status').textContent()).startsWith('Lesson 6'), true);
  await button(page, 'Leave the lesson').click();
  await isOpen(page, 'Load balancing');
  await button(page, 'Learn').click();
  await overview(page).locator('[href="?lesson=persistence"]').click();
  await reaches(page, 'Lesson 5 · step 2 of 3');
  await waiting(page, 8);
  await page.close();

  const later = await context.newPage();
  await later.goto(`${url}?lesson=persistence`);
  await reaches(later, 'Lesson 5 · step 3 of 3');
  await says(later, 'You predicted it');
  await button(later, 'Leave the lesson').click();
  await button(later, 'Learn').click();
  await button(later, 'Reset progress…').click();
  await button(later, 'Reset').click();
  await overview(later).locator('[href="?lesson=persistence"]').click();
  await reaches(later, 'Lesson 5 · step 1 of 3');
});

test('a second tab on the same lesson watches, and changes nothing', async ({ blankPage: page, context, url }) => {
  await fillTheQueueOfLesson5(page, url);
  const second = await context.newPage();
  await second.goto(`${url}?lesson=persistence`);
  await reaches(second, 'Lesson 5 · step 2 of 3');
  await second.getByRole('alert').getByText('You are watching').waitFor();
  await button(second, 'Start over').click();
  await notice(second, 'This tab only watches.').waitFor();

  await button(page, 'Show a hint').click();
  await says(second, "Use the browser's reload button");
  await waiting(page, 8);
  await reaches(page, 'Lesson 5 · step 2 of 3');
  await page.getByText('Saved in this browser').waitFor();
});

test("an attempt in format 1, which was the tab's, still goes on", async ({ blankPage: page, url }) => {
  await fillTheQueueOfLesson5(page, url);
  await page.evaluate(() => {
    localStorage.clear();
    sessionStorage.setItem('jms-sandbox.lesson', '{"format":1,"lesson":"persistence","choice":null,"skippedPrediction":true,"done":2,"hints":1,"appliedSolution":false}');
  });
  await page.reload();
  await says(page, 'Either the sender asks for persistence');
});

test('a dropped lesson file opens as a lesson, or is refused as one', async ({ page }) => {
  await isOpen(page, 'Load balancing');
  await dropFile(page, 'mine.yaml', FORMAT_1.replace('hints:', 'hnits:'));
  await overview(page).getByText(/mine.yaml cannot be opened: line 14, column 5/).waitFor();
  await dropFile(page, 'mine.yaml', FORMAT_1);
  await reaches(page, 'Lesson · step 1 of 1');
});

test.describe(() => {
  test.use({ viewport: { width: 390, height: 844 }, hasTouch: true });

  test('a solution can be applied and taken back, on a phone, and terms open by keyboard', async ({ blankPage: page, url }) => {
    await page.goto(`${url}?lesson=selector-skips`);
    await button(lesson(page), 'selector').press('Enter');
    await byRole(page, 'dialog', 'Selector').getByText('A condition on headers').waitFor();
    await button(page, 'All terms').click();
    await byRole(page, 'dialog', 'Glossary').waitFor();
    await isAccessibleInBothThemes(page);
    await page.keyboard.press('Escape');

    await byRole(page, 'radio', 'No').check();
    await play(page);
    for (const name of ['Show a hint', 'Show another hint', 'Show the solution', 'Apply the solution']) await button(page, name).click();
    await says(page, 'Done, with the solution');
    assert.equal(await progress(page), '{"format":1,"lessons":{"selector-skips":"shown"}}');
    for (const name of ['Learn', 'About', 'Start over']) {
      const { x, width } = await button(page, name).boundingBox();
      assert(x >= 0 && x + width <= 390, name);
    }
    await button(page, 'Start over').click();
    await button(page.getByRole('dialog'), 'Start over').click();
    await reaches(page, 'Puzzle 12 · step 1 of 2');
    assert.equal(await byRole(page, 'radio', 'No').isChecked(), false);
  });
});

test("a trainer's file is refused with its place, or runs with its text as text", async ({ blankPage: page, url }) => {
  await page.goto(`${url}?lesson=nonsense`);
  await overview(page).getByText('The course has no lesson “nonsense”.').waitFor();
  await loadFile(page, FORMAT_1.replace('hints:', 'hnits:'));
  await overview(page).getByText(/mine.yaml cannot be opened: line 14, column 5: unknown key "hnits".* hints/).waitFor();

  const markup = '<img src=x onerror=alert(1)>';
  await loadFile(page, FORMAT_1.replace('A [[queue]]', `A ${markup} [[kew]]`));
  await says(page, `A ${markup} kew keeps`);
  await says(page, 'line 3, column 14: the glossary has no term "kew"');
  await byRole(page, 'radio', 'None').check();
  await page.reload();
  await followHints(page, 1, 'Selector');
  await fillIn(inspector(page), { Selector: "region = 'US'" });
  await play(page);
  await reaches(page, 'Lesson · finished');
  assert.equal(await progress(page), null);
});

test('progress from a newer version is left alone, and blocked storage stops no lesson', async ({ page, url }) => {
  const newer = '{"format":2}';
  await page.evaluate((text) => localStorage.setItem('jms-sandbox.course', text), newer);
  await page.goto(`${url}?lesson`);
  await overview(page).getByText('is left untouched').waitFor();
  assert.equal(await progress(page), newer);

  await page.addInitScript(() => {
    for (const name of ['localStorage', 'sessionStorage', 'indexedDB']) {
      Object.defineProperty(window, name, { get() { throw new DOMException('Blocked', 'SecurityError'); } });
    }
  });
  await page.goto(`${url}?lesson=stuck-at-sixteen`);
  await play(page);
  await followHints(page, 1, 'work manager');
  await button(page, 'OK').click();
  for (const name of ['Show another hint', 'Show the solution', 'Apply the solution']) await button(page, name).click();
  await says(page, 'does not let this page save your progress');
  await button(page, 'Learn').click();
  await overview(page).getByText('1 of 44 done').waitFor();
});

test('a lesson link opens its lesson, whichever one the tab had before', async ({ blankPage: page, url }) => {
  for (const [key, number] of [['acknowledgement', 3], ['transactions', 4], ['persistence', 5], ['acknowledgement', 3]]) {
    await page.goto(`${url}?lesson=${key}`);
    await page.getByText(new RegExp(`^Lesson ${number} ·`)).waitFor();
    await page.getByText('Saved in this browser').waitFor();
    assert.equal(page.url(), `${url}?lesson=${key}`);
  }
});
