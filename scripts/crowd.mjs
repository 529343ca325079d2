// The crowded scenario that frames.mjs measures: 16 servers, 64 members, 200 clients and 1,400 messages a second.

/** @type {<T>(count: number, make: (n: number) => T) => T[]} */
const upTo = (count, make) => Array.from({ length: count }, (_, index) => make(index + 1));

export const crowd = {
  format: 1,
  name: 'Crowd',
  domain: {
    clusters: [{ name: 'c1' }],
    servers: upTo(16, (n) => ({ name: `ms${n}`, cluster: 'c1' })),
    stores: upTo(16, (n) => ({ name: `store${n}`, target: `ms${n}` })),
    jmsServers: upTo(16, (n) => ({ name: `jms${n}`, target: `ms${n}`, store: `store${n}` })),
    modules: [{
      name: 'orders',
      targets: ['c1'],
      subdeployments: [{ name: 'all', targets: upTo(16, (n) => `jms${n}`) }],
      connectionFactories: [{ name: 'spread', jndiName: 'jms/spread', serverAffinityEnabled: false }],
      distributedQueues: upTo(4, (n) => ({ name: `work${n}`, jndiName: `jms/work${n}`, subdeployment: 'all' })),
    }],
  },
  clients: {
    producers: upTo(100, (n) => ({
      name: `shop${n}`, factory: 'jms/spread', server: `ms${n % 16 + 1}`, destination: `jms/work${n % 4 + 1}`, everyMs: 70, startMs: n, deliveryMode: 'Non-Persistent',
    })),
    consumers: upTo(100, (n) => ({ name: `packer${n}`, server: `ms${n % 16 + 1}`, destination: `jms/work${(n >> 4) % 4 + 1}`, workMs: 30 })),
  },
};
