format: 1
name: Hands-on
description: Open Hands-on in the bottom bar and be the application, one JMS call at a time.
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
