format: 1
name: Replicated topic
description: A replicated topic copies every price to every member, so each screen sees them all.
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
      distributedTopics:
        - { name: prices, jndiName: jms/prices, subdeployment: everywhere, forwardingPolicy: Replicated }
clients:
  producers:
    - { name: ticker, factory: jms/factory, server: ms1, destination: jms/prices, count: 600, everyMs: 1500 }
  consumers:
    - { name: screen1, server: ms1, destination: jms/prices, workMs: 200 }
    - { name: screen2, server: ms2, destination: jms/prices, workMs: 200 }
    - { name: screen3, server: ms3, destination: jms/prices, workMs: 200 }
expect:
  consumers:
    screen1: { acknowledged: 600 }
    screen2: { acknowledged: 600 }
    screen3: { acknowledged: 600 }
controls:
  - label: Topic
    type: choice
    kind: distributedTopic
    name: prices
    attribute: forwardingPolicy
    options:
      - label: Replicated
        value: Replicated
        caption: Each member forwards a copy to the others, so every screen gets every price.
      - label: Partitioned
        value: Partitioned
        caption: A price stays on the member that it reached, so each screen sees only its own member's.
  - label: Crash ms3
    type: button
    options:
      - label: Crash ms3
        steps: [{ do: crash, server: ms3 }]
        caption: ms3 is down, and its screen has lost its subscription.
      - label: Start ms3 again
        steps: [{ do: start, server: ms3 }]
        caption: ms3 starts, and reads back whatever its store holds.
# Mending these would only crowd the example. A real domain should not accept them.
accepted:
  store-cannot-migrate: [jms1, jms2, jms3]
  no-redelivery-limit: [prices]
  no-quota: [jms1, jms2, jms3]
