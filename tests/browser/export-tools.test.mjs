// Exports in the tools that read them: each script in Jython, against an imitation of WLST, and each model in PyYAML.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';

import which from 'which';

import { ROOT, runNative, test } from './harness.mjs';

const CONFIGS = path.resolve(ROOT, '../shared/data/configs');
const EXAMPLES = path.join(ROOT, 'static/examples');
const works = (program, ...args) => spawnSync(program, args).status === 0;
const python = () => ['/usr/bin/python3', 'python3'].find((python) => works(python, '-c', 'import yaml'));
const needsJython = () => test.skip(!which.sync('jython', { nothrow: true }), 'jython is not installed');
const needsPyYaml = () => test.skip(!python(), 'python3-yaml is not installed');

let fileCount = 0;

function saved(domain) {
  const file = test.info().outputPath(`${fileCount++}.json`);
  writeFileSync(file, JSON.stringify({ domain }).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`));
  return file;
}

/** The paths of the exported files, in the order of their names. */
function exported(file, format, since) {
  const out = test.info().outputPath(String(fileCount++));
  const { status, stderr } = runNative(['export', file, '--to', format, '--out', out, ...(since ? ['--since', since] : [])]);
  assert.equal(status, 0, stderr);
  return readdirSync(out).sort().map((name) => path.join(out, name));
}

function answer(program, args, question) {
  // Jython's runs are too short to repay Java's optimising compiler.
  const env = { ...process.env, JAVA_TOOL_OPTIONS: '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC' };
  const { status, stdout, stderr } = spawnSync(program, args, { env, input: JSON.stringify(question), encoding: 'utf8', maxBuffer: Infinity });
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout);
}

const inWlst = (domains) => answer('jython', [path.join(ROOT, 'tests/fixtures/wlst_double.py')], domains);
const READ_YAML = 'import json, sys, yaml; json.dump([yaml.safe_load(open(p, "rb")) for p in json.load(sys.stdin)], sys.stdout)';
const inPyYaml = (files) => answer(python(), ['-c', READ_YAML], files);

const inside = (parent) => readdirSync(parent).map((name) => path.join(parent, name));

function publishedDomains() {
  test.skip(!existsSync(CONFIGS), `${CONFIGS} is absent`);
  return inside(CONFIGS).filter((file) => statSync(file).isDirectory());
}

const SHOP = {
  clusters: [{ name: 'c', migrationBasis: 'consensus' }],
  servers: [{ name: 's1', cluster: 'c', systemProperties: { 'weblogic.jms.ProducerLoadBalancingPolicy': 'Per-JVM' } }, { name: 's2', cluster: 'c' }],
  stores: [{ name: 'store', target: 's1' }],
  jmsServers: [{ name: 'j1', target: 's1', store: 'store' }, { name: 'j2', target: 's2' }],
  modules: [{
    name: 'm',
    targets: ['c'],
    subdeployments: [{ name: 'one', targets: ['j1'] }, { name: 'both', targets: ['j1', 'j2'] }],
    connectionFactories: [{ name: 'cf', jndiName: 'jms/cf', serverAffinityEnabled: false }],
    queues: [
      { name: 'work', jndiName: 'jms/work', subdeployment: 'one', errorDestination: 'dead', destinationKeys: ['a', 'b'] },
      { name: 'dead', jndiName: 'jms/dead', subdeployment: 'one' },
    ],
    destinationKeys: [{ name: 'a' }, { name: 'b' }],
    foreignServers: [{ name: 'far', jndiProperties: { x: '1', y: '2' } }],
    foreignDestinations: [{ name: 'link', foreignServer: 'far', localJNDIName: 'l', remoteJNDIName: 'r' }],
  }],
};

function edited(edit) {
  const domain = structuredClone(SHOP);
  edit(domain, domain.modules[0]);
  return domain;
}

const EDITS = {
  'a JMS server migrates': (domain) => {
    domain.clusters[0] = { name: 'c', dataSourceForAutomaticMigration: 'leases' };
    domain.migratableTargets = [{ name: 't', userPreferredServer: 's1', migrationPolicy: 'exactly-once', constrainedCandidateServers: ['s1', 's2'] }];
    domain.stores[0].target = domain.jmsServers[0].target = 't';
  },
  'settings are reset': (domain, module) => {
    delete domain.servers[0].systemProperties;
    delete domain.jmsServers[0].store;
    delete module.connectionFactories[0].serverAffinityEnabled;
    delete module.subdeployments[1].targets;
  },
  'a factory gets a subdeployment': (_, module) => Object.assign(module.connectionFactories[0], { subdeployment: 'both' }),
  'an error queue is renamed': (_, module) => { module.queues[1].name = module.queues[0].errorDestination = 'failed'; },
  'an error queue becomes distributed': (_, module) => { module.distributedQueues = [module.queues.pop()]; },
  'a store becomes a JDBC store': (domain) => Object.assign(domain.stores[0], { type: 'JDBC', dataSource: 'messages' }),
  'new queues name each other': (_, module) => {
    module.queues.push({ name: 'p', subdeployment: 'one', errorDestination: 'q' }, { name: 'q', subdeployment: 'one', errorDestination: 'p' });
    module.distributedQueues = [{ name: 'weighted', members: { p: 2, q: 1 } }];
  },
  'store-and-forward is added': (domain, module) => {
    domain.safAgents = [{ name: 'agent', target: 's2' }];
    module.safRemoteContexts = [{ name: 'remote', loginURL: 't3://far.example:7001' }];
    module.safErrorHandlings = [{ name: 'redirect', policy: 'Redirect', safErrorDestination: 'out' }];
    module.safImportedDestinations = [{ name: 'group', safRemoteContext: 'remote', safErrorHandling: 'redirect' }];
    module.safQueues = [{ name: 'out', importedDestinations: 'group', remoteJNDIName: 'jms/in' }];
  },
  'keys and properties change': (_, module) => {
    module.queues[0].destinationKeys = ['b', 'a'];
    module.foreignServers[0].jndiProperties = { y: '3', z: '4' };
  },
  'a foreign server is renamed': (_, module) => { module.foreignServers[0].name = module.foreignDestinations[0].foreignServer = 'near'; },
  'the module is renamed': (_, module) => { module.name = 'n'; },
  'a large dynamic cluster is added': (domain) => domain.clusters.push({ name: 'd', dynamicClusterSize: 12 }),
  'everything goes': (domain) => Object.keys(domain).forEach((key) => delete domain[key]),
};

test('a script of changes leads to the domain that a whole script builds, and its undo script leads back', () => {
  needsJython();
  const shop = saved(SHOP);
  const pairs = Object.entries(EDITS).flatMap(([name, edit]) => {
    const other = saved(edited(edit));
    return [[name, shop, other], [`${name}, in reverse`, other, shop]];
  });
  const runs = (...scripts) => scripts.map((script) => ({ script }));
  const results = inWlst(pairs.flatMap(([, before, now]) => [
    runs(...exported(before, 'wlst'), ...exported(now, 'wlst', before)),
    runs(...exported(now, 'wlst')),
  ]));
  pairs.forEach(([name], index) => {
    const [[imported, changed, undone], [wanted]] = results.slice(2 * index);
    assert.deepEqual([imported, changed, undone, wanted].map(({ error }) => error), [null, null, null, null], name);
    assert.notDeepEqual(changed.domain, imported.domain, name);
    assert.deepEqual(changed.domain, wanted.domain, name);
    assert.deepEqual(undone.domain, imported.domain, name);
  });
});

test('whatever fails, a script cancels its edit and leaves the domain as it was', () => {
  needsJython();
  const shop = saved(SHOP);
  const [whole] = exported(shop, 'wlst');
  const [script] = exported(saved(edited(EDITS['a JMS server migrates'])), 'wlst', shop);
  const failures = [...[1, 4, 9].map((failAt) => ({ script, failAt })), { script, failActivation: true }];
  const [[start, ...results]] = inWlst([[{ script: whole }, ...failures, { script, pending: true }, { script }, { script }]]);
  const [busy, applied, again] = results.splice(failures.length);
  for (const { error, calls, isLocked, domain } of results) {
    assert.match(error, /fails/);
    assert.deepEqual([calls.slice(-2), isLocked, domain], [['undo', 'cancelEdit'], false, start.domain]);
  }
  assert.match(busy.error, /being edited/);
  assert.deepEqual(busy.calls, ['connect']);
  assert.deepEqual(applied.calls, ['connect', 'edit', 'startEdit', 'save', 'activate', 'disconnect']);
  assert.deepEqual(applied.domain['JMSServer j1'], { Targets: ['MigratableTarget t'], PersistentStore: 'FileStore store' });
  // It would otherwise take over a bean that its undo script then destroys.
  assert.match(again.error, /There already is a MigratableTarget/);
  assert.deepEqual([again.isLocked, again.domain], [false, applied.domain]);
});

const AWKWARD = [
  'Off', 'null', '~', '007', '1e3', '1:2', '- a', 'a: b', 'a #b', '<<', '&a', '*a', '? a', '"""', "'''", 'a\\', '\\u00', '\\N{x}', '%s',
  'a\nb', 'a\r\nb', 'a\tb', 'a\u0001b', 'a\u007fb', 'a\u0085b', 'a\u2028b', 'a\ufeffb', 'é', '日本', '🚀', 'coding: utf-7',
  'x'.repeat(1100), '🚀"'.repeat(20_000),
];
const named = (names) => saved({ modules: [{ name: names[0], queues: names.map((name) => ({ name, jndiName: name })) }] });

test('a script keeps every character of a name', () => {
  needsJython();
  // With the longest, each part of the script is compiled on its own.
  const lists = [AWKWARD.slice(0, -1), AWKWARD];
  const results = inWlst(lists.map((names) => [{ script: exported(named(names), 'wlst')[0] }]));
  lists.forEach((names, index) => {
    const [{ error, domain }] = results[index];
    assert.equal(error, null);
    const queues = names.map((name) => [`Queue ${name}`, { DefaultTargetingEnabled: true, JNDIName: name }]);
    assert.deepEqual(domain['JMSSystemResource Off'].JMSResource, Object.fromEntries(queues));
  });
});

test('a script compiles and runs at any size', () => {
  needsJython();
  const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
  const large = (count) => saved({
    jmsServers: many(count, (index) => ({ name: `j${index}` })),
    modules: [{
      name: 'm',
      subdeployments: [{ name: 'all', targets: many(count, (index) => `j${index}`) }],
      distributedQueues: many(count, (index) => ({ name: `q${index}`, jndiName: `jms/q${index}`, subdeployment: 'all', redeliveryLimit: index })),
    }],
  });
  const counts = [60, 250, 4000];
  inWlst(counts.map((count) => [{ script: exported(large(count), 'wlst')[0] }])).forEach(([{ error, domain }], index) => {
    assert.equal(error, null);
    const module = domain['JMSSystemResource m'];
    assert.deepEqual([module['SubDeployment all'].Targets.length, Object.keys(module.JMSResource).length], [counts[index], counts[index]]);
  });
});

test('PyYAML and import read every character of a name in a model', () => {
  needsPyYaml();
  const [file] = exported(named(AWKWARD), 'wdt');
  const queues = AWKWARD.map((name) => [name, { DefaultTargetingEnabled: true, JNDIName: name }]);
  assert.deepEqual(inPyYaml([file]), [{ resources: { JMSSystemResource: { Off: { JmsResource: { Queue: Object.fromEntries(queues) } } } } }]);
  const { stdout, stderr } = runNative(['import', file]);
  assert.deepEqual(JSON.parse(stdout || assert.fail(stderr)).domain.modules[0].queues.map(({ name }) => name), AWKWARD);
});

function modelsOf(files) {
  const models = inPyYaml(files);
  for (const model of models) assert.match(Object.keys(model).join(), /^(topology|resources|topology,resources)$/);
  return models;
}

test('PyYAML reads the model of every change', () => {
  needsPyYaml();
  const shop = saved(SHOP);
  const [migration] = modelsOf(Object.values(EDITS).map((edit) => exported(saved(edited(edit)), 'wdt', shop)[0]));
  assert.deepEqual(migration.resources, { FileStore: { store: { Target: '!s1,t' } }, JMSServer: { j1: { Target: '!s1,t' } } });
});

for (const [kind, inputs] of [['example', () => inside(EXAMPLES)], ['published domain', publishedDomains]]) {
  test(`the scripts of every ${kind} compile`, () => {
    needsJython();
    const empty = saved({});
    const scripts = inputs().flatMap((file) => [...exported(file, 'wlst'), exported(file, 'undo', empty)[0]]);
    const [results] = inWlst([scripts.map((script) => ({ script, compileOnly: true }))]);
    results.forEach(({ error }, index) => assert.equal(error, null, readFileSync(scripts[index], 'utf8')));
  });

  test(`PyYAML reads the model of every ${kind}`, () => {
    needsPyYaml();
    modelsOf(inputs().map((file) => exported(file, 'wdt')[0]));
  });
}
