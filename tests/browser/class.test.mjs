// A class from one link: a lesson made by doing it, a course, and receipts.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { deflateSync } from 'node:zlib';

import { eventually, isAccessibleInBothThemes, test } from './harness.mjs';
import { byRole, field, fillIn, press } from './panels.mjs';
import { button, downloaded, dropFile, isOpen, ledger } from './sandbox.mjs';

const fixture = (name) => readFileSync(new URL(`../fixtures/${name}`, import.meta.url), 'utf8');
const MARKUP = '<img src=x onerror=alert(1)>';
const lesson = (page) => byRole(page, 'region', 'Lesson');
const reaches = (page, status) => eventually(() => lesson(page).getByRole('status').textContent(), status);
const transport = (page, name) => press(byRole(page, 'group', 'Time'), name);

test.use({ panels: null });

async function recordStep(page, number, text, solve, figure) {
  const step = byRole(page, 'group', `Step ${number}`);
  await field(step, 'What the learner is to do').fill(text);
  await press(step, 'Do the solution');
  await step.getByText('Recording.').waitFor();
  await solve();
  const { sent } = await ledger(page);
  await transport(page, 'Play');
  await eventually(async () => (await ledger(page)).sent > sent + 5, true);
  await press(step, 'That is the solution');
  await step.getByRole('button', { name: figure }).press('Enter');
  await step.locator(':focus').getByText('Checked: the goal is unmet at the start').waitFor();
}

test('a trainer makes a lesson of two steps, puts it between two built-in ones and hands it out, and a learner hands in a receipt', async ({ page, browser }) => {
  await isOpen(page, 'Load balancing');
  await press(page, 'Learn');
  await press(page, 'Make a lesson');
  const editor = byRole(page, 'region', 'Lesson editor');
  await press(editor, 'Add a prediction');
  await fillIn(editor, { Title: MARKUP, Question: 'Who gets the orders?', 'Answer 1': 'All three', 'Answer 2': 'ms1', 'Answer 2 is right': true });
  await press(editor, 'Put in a course…');
  await editor.getByText('Step 1: Say what the learner is to do.').waitFor();
  await recordStep(page, 1, 'Send every order to ms1.', () => field(page, 'Server affinity').click(), /^Share of the messages that went to jms1@orders/);
  await press(editor, 'Add a step');
  await recordStep(page, 2, 'Share them out again.', () => field(page, 'Server affinity').click(), /^Share of the messages that went to jms3@orders/);
  await page.reload();
  await editor.getByText('Checked:').last().waitFor();
  await isAccessibleInBothThemes(page);

  await press(editor, 'Put in a course…');
  const dialog = page.getByRole('dialog');
  await field(dialog, 'Title').fill('Day one');
  for (const entry of ['lesson queue-and-topic', 'lesson persistence', 'example quota']) {
    await field(dialog, 'Lesson, demo or comparison to add').selectOption(entry);
    await press(dialog, 'Add');
  }
  await press(dialog, `Move ${MARKUP} down`);
  await press(dialog, 'Done');
  await press(byRole(page, 'dialog', 'Day one'), 'Hand it out…');
  const link = await field(page, 'Link').inputValue();
  await page.keyboard.press('Escape');

  const learner = await browser.newPage();
  await learner.goto(link);
  const cards = byRole(learner, 'dialog', 'Day one').locator('.course-card');
  await eventually(() => cards.locator('.thumbnail svg, svg.thumbnail').count(), 4);
  await cards.nth(1).getByText(MARKUP).click();
  await byRole(learner, 'radio', 'ms1').check();
  await field(learner, 'Server affinity').click();
  await transport(learner, 'Play');
  await reaches(learner, '2 of 4 · step 2 of 2');
  await lesson(learner).getByText('You predicted it').waitFor();
  await learner.reload();
  await field(learner, 'Server affinity').click();
  await reaches(learner, '2 of 4 · finished');
  await press(lesson(learner), 'Next');
  await reaches(learner, '3 of 4 · step 1 of 3');
  await press(lesson(learner), 'Next');
  await press(learner, 'Finish');
  await press(learner, 'My receipt…');
  await field(learner, 'Your name').fill('=Zoë');
  const receipt = await field(learner, 'Receipt').inputValue();
  await learner.close();

  await button(byRole(page, 'dialog', 'Day one'), 'Who finished…').click();
  await field(page, 'Receipts').fill(`10:02 Zoë: ${receipt} thanks!\n10:03 Al: ${receipt.slice(0, -3)}`);
  await page.getByText('The receipt on line 2 is left out: it is cut off').waitFor();
  assert.deepEqual(await page.getByRole('row', { name: '=Zoë' }).getByRole('cell').allTextContents(), ['2 of 4', 'not done', 'done', 'not done', 'opened']);
  await isAccessibleInBothThemes(page);
  const { text } = await downloaded(page, () => press(page, 'Save as CSV'));
  assert.match(text, /Name \(self-reported\).*\r\n"?'=Zoë"?,2,4,not done,done,not done,opened\r\n$/);
});

test('Share keeps a lesson whole', async ({ page, browser }) => {
  await isOpen(page, 'Load balancing');
  await dropFile(page, 'mine.yaml', fixture('lesson-v1.yaml'));
  await reaches(page, 'Lesson · step 1 of 1');
  await press(page, 'Share');
  const learner = await browser.newPage();
  await learner.goto(await field(page, 'Link').inputValue());
  await byRole(lesson(learner), 'heading', 'A fussy consumer').waitFor();
  await byRole(learner, 'radio', 'None').waitFor();
  await learner.close();
});

test('a course link that is damaged or too large says so', async ({ blankPage: page, url }) => {
  const link = (course) => `#course=1.${deflateSync(JSON.stringify(course)).toString('base64url')}`;
  for (const [hash, message] of [
    [link({ title: 'Day one', entries: [{ lesson: 'persistence' }] }).slice(0, -12), 'The link is cut off'],
    [link({ title: 'a'.repeat(3 << 20) }), 'limit of 2 MiB'],
    [link({ title: 'Day one', entries: [{ leson: 'persistence' }] }), 'unknown key "leson"'],
  ]) {
    await page.goto(url + hash);
    await page.getByText(message).waitFor();
  }
});
