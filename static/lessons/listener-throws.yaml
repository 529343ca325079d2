format: 1
title: The container that loses a message
explanation: |
  {{consumer packer}} is a Spring `DefaultMessageListenerContainer`, with every setting at its default. Its listener throws an
  exception on the third of five orders.

  The administrator has prepared for that: {{queue orders}} has a redelivery limit of 2, and the [[error destination]] {{queue errors}}.
prediction:
  question: Where does the third order end up?
  choices:
    - In `errors`, after three deliveries
    - Back in `orders`, again and again
    - Nowhere. It is gone after one delivery
  answer: 3
  reason: >-
    The container sets no JMS listener. It calls `receive()`, which by default [[acknowledges|acknowledgement]] the message as it returns,
    and only then calls your code. WebLogic has seen a success.
tasks:
  - text: Press **Play**, and follow the third order.
    goals:
      - { text: Five orders are delivered, expect: { consumers: { packer: { delivered: { atLeast: 5 } } } } }
      - { text: The work on one has failed, expect: { consumers: { packer: { failed: { atLeast: 1 } } } } }
    steps: [{ do: play, forMs: 8000 }]
  - text: The server's counts look perfect, and a customer's order is lost. See that it is kept next time, and press **Restart**.
    lasting: true
    goals:
      - { text: The bad order waits in the error queue, expect: { destinations: { errors: { current: 1 } } } }
      - { text: The four good orders are done, expect: { consumers: { packer: { acknowledged: 4, dropped: 0 } } } }
    hints:
      - Nothing on the server can help. The container must acknowledge after the work.
      - Look at {{consumer packer:acknowledgeMode}} on {{consumer packer}}.
    solution: Set {{consumer packer:acknowledgeMode}} to `Transacted`, which in Spring is `setSessionTransacted(true)`, and restart.
    steps:
      - { do: set, kind: consumer, name: packer, attributes: { acknowledgeMode: Transacted } }
      - { do: restart }
      - { do: play, forMs: 12000 }
takeaway: >-
  Make every listener container transacted. It then commits after your code and rolls back on an exception, and a crash in the middle loses
  nothing either. Spring Boot does that for you, unless you build the container's factory without its configurer.
rules:
  mayChange:
    consumer packer: [acknowledgeMode, receiveWith]
proofs:
  - of: the prediction
    steps: [{ do: play, forMs: 30000 }]
    expect:
      consumers: { packer: { delivered: 5, redelivered: 0, acknowledged: 5, dropped: 1 } }
      destinations: { orders: { current: 0, pending: 0 }, errors: { received: 0 } }
  - of: Spring Boot's default
    steps:
      - { do: set, kind: consumer, name: packer, attributes: { receiveWith: SpringBootContainer } }
      - { do: play, forMs: 30000 }
    expect: { destinations: { errors: { current: 1 } } }
startAtMs: 0
scenario:
  domain:
    servers: [{ name: ms1 }]
    stores: [{ name: store1, target: ms1 }]
    jmsServers: [{ name: jms1, target: ms1, store: store1 }]
    modules:
      - name: shop
        targets: [ms1]
        subdeployments: [{ name: onJms1, targets: [jms1] }]
        queues:
          - { name: orders, jndiName: jms/orders, subdeployment: onJms1, redeliveryLimit: 2, errorDestination: errors }
          - { name: errors, jndiName: jms/errors, subdeployment: onJms1 }
  clients:
    producers:
      - { name: web-shop, destination: jms/orders, count: 5, everyMs: 1200, startMs: 300, body: "Order {n}", properties: { order: [1, 2, 3, 4, 5] } }
    consumers:
      - { name: packer, receiveWith: SpringContainer, destination: jms/orders, workMs: 800, poison: order = 3 }
