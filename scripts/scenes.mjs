// The scenarios that frames.mjs measures.

/** @type {<T>(count: number, make: (n: number) => T) => T[]} */
export const upTo = (count, make) => Array.from({ length: count }, (_, index) => make(index + 1));

/**
 * The cluster `c1`, with a store and a JMS server on each server.
 * @type {(servers: number) => object}
 */
export const clusteredServers = (servers) => ({
  clusters: [{ name: 'c1' }],
  servers: upTo(servers, (n) => ({ name: `ms${n}`, cluster: 'c1' })),
  stores: upTo(servers, (n) => ({ name: `store${n}`, target: `ms${n}` })),
  jmsServers: upTo(servers, (n) => ({ name: `jms${n}`, target: `ms${n}`, store: `store${n}` })),
});

/** @type {(name: string, servers: number, destinations: object, clients: object) => object} */
const cluster = (name, servers, destinations, clients) => ({
  format: 1,
  name,
  domain: {
    ...clusteredServers(servers),
    modules: [{
      name: 'orders',
      targets: ['c1'],
      subdeployments: [{ name: 'all', targets: upTo(servers, (n) => `jms${n}`) }, ...upTo(servers, (n) => ({ name: `on${n}`, targets: [`jms${n}`] }))],
      connectionFactories: [{ name: 'spread', jndiName: 'jms/spread', serverAffinityEnabled: false }],
      ...destinations,
    }],
  },
  clients,
});

/** @type {(name: string, subdeployment?: string) => object} */
const destination = (name, subdeployment = 'all') => ({ name, jndiName: `jms/${name}`, subdeployment });

/** 16 servers, 64 members, 200 clients and 1,400 messages a second. */
export const crowd = cluster('Crowd', 16, { distributedQueues: upTo(4, (n) => destination(`work${n}`)) }, {
  producers: upTo(100, (n) => ({
    name: `shop${n}`, factory: 'jms/spread', server: `ms${n % 16 + 1}`, destination: `jms/work${n % 4 + 1}`, everyMs: 70, startMs: n, deliveryMode: 'Non-Persistent',
  })),
  consumers: upTo(100, (n) => ({ name: `packer${n}`, server: `ms${n % 16 + 1}`, destination: `jms/work${(n >> 4) % 4 + 1}`, workMs: 30 })),
});

/** 8 servers and 2,000 queues, of which 20 each take 5 persistent messages a second. */
export const estate = cluster('Estate', 8, { queues: upTo(2000, (n) => destination(`q${n}`, `on${n % 8 + 1}`)) }, {
  producers: upTo(20, (n) => ({ name: `shop${n}`, destination: `jms/q${n * 99}`, everyMs: 200, startMs: n * 10 })),
  consumers: upTo(20, (n) => ({ name: `packer${n}`, destination: `jms/q${n * 99}`, workMs: 100 })),
});

/** 4 servers with a queue whose backlog of persistent messages grows, a replicated topic, and a bean on each. */
export const backlog = cluster('Backlog', 4, { distributedQueues: [destination('work')], distributedTopics: [destination('news')] }, {
  producers: [
    { name: 'shop', factory: 'jms/spread', server: 'ms1', destination: 'jms/work', perSecond: 40 },
    { name: 'desk', factory: 'jms/spread', server: 'ms2', destination: 'jms/news', perSecond: 5 },
  ],
  mdbs: [
    { name: 'packer', destination: 'jms/work', targets: ['c1'], maxBeansInFreePool: 4, workMs: 500 },
    { name: 'cache', destination: 'jms/news', targets: ['c1'], workMs: 100 },
  ],
});
