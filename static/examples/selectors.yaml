format: 1
name: Selectors
description: No selector matches the orders from Asia, so they wait; widen a consumer's selector to take them.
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
