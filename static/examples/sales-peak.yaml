format: 1
name: Do three servers survive the sales peak?
description: Orders rise tenfold at 20 s, and ms3 is down during the peak. Open the Load lab, and sweep Max Threads to find how few will do.
domain:
  clusters:
    - { name: cluster1 }
  servers:
    - { name: ms1, cluster: cluster1 }
    - { name: ms2, cluster: cluster1 }
    - { name: ms3, cluster: cluster1 }
  stores:
    - { name: store1, target: ms1 }
    - { name: store2, target: ms2 }
    - { name: store3, target: ms3 }
  jmsServers:
    - { name: jms1, target: ms1, store: store1 }
    - { name: jms2, target: ms2, store: store2 }
    - { name: jms3, target: ms3, store: store3 }
  modules:
    - name: shop
      targets: [cluster1]
      subdeployments:
        - { name: everywhere, targets: [jms1, jms2, jms3] }
      connectionFactories:
        - { name: factory, jndiName: jms/factory, serverAffinityEnabled: false }
      distributedQueues:
        - { name: orders, jndiName: jms/orders, subdeployment: everywhere }
clients:
  producers:
    - name: web-shop
      factory: jms/factory
      server: ms1
      destination: jms/orders
      arrivals: Poisson
      perSecond:
        - { atMs: 0, perSecond: 4 }
        - { atMs: 20000, perSecond: 4 }
        - { atMs: 30000, perSecond: 40 }
        - { atMs: 90000, perSecond: 40 }
        - { atMs: 100000, perSecond: 4 }
  mdbs:
    - { name: packer, targets: [cluster1], destination: jms/orders, maxThreads: 6, workMs: 200, workDistribution: LogNormal, workSpread: 0.7 }
script:
  - { atMs: 15000, do: shutdown, server: ms3 }
  - { atMs: 120000, do: start, server: ms3 }
untilMs: 180000
expect:
  latency: { endToEndMs: { p99: { atMost: 2000 } } }
  ledger: { failed: 0, lost: 0 }
