format: 1
name: MDB on a topic
description: The billing bean handles each event once in the cluster and the cache bean once on each server; crash a server and compare.
domain:
  clusters:
    - { name: cluster1 }
  servers:
    - { name: ms1, cluster: cluster1 }
    - { name: ms2, cluster: cluster1 }
  stores:
    - { name: store1, target: ms1 }
    - { name: store2, target: ms2 }
  jmsServers:
    - { name: jms1, target: ms1, store: store1 }
    - { name: jms2, target: ms2, store: store2 }
  modules:
    - name: shop
      targets: [cluster1]
      subdeployments:
        - { name: everywhere, targets: [jms1, jms2] }
      connectionFactories:
        - { name: factory, jndiName: jms/factory, serverAffinityEnabled: false }
      distributedTopics:
        - { name: events, jndiName: jms/events, subdeployment: everywhere, forwardingPolicy: Partitioned }
clients:
  producers:
    - { name: web-shop, factory: jms/factory, server: ms1, destination: jms/events, count: 600, everyMs: 1200, startMs: 500 }
  mdbs:
    - { name: billing, targets: [cluster1], destination: jms/events, topicMessagesDistributionMode: One-Copy-Per-Application, workMs: 300 }
    - { name: cache, targets: [cluster1], destination: jms/events, topicMessagesDistributionMode: One-Copy-Per-Server, workMs: 300 }
expect:
  consumers:
    billing: { acknowledged: 600 }
    cache: { acknowledged: 1200 }
