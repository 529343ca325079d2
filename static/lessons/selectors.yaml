format: 1
title: Selectors
explanation: |
  A [[selector]] is a condition in the style of SQL on a message's headers and [[properties|property]]. It never sees the
  body. The server delivers a message only if the condition is **true**.

  Here {{consumer europe}} asks for `region = 'EU'`, and {{consumer overseas}} for `region <> 'EU'`.
prediction:
  question: Orders taken by phone have no `region` at all. Who gets them?
  choices:
    - Overseas, since their region is not EU
    - Nobody, and they stay in the queue
    - Nobody, and the send fails
  answer: 2
  reason: A missing property is NULL. Comparing NULL with anything is neither true nor false but unknown, and that selects nothing.
tasks:
  - text: Press **Play**. Then select {{queue orders}} and look at its **Messages**.
    goals:
      - { text: The web orders are done, expect: { ledger: { consumed: { atLeast: 6 } } } }
      - { text: The phone orders have had their chance, expect: { producers: { phone: { sent: { atLeast: 3 } } } } }
    steps: [{ do: play, forMs: 6000 }]
  - text: Change the {{consumer overseas:selector}} of {{consumer overseas}} so that it takes the phone orders too, but never one from the EU.
    lasting: true
    goals:
      - { text: Overseas has done its 3 and the 3 by phone, expect: { consumers: { overseas: { acknowledged: 6 } } } }
      - { text: Europe has done its own 3, expect: { consumers: { europe: { acknowledged: 3 } } } }
    hints:
      - "`NOT (region = 'EU')` does not help: the opposite of unknown is unknown."
      - Only `IS NULL` and `IS NOT NULL` give an answer for a missing property.
    solution: "`region <> 'EU' OR region IS NULL`"
    steps:
      - { do: set, kind: consumer, name: overseas, attributes: { selector: "region <> 'EU' OR region IS NULL" } }
      - { do: play, forMs: 3000 }
takeaway: >-
  On a queue, a message that matches no selector waits without an error and without blocking the others. Make sure that your
  selectors together cover everything, NULL included.
rules:
  mayChange:
    consumer overseas: [selector]
proofs:
  - of: the prediction
    steps: [{ do: play, forMs: 9000 }]
    expect: { destinations: { orders: { current: 3 } }, errors: [] }
  - of: the first hint
    steps:
      - { do: set, kind: consumer, name: overseas, attributes: { selector: "NOT (region = 'EU')" } }
      - { do: play, forMs: 9000 }
    expect: { destinations: { orders: { current: 3 } } }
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
          - { name: orders, jndiName: jms/orders, subdeployment: onJms1 }
  clients:
    producers:
      - { name: web-shop, destination: jms/orders, count: 6, everyMs: 700, body: "Web order {n}", properties: { region: [EU, US, EU, EU, ASIA, US] } }
      - { name: phone, destination: jms/orders, count: 3, everyMs: 1400, startMs: 350, body: "Phone order {n}" }
    consumers:
      - { name: europe, destination: jms/orders, selector: "region = 'EU'", startMs: 1000, workMs: 300 }
      - { name: overseas, destination: jms/orders, selector: "region <> 'EU'", workMs: 300 }
