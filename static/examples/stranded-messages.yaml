format: 1
name: Stranded messages
description: A crash at 6 s strands the orders on ms1 until someone migrates its JMS server, which the script does at 14 s.
domain:
  clusters:
    - { name: cluster1 }
  servers:
    - { name: ms1, cluster: cluster1 }
    - { name: ms2, cluster: cluster1 }
  migratableTargets:
    - { name: movable1, userPreferredServer: ms1, migrationPolicy: manual }
  stores:
    - { name: store1, target: movable1 }
    - { name: store2, target: ms2 }
  jmsServers:
    - { name: jms1, target: movable1, store: store1 }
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
    - { name: web-shop, factory: jms/factory, server: ms2, destination: jms/orders, count: 20, everyMs: 250 }
  mdbs:
    - { name: packer, targets: [cluster1], destination: jms/orders, startMs: 8000, workMs: 400, maxBeansInFreePool: 1 }
script:
  - { atMs: 6000, do: crash, server: ms1 }
  - { atMs: 14000, do: migrate, jmsServer: jms1, to: ms2 }
expect:
  consumers:
    packer: { acknowledged: 20 }
  destinations:
    jms1@orders: { received: 10, current: 0, server: ms2 }
controls:
  - label: Send ten more
    type: button
    steps: [{ do: send, client: web-shop, count: 10 }]
  - label: Crash ms1
    type: button
    options:
      - label: Crash ms1
        steps: [{ do: crash, server: ms1 }]
        caption: Whatever jms1 holds while it is on ms1 is stranded.
      - label: Start ms1 again
        steps: [{ do: start, server: ms1 }]
        caption: ms1 runs again. A JMS server that was migrated by hand stays where it is.
captions:
  - { atMs: 6000, kind: server, name: ms1, text: "ms1 crashes. Its persistent orders are safe in the store, and out of reach." }
  - { atMs: 8000, kind: mdb, name: packer, text: "The packer starts, and can read only the member that runs." }
  - { atMs: 14000, kind: jmsServer, name: jms1, text: "jms1 is migrated to ms2 by hand, with its store, and its orders move again." }
# Mending these would only crowd the example. A real domain should not accept them.
accepted:
  store-cannot-migrate: [jms2]
  no-redelivery-limit: [orders]
  no-quota: [jms1, jms2]
