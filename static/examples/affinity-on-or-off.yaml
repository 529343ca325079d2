format: 1
name: Affinity on against off
description: With affinity every order stays on the server that the producer is connected to, and its packer does the work of three.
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
    - { name: web-shop, factory: jms/factory, server: ms1, destination: jms/orders, perSecond: 6, arrivals: Poisson }
  consumers:
    - { name: packer1, server: ms1, colocated: true, destination: jms/orders, workMs: 150, workDistribution: Exponential }
    - { name: packer2, server: ms2, colocated: true, destination: jms/orders, workMs: 150, workDistribution: Exponential }
    - { name: packer3, server: ms3, colocated: true, destination: jms/orders, workMs: 150, workDistribution: Exponential }
untilMs: 600000
expect:
  latency: { endToEndMs: { p99: { atMost: 2000 } } }
compare:
  - changes: [{ do: set, kind: connectionFactory, name: factory, attributes: { serverAffinityEnabled: true } }]
  - changes: [{ do: set, kind: connectionFactory, name: factory, attributes: { serverAffinityEnabled: false } }]
controls:
  - label: Traffic
    type: slider
    kind: producer
    name: web-shop
    attribute: perSecond
    min: 1
    max: 20
    caption: web-shop now sends {value} a second. One packer can do between six and seven.
# Mending these would only crowd the example. A real domain should not accept them.
accepted:
  store-cannot-migrate: [jms1, jms2, jms3]
  no-redelivery-limit: [orders]
  no-quota: [jms1, jms2, jms3]
