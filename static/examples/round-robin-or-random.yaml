format: 1
name: Round-Robin against Random
description: The same orders and the same four packers. On average an order waits 247 ms under Round-Robin, 450 ms under Random, and 76 ms on one shared queue.
domain:
  clusters:
    - { name: cluster1 }
  servers:
    - { name: ms1, cluster: cluster1 }
    - { name: ms2, cluster: cluster1 }
    - { name: ms3, cluster: cluster1 }
    - { name: ms4, cluster: cluster1 }
  stores:
    - { name: store1, target: ms1 }
    - { name: store2, target: ms2 }
    - { name: store3, target: ms3 }
    - { name: store4, target: ms4 }
  jmsServers:
    - { name: jms1, target: ms1, store: store1 }
    - { name: jms2, target: ms2, store: store2 }
    - { name: jms3, target: ms3, store: store3 }
    - { name: jms4, target: ms4, store: store4 }
  modules:
    - name: shop
      targets: [cluster1]
      subdeployments:
        - { name: everywhere, targets: [jms1, jms2, jms3, jms4] }
      connectionFactories:
        - { name: factory, jndiName: jms/factory, serverAffinityEnabled: false }
      distributedQueues:
        - { name: orders, jndiName: jms/orders, subdeployment: everywhere }
clients:
  producers:
    - { name: web-shop, factory: jms/factory, server: ms1, destination: jms/orders, perSecond: 20, arrivals: Poisson }
  consumers:
    # Consumers are balanced too, so each of the four gets a member of its own.
    - { name: packer, factory: jms/factory, destination: jms/orders, instances: 4, receiveWith: Receive, acknowledgeMode: Client, workMs: 150, workDistribution: Exponential }
untilMs: 3600000
expect:
  latency: { waitMs: { mean: { atMost: 300 } } }
compare:
  - name: Round-Robin
  - name: Random
    changes:
      - { do: set, kind: distributedQueue, name: orders, attributes: { loadBalancingPolicy: Random } }
  - name: One queue
    changes:
      - { do: set, kind: subdeployment, name: everywhere, attributes: { targets: [jms1] } }
controls:
  - label: Traffic
    type: slider
    kind: producer
    name: web-shop
    attribute: perSecond
    min: 1
    max: 26
    caption: web-shop now sends {value} a second. The four packers together can do nearly 27.
# Mending these would only crowd the example. A real domain should not accept them.
accepted:
  store-cannot-migrate: [jms1, jms2, jms3, jms4]
  no-redelivery-limit: [orders]
  no-quota: [jms1, jms2, jms3, jms4]
