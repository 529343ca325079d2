format: 1
name: Stranded messages
description: The crash at 6 s strands orders until the script migrates jms1 at 14 s; set movable1's Migration Policy to failure-recovery and restart.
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
