format: 1
name: Per-Member against Per-JVM
description: At 6 s ms3 crashes and its member moves to ms1. Per-Member still gives each member a third, so ms1 gets two thirds. Per-JVM gives each server half.
domain:
  clusters:
    # Failover is instant here. With the defaults it waits about 90 s for the lease of the crashed server.
    - { name: cluster1, healthCheckIntervalMillis: 0, fencingGracePeriodMillis: 0 }
  servers:
    - { name: ms1, cluster: cluster1 }
    - { name: ms2, cluster: cluster1 }
    - { name: ms3, cluster: cluster1 }
  stores:
    - { name: store, target: cluster1, migrationPolicy: On-Failure, initialBootDelaySeconds: 0 }
  jmsServers:
    - { name: jms, target: cluster1, store: store }
  modules:
    - name: shop
      targets: [cluster1]
      subdeployments:
        - { name: everywhere, targets: [jms] }
      connectionFactories:
        - { name: factory, jndiName: jms/factory, serverAffinityEnabled: false, producerLoadBalancingPolicy: Per-JVM }
      distributedQueues:
        - { name: orders, jndiName: jms/orders, subdeployment: everywhere }
clients:
  producers:
    - { name: web-shop, factory: jms/factory, server: ms1, destination: jms/orders, perSecond: 8, arrivals: Poisson }
  mdbs:
    - { name: packer, targets: [cluster1], destination: jms/orders, maxThreads: 2, workMs: 200, workDistribution: LogNormal }
script:
  - { atMs: 6000, do: crash, server: ms3 }
untilMs: 300000
expect:
  ledger: { failed: 0, lost: 0 }
compare:
  - changes: [{ do: set, kind: connectionFactory, name: factory, attributes: { producerLoadBalancingPolicy: Per-Member } }]
  - changes: [{ do: set, kind: connectionFactory, name: factory, attributes: { producerLoadBalancingPolicy: Per-JVM } }]
controls:
  - label: Traffic
    type: slider
    kind: producer
    name: web-shop
    attribute: perSecond
    min: 1
    max: 20
    caption: web-shop now sends {value} a second.
# Mending these would only crowd the example. A real domain should not accept them.
accepted:
  no-redelivery-limit: [orders]
  no-quota: [jms]
