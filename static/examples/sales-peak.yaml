format: 1
name: Do three servers survive the sales peak?
description: Orders rise tenfold from 20 s, and ms3 is down during the peak. How few threads will do?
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
controls:
  - label: Threads on each server
    type: slider
    kind: mdb
    name: packer
    attribute: maxThreads
    min: 1
    max: 12
    caption: Each server now packs {value} at a time. At the peak, each of the two gets 20 orders a second, which is work for four threads.
captions:
  - { atMs: 15000, kind: server, name: ms3, text: "ms3 is shut down, just before the sale." }
  - { atMs: 30000, kind: producer, name: web-shop, text: "The peak: 40 orders a second, for two servers." }
  - { atMs: 100000, kind: distributedQueue, name: orders, text: "The peak is over, and orders are back at 4 a second." }
# Mending these would only crowd the example. A real domain should not accept them.
accepted:
  store-cannot-migrate: [jms1, jms2, jms3]
  no-redelivery-limit: [orders]
  no-quota: [jms1, jms2, jms3]
