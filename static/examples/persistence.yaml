format: 1
name: Persistence
description: Half of these messages are persistent, and half are only in memory. A crash, or reloading this tab, shows the difference.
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
controls:
  - label: Crash ms1
    type: button
    options:
      - label: Crash ms1
        steps: [{ do: crash, server: ms1 }]
        caption: The non-persistent messages are gone. The persistent ones lie in the store.
      - label: Start ms1 again
        steps: [{ do: start, server: ms1 }]
        caption: Only the persistent messages come back from the store.
  - label: packer runs
    type: switch
    whenOn:
      steps: [{ do: startClient, client: packer }]
      caption: The packer takes whatever is waiting.
    whenOff:
      steps: [{ do: stopClient, client: packer }]
      caption: With nobody reading, messages wait in the queue.
# Mending these would only crowd the example. A real domain should not accept them.
accepted:
  no-redelivery-limit: [orders]
  no-quota: [jms1]
