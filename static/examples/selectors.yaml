format: 1
name: Selectors
description: No selector matches the orders from Asia, so they wait.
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
    - { name: web-shop, destination: jms/orders, count: 90, everyMs: 700, properties: { region: [EU, US, ASIA], total: [40, 250] } }
  consumers:
    - { name: europe, destination: jms/orders, selector: "region = 'EU'", workMs: 400 }
    - { name: us-small, destination: jms/orders, selector: "region = 'US' AND total < 100", workMs: 400 }
    - { name: us-large, destination: jms/orders, selector: "region = 'US' AND total >= 100", workMs: 400 }
expect:
  consumers:
    europe: { acknowledged: 30 }
    us-small: { acknowledged: 15 }
    us-large: { acknowledged: 15 }
  destinations:
    orders: { current: 30 }
controls:
  - label: europe also takes Asia
    type: switch
    kind: consumer
    name: europe
    attribute: selector
    whenOn:
      value: "region IN ('EU', 'ASIA')"
      caption: Now a selector matches the orders from Asia, and those that waited leave too.
    whenOff:
      value: "region = 'EU'"
      caption: An order that matches no selector waits, and nothing reports it.
# Mending these would only crowd the example. A real domain should not accept them.
accepted:
  no-redelivery-limit: [orders]
  no-quota: [jms1]
