// Usage: node scripts/split/index.mjs SITE
// Cuts the site's WebAssembly in two: what a first visit runs, and the rest. static/parts.js joins them in the browser.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';

import { encodingTables, moveData } from './data.mjs';
import { profileFirstVisits } from './profile.mjs';

/** wasm-bindgen's glue starts a module in one go, so static/parts.js is given the steps. */
const STEPS = 'export { __wbg_get_imports as imports, __wbg_load as load, __wbg_finalize_init as run };';

const site = path.resolve(String(process.argv[2]));
const page = readFileSync(path.join(site, 'index.html'), 'utf8');
const [, js = '', wasm = ''] = /data-js="\.\/(.+?)" data-wasm="\.\/(.+?)"/.exec(page) ?? [];
const [glue, whole] = [readFileSync(path.join(site, js), 'utf8'), path.join(site, wasm)];
assert(STEPS.match(/__\w+/g)?.every((step) => glue.includes(`function ${step}(`)), 'wasm-bindgen now starts in other steps.');
const features = readFileSync('index.html', 'utf8').match(/--enable-[\w-]+/g) ?? [];
const scratch = mkdtempSync(path.join(tmpdir(), 'jms-split-'));

/** @type {(...given: string[]) => unknown} */
const wasmSplit = (...given) => execFileSync('wasm-split', [...features, ...given], { cwd: scratch, stdio: 'inherit' });

/**
 * Under a name that its content decides, so that no cache can mix the parts of two builds.
 * @type {(pattern: string, content: Buffer | string) => string}
 */
function publish(pattern, content) {
  const name = pattern.replace('*', createHash('sha256').update(content).digest('hex').slice(0, 16));
  writeFileSync(path.join(site, name), content);
  return name;
}

try {
  wasmSplit('--instrument', whole, '-o', 'instrumented.wasm');
  const profiles = await profileFirstVisits(site, path.join(scratch, 'instrumented.wasm'));
  profiles.forEach((profile, index) => writeFileSync(path.join(scratch, `${index}.profile`), profile));
  wasmSplit('--merge-profiles', ...profiles.map((_, index) => `${index}.profile`), '-o', 'all.profile');
  wasmSplit(whole, '--profile', 'all.profile', '--export-prefix=%', '-o1', 'first.wasm', '-o2', 'rest.wasm');
  const parts = ['first.wasm', 'rest.wasm'].map((name) => readFileSync(path.join(scratch, name)));
  const [first, rest] = moveData(encodingTables(), parts[0], parts[1]);
  const named = page
    .replace('data-js=', `data-rest="./${publish('jms-sandbox-web-*_rest.wasm', rest)}" $&`)
    .replaceAll(wasm, publish('jms-sandbox-web-*_bg.wasm', first))
    .replaceAll(js, publish('jms-sandbox-web-*.js', glue + STEPS));
  writeFileSync(path.join(site, 'index.html'), named);
  [whole, path.join(site, js)].forEach((file) => rmSync(file));
} finally {
  rmSync(scratch, { recursive: true });
}
