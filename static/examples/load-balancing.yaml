format: 1
name: Load balancing
description: Select factory in the tree, turn Server Affinity on and reconnect web-shop, to see why ms1 then gets every order.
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
    - { name: web-shop, factory: jms/factory, server: ms1, destination: jms/orders, everyMs: 500, body: "Order {n}" }
  consumers:
    # Each is quick enough to take every order alone, so no backlog grows, wherever the orders go.
    - { name: packer1, server: ms1, colocated: true, destination: jms/orders, workMs: 150 }
    - { name: packer2, server: ms2, colocated: true, destination: jms/orders, workMs: 150 }
    - { name: packer3, server: ms3, colocated: true, destination: jms/orders, workMs: 150 }
untilMs: 14400000 # four hours
expect:
  latency: { endToEndMs: { p99: { atMost: 2000 } } }
  ledger: { lost: 0 }
