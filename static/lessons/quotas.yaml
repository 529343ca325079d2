format: 1
title: Quotas and send timeout
explanation: |
  Without a limit, a fast producer fills the server's memory. A [[quota]] caps what a destination may hold, [[pending]]
  messages included.

  This queue holds five. The shop sends twelve orders, five a second, and the packer needs 0.7 s for each.
prediction:
  question: With default settings, what happens to a send when the queue is full?
  choices:
    - It waits until there is room
    - It waits 10 ms, and then throws
    - The oldest message is dropped to make room
  answer: 2
  reason: A send waits for room only as long as its **Send Timeout**, which is 10 ms by default. A quota never drops what it has accepted.
tasks:
  - text: Press **Play**. Watch the queue's gauge and the producer's card.
    goals:
      - { text: The queue has been full, expect: { producers: { web-shop: { failed: { atLeast: 1 } } } } }
    steps: [{ do: play, forMs: 8000 }]
  - text: Get all twelve orders through without touching the quota or the packer. Press **Restart** to try.
    lasting: true
    goals:
      - { text: No send has failed, expect: { producers: { web-shop: { failed: 0 } } } }
      - { text: Twelve orders are done, expect: { consumers: { packer: { acknowledged: 12 } } } }
    hints:
      - Room for one more order appears every 700 ms.
      - Raise the {{connectionFactory factory:sendTimeout}} of the connection factory, or the producer's own.
    solution: Set the producer's {{producer web-shop:sendTimeout}} to 5000 ms, and restart. Its card now says when it is blocked.
    steps:
      - { do: set, kind: producer, name: web-shop, attributes: { sendTimeout: 5000 } }
      - { do: restart }
      - { do: play, forMs: 10000 }
takeaway: A quota with a generous send timeout slows the producer to the consumer's pace. The price is a blocked thread in the sender, and the application must still handle the exception.
rules:
  mayChange:
    producer web-shop: [sendTimeout]
  keep:
    quota five: all
    queue orders: [quota]
proofs:
  - of: the prediction
    steps: [{ do: play, forMs: 9000 }]
    expect: { errors: [{ client: web-shop, exception: ResourceAllocationException, firstMs: 1210 }], ledger: { lost: 0 } }
scenario:
  domain:
    servers: [{ name: ms1 }]
    stores: [{ name: store1, target: ms1 }]
    jmsServers: [{ name: jms1, target: ms1, store: store1 }]
    modules:
      - name: shop
        targets: [ms1]
        subdeployments: [{ name: onJms1, targets: [jms1] }]
        quotas: [{ name: five, messagesMaximum: 5 }]
        connectionFactories:
          - { name: factory, jndiName: jms/factory }
        queues:
          - { name: orders, jndiName: jms/orders, subdeployment: onJms1, quota: five }
  clients:
    producers:
      - { name: web-shop, factory: jms/factory, destination: jms/orders, count: 12, everyMs: 200, body: "Order {n}" }
    consumers:
      - { name: packer, destination: jms/orders, workMs: 700 }
