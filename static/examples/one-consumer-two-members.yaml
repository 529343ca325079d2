format: 1
name: One consumer, two members
description: Orders go to both members of the queue in turn, but the packer, who comes at 7 s, reads only one of them.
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
controls:
  - label: Forward unread orders
    type: switch
    kind: distributedQueue
    name: orders
    attribute: forwardDelay
    whenOn:
      value: 2
      caption: A member that has had no consumer for 2 s now forwards its orders to one that has.
    whenOff:
      caption: Without a forward delay, an order stays on the member that it reached, read or not.
  - label: Send ten more
    type: button
    steps: [{ do: send, client: web-shop, count: 10 }]
# Mending these would only crowd the example. A real domain should not accept them.
accepted:
  store-cannot-migrate: [jms1, jms2]
  no-redelivery-limit: [orders]
  no-quota: [jms1, jms2]
