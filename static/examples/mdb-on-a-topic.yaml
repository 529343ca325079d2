format: 1
name: MDB on a topic
description: The billing bean handles each event once in the cluster, and the cache bean once on each server.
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
controls:
  - label: cache takes one copy
    type: choice
    kind: mdb
    name: cache
    attribute: topicMessagesDistributionMode
    options:
      - label: Per server
        value: One-Copy-Per-Server
        caption: The cache bean on every server reads every member, so each event is handled once on each.
      - label: Per application
        value: One-Copy-Per-Application
        caption: Each member is read by one server only, so each event is handled once in the cluster.
  - label: Crash ms2
    type: button
    options:
      - label: Crash ms2
        steps: [{ do: crash, server: ms2 }]
        caption: With one server left, both beans handle each new event once.
      - label: Start ms2 again
        steps: [{ do: start, server: ms2 }]
        caption: ms2 starts, and reads back whatever its store holds.
# Mending these would only crowd the example. A real domain should not accept them.
accepted:
  store-cannot-migrate: [jms1, jms2]
  no-redelivery-limit: [events]
  no-quota: [jms1, jms2]
