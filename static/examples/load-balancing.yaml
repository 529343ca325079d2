format: 1
name: Load balancing
description: JMS lets programs hand each other work as messages. Here a web shop sends orders to a queue, which three servers share to pack them.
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
    - { name: web-shop, factory: jms/factory, server: ms1, destination: jms/orders, perSecond: 2, body: "Order {n}" }
  consumers:
    # At this rate each is quick enough to take every order alone, so no backlog grows, wherever the orders go.
    - { name: packer1, server: ms1, colocated: true, destination: jms/orders, workMs: 150 }
    - { name: packer2, server: ms2, colocated: true, destination: jms/orders, workMs: 150 }
    - { name: packer3, server: ms3, colocated: true, destination: jms/orders, workMs: 150 }
untilMs: 14400000 # four hours
expect:
  latency: { endToEndMs: { p99: { atMost: 2000 } } }
  ledger: { lost: 0 }
controls:
  - label: Traffic
    type: slider
    kind: producer
    name: web-shop
    attribute: perSecond
    min: 1
    max: 30
    caption: web-shop now sends {value} a second. A packer can do between six and seven, so orders pile up wherever more than that arrive.
  - label: Server affinity
    type: switch
    kind: connectionFactory
    name: factory
    attribute: serverAffinityEnabled
    whenOn:
      caption: With server affinity, a sender prefers the server that it is connected to. The shop connects to ms1, so ms1 gets every order while it runs, and the others get none.
    whenOff:
      caption: Without affinity, orders go to the running servers in turn, whichever one web-shop is connected to.
  - label: Crash ms2
    type: button
    options:
      - label: Crash a server
        steps: [{ do: crash, server: ms2 }]
        caption: ms2 has crashed, so new orders go only to servers that still run. Any that were waiting on ms2 are safe on its disk until it is back.
      - label: Start ms2 again
        steps: [{ do: start, server: ms2 }]
        caption: ms2 starts again, and reads back any orders that were stored on its disk.
# Mending these would only crowd the example. A real domain should not accept them.
accepted:
  store-cannot-migrate: [jms1, jms2, jms3]
  no-redelivery-limit: [orders]
  no-quota: [jms1, jms2, jms3]
