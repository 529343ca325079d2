format: 1
name: Persistence
description: Reload this tab, which is a power cut, and only the persistent half comes back; then start the consumer.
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
        - { name: orders, jndiName: jms/orders, subdeployment: onJms1 }
clients:
  producers:
    - { name: persistent, destination: jms/orders, deliveryMode: Persistent, count: 8, everyMs: 500, body: "Order {n}" }
    - { name: non-persistent, destination: jms/orders, deliveryMode: Non-Persistent, count: 8, everyMs: 500, startMs: 250, body: "Hint {n}" }
  consumers:
    - { name: packer, destination: jms/orders, workMs: 400, autoStart: false }
expect:
  destinations:
    orders: { current: 16 }
