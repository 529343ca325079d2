format: 1
name: Quota and blocked senders
description: The queue is full at ten, so each send waits for the slow consumer; cut the producer's Send Timeout to 100 ms and sends fail.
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
