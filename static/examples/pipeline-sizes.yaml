format: 1
name: A pipeline of 10, 3 and 1
description: Most jobs are short and a few are long. Whatever lies in a pipeline behind a long one waits, even while another packer is idle.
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
        - { name: factory, jndiName: jms/factory, messagesMaximum: 1 }
      queues:
        - { name: orders, jndiName: jms/orders, subdeployment: onJms1 }
clients:
  producers:
    - { name: web-shop, destination: jms/orders, perSecond: 12, arrivals: Poisson }
  consumers:
    - { name: packer, factory: jms/factory, destination: jms/orders, instances: 4, workMs: 200, workDistribution: LogNormal, workSpread: 2 }
untilMs: 1800000
expect:
  latency: { waitMs: { p95: { atMost: 1000 } } }
compare:
  - changes: [{ do: set, kind: connectionFactory, name: factory, attributes: { messagesMaximum: 10 } }]
  - changes: [{ do: set, kind: connectionFactory, name: factory, attributes: { messagesMaximum: 3 } }]
  - changes: [{ do: set, kind: connectionFactory, name: factory, attributes: { messagesMaximum: 1 } }]
controls:
  - label: Traffic
    type: slider
    kind: producer
    name: web-shop
    attribute: perSecond
    min: 1
    max: 19
    caption: web-shop now sends {value} a second. The four packers together can do 20.
# Mending these would only crowd the example. A real domain should not accept them.
accepted:
  no-redelivery-limit: [orders]
  no-quota: [jms1]
