format: 1
name: Idle beside a full pipeline
description: The slow consumer has prefetched all ten jobs, so the quick one idles.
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
      connectionFactories:
        - { name: factory, jndiName: jms/factory, messagesMaximum: 10 }
      queues:
        - { name: jobs, jndiName: jms/jobs, subdeployment: onJms1 }
clients:
  producers:
    - { name: planner, destination: jms/jobs, count: 10, everyMs: 200 }
  consumers:
    - { name: slow, factory: jms/factory, destination: jms/jobs, workMs: 4000 }
    - { name: quick, factory: jms/factory, destination: jms/jobs, workMs: 400, startMs: 3000 }
expect:
  consumers:
    slow: { acknowledged: 10 }
    quick: { acknowledged: 0 }
controls:
  - label: Messages Maximum
    type: choice
    kind: connectionFactory
    name: factory
    attribute: messagesMaximum
    options:
      - label: 10
        value: 10
        caption: Each consumer may hold ten jobs, where no other can reach them.
      - label: 1
        value: 1
        caption: Both consumers reconnect, once the job in hand is done. Each then holds only one, so the quick one takes the rest.
  - label: Send ten more
    type: button
    steps: [{ do: send, client: planner, count: 10 }]
# Mending these would only crowd the example. A real domain should not accept them.
accepted:
  no-redelivery-limit: [jobs]
  no-quota: [jms1]
