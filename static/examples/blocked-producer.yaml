format: 1
name: The queue inside the producer
description: Each send waits 40 ms for the store, so one producer manages 25 a second. The spike at 5 s queues up before the broker ever sees it.
domain:
  servers:
    - { name: ms1 }
  stores:
    - { name: store1, target: ms1, writeMs: 40 }
  jmsServers:
    - { name: jms1, target: ms1, store: store1 }
  modules:
    - name: shop
      targets: [ms1]
      subdeployments:
        - { name: onJms1, targets: [jms1] }
      connectionFactories:
        - { name: factory, jndiName: jms/factory }
      queues:
        - { name: orders, jndiName: jms/orders, subdeployment: onJms1 }
clients:
  producers:
    - name: web-shop
      factory: jms/factory
      destination: jms/orders
      arrivals: Poisson
      perSecond:
        - { atMs: 0, perSecond: 10 }
        - { atMs: 5000, perSecond: 10 }
        - { atMs: 5000, perSecond: 50 }
        - { atMs: 20000, perSecond: 50 }
        - { atMs: 20000, perSecond: 10 }
  consumers:
    - { name: packer, destination: jms/orders, instances: 4, workMs: 50 }
untilMs: 60000
expect:
  destinations:
    orders: { high: { atMost: 5 } }
  latency: { waitMs: { max: { atLeast: 10000 } } }
controls:
  - label: Time to write a message
    type: slider
    kind: store
    name: store1
    attribute: writeMs
    min: 0
    max: 80
    step: 5
    caption: Each send now waits {value} ms for the store. The spike of 50 a second needs 20 ms or less.
# Mending these would only crowd the example. A real domain should not accept them.
accepted:
  no-redelivery-limit: [orders]
  no-quota: [jms1]
