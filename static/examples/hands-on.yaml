format: 1
name: Hands-on
description: An empty queue and topic, for you to be the application, one JMS call at a time.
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
        - { name: factory, jndiName: jms/factory, xaConnectionFactoryEnabled: true }
      queues:
        - { name: orders, jndiName: jms/orders, subdeployment: onJms1, redeliveryLimit: 2, errorDestination: rejects }
        - { name: rejects, jndiName: jms/rejects, subdeployment: onJms1 }
      topics:
        - { name: prices, jndiName: jms/prices, subdeployment: onJms1 }
expect:
  destinations:
    orders: { received: 0 }
controls:
  - label: Crash ms1
    type: button
    options:
      - label: Crash ms1
        steps: [{ do: crash, server: ms1 }]
        caption: The crash ends every connection. Only persistent messages and durable subscriptions will come back.
      - label: Start ms1 again
        steps: [{ do: start, server: ms1 }]
        caption: ms1 starts, and reads back whatever its store holds.
# Mending these would only crowd the example. A real domain should not accept them.
accepted:
  no-redelivery-limit: [prices]
  no-quota: [jms1]
  no-redelivery-delay: [orders]
