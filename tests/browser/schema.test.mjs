// The published JSON Schema, as an editor's validator sees it.

import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import path from 'node:path';

import Ajv from 'ajv';
import { load } from 'js-yaml';

import { ROOT, runNative, test } from './harness.mjs';

const read = (file) => load(readFileSync(path.join(ROOT, file), 'utf8'));
const validate = new Ajv().compile(read('static/scenario.schema.json'));
const errors = (scenario) => (validate(scenario) ? [] : validate.errors);

test('the examples and an imported domain are valid', () => {
  const examples = readdirSync(path.join(ROOT, 'static/examples')).filter((name) => name.endsWith('.yaml'));
  assert(examples.length > 10);
  for (const name of examples) assert.deepEqual(errors(read(`static/examples/${name}`)), [], name);
  assert.deepEqual(errors(JSON.parse(runNative(['import', '--demo', 'tests/fixtures/shop-domain']).stdout)), []);
});

test('mistakes are not valid, and placeholders are', () => {
  const withServer = (jmsServer) => ({ domain: { jmsServers: [{ name: 'jms1', ...jmsServer }] } });
  assert.deepEqual(errors(withServer({ bytesMaximum: '@@PROP:most@@' })), []);
  for (const wrong of [{ taget: 'ms1' }, { bytesMaximum: -2 }, { blockingSendPolicy: 'LIFO' }]) assert.notDeepEqual(errors(withServer(wrong)), []);
  assert.notDeepEqual(errors({ script: [{ atMs: 0, do: 'crash' }] }), []);
});

test('a JSON scenario may name the schema', () => {
  assert.equal(runNative(['run', '-'], { input: '{"$schema": "scenario.schema.json", "untilMs": 1}' }).status, 0);
});
