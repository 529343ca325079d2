format: 1
name: One consumer, two members
description: The late consumer is pinned to one member, so half of the orders wait until you set a Forward Delay on the queue.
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
      distributedQueues:
        - { name: orders, jndiName: jms/orders, subdeployment: everywhere }
clients:
  producers:
    - { name: web-shop, factory: jms/factory, server: ms1, destination: jms/orders, count: 24, everyMs: 250 }
  consumers:
    - { name: packer, server: ms2, destination: jms/orders, startMs: 7000, workMs: 400 }
expect:
  consumers:
    packer: { acknowledged: 12 }
  destinations:
    jms1@orders: { current: 12 }
    jms2@orders: { current: 0 }
