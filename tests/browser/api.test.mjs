// window.jmsSandbox.run, against the native binary.

import assert from 'node:assert/strict';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import path from 'node:path';

import { ROOT, browserTest, runNative } from './harness.mjs';
import { button, dumpDatabase, eventually, stored } from './sandbox.mjs';

const EXAMPLES = path.join(ROOT, 'static/examples');
const REFERENCE = path.join(ROOT, '../shared/example.yaml');

async function run(page, text) {
  await page.waitForFunction(() => window.jmsSandbox);
  return page.evaluate((text) => {
    try {
      return { report: window.jmsSandbox.run(text) };
    } catch (error) {
      return { isError: error instanceof Error, message: error.message, line: error.line, column: error.column, cause: error.cause };
    }
  }, text);
}

async function assertSameReport(page, file) {
  const { status, stdout, stderr } = runNative(['run', file, '--json']);
  assert.equal(status, 0, `${file}: ${stderr}`);
  const { report } = await run(page, readFileSync(file, 'utf8'));
  assert.equal(JSON.stringify(report), JSON.stringify(JSON.parse(stdout)), file);
  return report;
}

browserTest('the reference scenario meets its expectations, with the same report natively and on the page', async ({ page }) => {
  const { destinations, consumers } = await assertSameReport(page, REFERENCE);
  assert.deepEqual([destinations['jms1@work'].current, consumers.packer.acknowledged], [50, 50]);
}, { skip: !existsSync(REFERENCE) && 'the reference scenario is not on this machine' });

browserTest('every example gives the same report natively and on the page', async ({ page }) => {
  for (const file of readdirSync(EXAMPLES)) await assertSameReport(page, path.join(EXAMPLES, file));
});

browserTest('run saves nothing', async ({ page }) => {
  await button(page, 'Pause').click();
  await eventually(async () => (await stored(page)).run.controls.playing, false);
  const before = await dumpDatabase(page);
  const { report } = await run(page, readFileSync(path.join(EXAMPLES, 'persistence.yaml'), 'utf8'));
  assert.equal(report.destinations.orders.current, 16);
  assert.deepEqual(await dumpDatabase(page), before);
});

browserTest('bad input throws an Error with line, column and cause', async ({ page }) => {
  const typo = await run(page, 'domain:\n  servers:\n    - { name: ms1, clustr: c1 }\n');
  assert.deepEqual([typo.isError, typo.line, typo.column], [true, 3, 20]);
  assert.match(typo.cause, /clustr.*cluster/);
  assert.equal(typo.message, `line 3, column 20: ${typo.cause}`);

  const dangling = await run(page, 'domain:\n  jmsServers:\n    - { name: jms1, target: nowhere }\n');
  assert.deepEqual([dangling.line, /nowhere/.test(dangling.cause)], [3, true]);
  assert.match((await run(page, { domain: {} })).message, /YAML or JSON text/);
});
