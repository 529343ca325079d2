// Small domains that each put one part of the stage in view.

import { clusteredServers, upTo } from '../../scripts/scenes.mjs';

const FACTORY = { name: 'spread', jndiName: 'jms/spread', serverAffinityEnabled: false };
const WORK = { name: 'work', jndiName: 'jms/work', subdeployment: 'all' };
const plain = (name, more) => ({ name, jndiName: `jms/${name}`, subdeployment: 'first', ...more });

export const producer = (more) => ({ name: 'shop', factory: 'jms/spread', server: 'ms1', destination: 'jms/work', ...more });
export const consumer = (more) => ({ name: 'packer', server: 'ms1', destination: 'jms/work', ...more });

/** A cluster with a store and a JMS server on each server and, unless `module` says otherwise, a distributed queue. */
export function cluster({ servers = 3, module, domain, script, ...clients } = {}) {
  return {
    format: 1,
    name: 'Stage',
    domain: {
      ...clusteredServers(servers),
      modules: [{
        name: 'orders',
        targets: ['c1'],
        subdeployments: [{ name: 'all', targets: upTo(servers, (n) => `jms${n}`) }, { name: 'first', targets: ['jms1'] }],
        connectionFactories: [FACTORY],
        distributedQueues: [WORK],
        ...module,
      }],
      ...domain,
    },
    clients,
    script,
  };
}

export const states = cluster({
  servers: 1,
  module: { distributedQueues: [], queues: [plain('work'), plain('held')] },
  producers: [
    producer({ name: 'kept', count: 1 }),
    producer({ name: 'fleeting', count: 1, deliveryMode: 'Non-Persistent' }),
    producer({ name: 'later', count: 1, timeToDeliver: 3_600_000 }),
    producer({ name: 'unit', count: 2, everyMs: 0, unitOfOrder: 'order-7' }),
    producer({ name: 'bulk', destination: 'jms/held', count: 14, everyMs: 0, bodyBytes: 5000, compressionThreshold: 100 }),
  ],
  consumers: [consumer({ destination: 'jms/held', workMs: 3_600_000, acknowledgeMode: 'Client', colocated: true })],
});

export const pressure = cluster({
  servers: 1,
  module: {
    connectionFactories: [{ ...FACTORY, flowMaximum: 5, flowMinimum: 2 }],
    distributedQueues: [],
    quotas: [{ name: 'small', messagesMaximum: 5 }],
    queues: [
      plain('work', { quota: 'small' }),
      plain('busy', { messagesHigh: 3, messagesLow: 1 }),
      plain('closed', { productionPausedAtStartup: true, consumptionPausedAtStartup: true }),
    ],
  },
  producers: [
    producer({ everyMs: 10, sendTimeout: 3_600_000 }),
    producer({ name: 'eager', destination: 'jms/busy', everyMs: 10 }),
    producer({ name: 'refused', destination: 'jms/closed', everyMs: 500 }),
  ],
});

export const topics = cluster({
  servers: 2,
  module: { distributedQueues: [], distributedTopics: [{ name: 'news', jndiName: 'jms/news', subdeployment: 'all' }] },
  producers: [producer({ destination: 'jms/news', startMs: 200, count: 7, everyMs: 100 })],
  consumers: [
    consumer({ name: 'auditor', destination: 'jms1@jms/news', clientId: 'audit', subscription: 'audit', stopMs: 100 }),
    consumer({ name: 'ticker', destination: 'jms/news', server: 'ms2' }),
  ],
});

export const beans = cluster({
  producers: [producer({ count: 6, everyMs: 0, startMs: 100 })],
  mdbs: [{ name: 'billing', destination: 'jms/work', targets: ['c1'], maxBeansInFreePool: 4, workMs: 3_600_000 }],
});

export const migration = cluster({
  servers: 2,
  domain: {
    clusters: [{ name: 'c1', migrationBasis: 'database', healthCheckIntervalMillis: 0, fencingGracePeriodMillis: 0 }],
    migratableTargets: [{ name: 'mt1', userPreferredServer: 'ms1', migrationPolicy: 'exactly-once' }],
    stores: [{ name: 'store1', target: 'mt1' }],
    jmsServers: [{ name: 'jms1', target: 'mt1', store: 'store1' }, { name: 'jms2', target: 'ms2' }],
  },
  module: { connectionFactories: [{ ...FACTORY, producerLoadBalancingPolicy: 'Per-JVM' }] },
  producers: [producer({ server: 'ms2', count: 8, everyMs: 0 })],
});

