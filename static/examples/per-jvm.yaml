format: 1
name: Per-JVM after failover
description: After ms3 crashes at 6 s its member moves to ms1, where Per-JVM sends it nothing new.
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
    - { name: web-shop, factory: jms/factory, server: ms1, destination: jms/orders, count: 1012, everyMs: 500, startMs: 250 }
  mdbs:
    - { name: packer, targets: [cluster1], destination: jms/orders, workMs: 200 }
script:
  - { atMs: 6000, do: crash, server: ms3 }
expect:
  destinations:
    jms@ms1@orders: { received: 504 }
    jms@ms2@orders: { received: 504 }
    jms@ms3@orders: { received: 4, running: true, server: ms1 }
controls:
  - label: Balance
    type: choice
    kind: connectionFactory
    name: factory
    attribute: producerLoadBalancingPolicy
    options:
      - label: Per-JVM
        value: Per-JVM
        caption: Each server has one candidate, so a server with two members gets no more than the others.
      - label: Per-Member
        value: Per-Member
        caption: Every member takes its turn, so a server with two members gets a double share.
# Mending these would only crowd the example. A real domain should not accept them.
accepted:
  no-redelivery-limit: [orders]
  no-quota: [jms]
