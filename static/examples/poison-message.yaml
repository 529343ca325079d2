format: 1
name: Poison message
description: Every fifth order fails three times, and then moves to the error queue.
domain:
  servers:
    - { name: ms1 }
  stores:
    - { name: store1, target: ms1 }
  jmsServers:
    - { name: jms1, target: ms1, store: store1 }
  modules:
    - name: shop
      targets: [ms1]
      subdeployments:
        - { name: onJms1, targets: [jms1] }
      queues:
        - { name: orders, jndiName: jms/orders, subdeployment: onJms1, redeliveryLimit: 2, redeliveryDelay: 1000, errorDestination: errors }
        - { name: errors, jndiName: jms/errors, subdeployment: onJms1 }
clients:
  producers:
    - { name: web-shop, destination: jms/orders, count: 100, everyMs: 1000, properties: { valid: [true, true, false, true, true] } }
  consumers:
    - { name: packer, destination: jms/orders, acknowledgeMode: Transacted, workMs: 400, poison: valid = FALSE }
expect:
  consumers:
    packer: { acknowledged: 80, failed: 60 }
  destinations:
    orders: { current: 0 }
    errors: { current: 20 }
controls:
  - label: Redelivery limit
    type: switch
    kind: queue
    name: orders
    attribute: redeliveryLimit
    whenOn:
      value: 2
      caption: A bad order that arrives from now on is redelivered twice, and then moves to the error queue.
    whenOff:
      value: -1
      caption: Without a limit, the next bad order comes back for ever.
# Mending these would only crowd the example. A real domain should not accept them.
accepted:
  no-quota: [jms1]
