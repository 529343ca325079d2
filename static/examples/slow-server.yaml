format: 1
name: One slow server
description: At 10 s ms2 becomes five times slower. Round-Robin goes on giving it every third order, while the other two have time to spare.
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
    - { name: web-shop, factory: jms/factory, server: ms1, destination: jms/orders, perSecond: 9, arrivals: Poisson }
  consumers:
    - { name: packer1, server: ms1, colocated: true, destination: jms/orders, workMs: 150, workDistribution: Exponential }
    - { name: packer2, server: ms2, colocated: true, destination: jms/orders, workMs: 150, workDistribution: Exponential }
    - { name: packer3, server: ms3, colocated: true, destination: jms/orders, workMs: 150, workDistribution: Exponential }
script:
  - { atMs: 10000, do: slow, server: ms2, factor: 5 }
  - { atMs: 70000, do: slow, server: ms2, factor: 1 }
untilMs: 180000
expect:
  destinations:
    jms2@orders: { high: { atLeast: 50 } }
  latency: { unfinished: { count: { atMost: 20 } } }
controls:
  - label: ms2 is slow
    type: switch
    whenOn:
      steps: [{ do: slow, server: ms2, factor: 5 }]
      caption: Work on ms2 takes five times as long, and it still gets every third order.
    whenOff:
      steps: [{ do: slow, server: ms2, factor: 1 }]
      caption: ms2 is back at its usual speed. No other server takes over what waits there.
  - label: Traffic
    type: slider
    kind: producer
    name: web-shop
    attribute: perSecond
    min: 1
    max: 20
    caption: web-shop now sends {value} a second. A packer can do between six and seven, and a slow one little more than one.
# Mending these would only crowd the example. A real domain should not accept them.
accepted:
  store-cannot-migrate: [jms1, jms2, jms3]
  no-redelivery-limit: [orders]
  no-quota: [jms1, jms2, jms3]