export const storeAndForward = cluster({
  servers: 2,
  domain: {
    servers: [{ name: 'branch' }, { name: 'ms1', cluster: 'c1' }, { name: 'ms2', cluster: 'c1' }],
    safAgents: [{ name: 'agent', target: 'branch', defaultRetryDelayBase: 60_000, defaultRetryDelayMaximum: 60_000 }],
  },
  producers: [{ name: 'till', server: 'branch', destination: 'jms/outbox', everyMs: 300 }],
  script: [{ atMs: 1000, do: 'cutLink', link: 'headOffice' }],
});
storeAndForward.domain.modules.push({
  name: 'export',
  targets: ['branch'],
  safRemoteContexts: [{ name: 'headOffice', remote: 'c1' }],
  safImportedDestinations: [{ name: 'remote', safRemoteContext: 'headOffice' }],
  safQueues: [{ name: 'outbox', importedDestinations: 'remote', remoteJNDIName: 'jms/work', localJNDIName: 'jms/outbox' }],
});

export const replies = cluster({
  servers: 2,
  producers: [producer({ replyTo: 'temporary', everyMs: 400 })],
  consumers: [consumer({ server: 'ms2', reply: true, workMs: 100 })],
});

export const broken = cluster({
  servers: 2,
  module: { queues: [plain('audit', { subdeployment: 'all' }), plain('twin', { jndiName: 'jms/spread' })] },
  producers: [producer()],
});

export const LONG_NAME = 'OrderFulfilment<b>Service</b>-with-a-name-that-goes-on-and-on-EU-west-07';
export const longNames = cluster({ servers: 1, producers: [producer({ name: LONG_NAME })] });

export { crowd } from '../../scripts/scenes.mjs';

/** 2,000 queues on 8 JMS servers: 1,000 in the module `bulk`, and 100 in each of ten more. Only `q1500` is in use. */
export const estate = cluster({
  servers: 8,
  module: { distributedQueues: [] },
  producers: [producer({ destination: 'jms/q1500', count: 5, everyMs: 0 })],
});
estate.domain.modules.push(...[['bulk', 0, 1000], ...upTo(10, (n) => [`app${n}`, 900 + 100 * n, 100])].map(([name, first, count]) => ({
  name,
  targets: ['c1'],
  subdeployments: upTo(8, (n) => ({ name: `on${n}`, targets: [`jms${n}`] })),
  queues: upTo(count, (n) => ({ name: `q${first + n}`, jndiName: `jms/q${first + n}`, subdeployment: `on${(first + n) % 8 + 1}` })),
})));

const mq = { initialContextFactory: 'com.sun.jndi.fscontext.RefFSContextFactory', connectionURL: 'file:/bindings' };

export const foreign = cluster({
  servers: 2,
  domain: {
    bridgeDestinations: [
      { name: 'here', destinationJNDIName: 'jms/work', connectionFactoryJNDIName: 'weblogic.jms.XAConnectionFactory' },
      { name: 'there', destinationJNDIName: 'IN.Q', connectionFactoryJNDIName: 'XAQCF', ...mq },
    ],
    messagingBridges: [{ name: 'toMq', sourceDestination: 'here', targetDestination: 'there', targets: ['c1'] }],
  },
  module: {
    foreignServers: [{ name: 'mq', ...mq }],
    foreignDestinations: [{ name: 'invoices', foreignServer: 'mq', localJNDIName: 'jms/invoices', remoteJNDIName: 'INV.Q' }],
  },
  producers: [producer()],
});

/** Its JMS servers migrate on failure, after WebLogic's default lease. */
export const failing = cluster({
  domain: {
    stores: [{ name: 'store', target: 'c1', migrationPolicy: 'On-Failure', initialBootDelaySeconds: 0 }],
    jmsServers: [{ name: 'jms', target: 'c1', store: 'store' }],
  },
  module: { subdeployments: [{ name: 'all', targets: ['jms'] }] },
});

export const troubles = {
  ...cluster({
    domain: {
      servers: upTo(3, (n) => ({ name: `ms${n}`, cluster: 'c1', heapBytes: 100_000 })),
      stores: upTo(3, (n) => ({ name: `store${n}`, target: `ms${n}`, capacityBytes: n === 1 ? 5000 : 100_000 })),
    },
    producers: [producer({ server: 'ms3', count: 60, everyMs: 20, bodyBytes: 1000 })],
    mdbs: [{ name: 'billing', destination: 'jms/work', targets: ['c1'], workMs: 100, failRate: 1 }],
    script: [{ atMs: 2000, do: 'drain', server: 'ms2' }],
  }),
  untilMs: 3000,
};
