format: 1
name: Quota and blocked senders
description: The queue is full at ten, so each send waits for the slow consumer.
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
      quotas:
        - { name: ten, messagesMaximum: 10 }
      connectionFactories:
        - { name: factory, jndiName: jms/factory, messagesMaximum: 1 }
      queues:
        - { name: orders, jndiName: jms/orders, subdeployment: onJms1, quota: ten }
clients:
  producers:
    - { name: web-shop, destination: jms/orders, count: 400, everyMs: 300, sendTimeout: 5000 }
  consumers:
    - { name: packer, factory: jms/factory, destination: jms/orders, workMs: 1500 }
expect:
  producers:
    web-shop: { sent: 400, failed: 0 }
  consumers:
    packer: { acknowledged: 400 }
controls:
  - label: A send waits for
    type: choice
    kind: producer
    name: web-shop
    attribute: sendTimeout
    options:
      - label: 5 s
        value: 5000
        caption: A place comes free within 1.5 s, so the producer is slowed down and no send fails.
      - label: 100 ms
        value: 100
        caption: A send that finds the queue full gives up after 100 ms, with a ResourceAllocationException.
  - label: Work for each order
    type: slider
    kind: consumer
    name: packer
    attribute: workMs
    min: 100
    max: 3000
    step: 100
    caption: The packer now needs {value} ms for an order. They come every 300 ms, so the queue fills if it needs longer than that.
# Mending these would only crowd the example. A real domain should not accept them.
accepted:
  no-redelivery-limit: [orders]
