format: 1
title: Transactions
explanation: |
  A transacted [[session]] bundles its receives and its sends. `commit()` acknowledges the one and releases the other in a
  single step. `rollback()` undoes both.

  The hands-on client **clerk** turns orders into invoices. It has a transacted session, a `consumer` on the orders, a
  `producer` on the invoices and a message called `invoice`. Open **Hands-on** at the bottom right to make its calls.
prediction:
  question: The clerk receives an order, sends an invoice and rolls back. What does {{consumer accounts}} get?
  choices:
    - Nothing, ever
    - The invoice, which is then withdrawn
    - The invoice, for a send cannot be taken back
  answer: 1
  reason: A send in a [[transaction]] stays invisible until the commit. The rollback discards it, and puts the order back.
  revealAfter: 2
tasks:
  - text: Receive an order and send the invoice, but do not commit. Look at both queues.
    goals:
      - { text: An order is pending, expect: { destinations: { orders: { pending: { atLeast: 1 } } } } }
      - { text: An invoice is pending, expect: { destinations: { invoices: { pending: { atLeast: 1 } } } } }
    hints:
      - Call `receive()` on `consumer`, and `send` on `producer`.
    solution: Call `consumer.receive()` and `producer.send(invoice)`. Both messages are now [[pending]].
    steps:
      - { do: call, client: clerk, method: receive }
      - { do: call, client: clerk, method: send, message: invoice }
  - text: The price was wrong. Take it all back.
    goals:
      - { text: The invoice is discarded, expect: { ledger: { rolledBack: { atLeast: 1 } } } }
      - { text: No order is pending, expect: { destinations: { orders: { pending: 0 } } } }
    hints:
      - Transactions belong to the `session`.
    solution: Call `session.rollback()`. Closing the session, or a crash, would do the same.
    steps:
      - { do: call, client: clerk, method: rollback }
  - text: Do it again, and this time make it count.
    goals:
      - { text: An order is acknowledged, expect: { consumers: { clerk: { acknowledged: { atLeast: 1 } } } } }
      - { text: Accounts has an invoice, expect: { consumers: { accounts: { delivered: { atLeast: 1 } } } } }
    hints:
      - A new transaction began with the rollback. Receive, send, and then end it the other way.
    solution: Call `receive()`, `send(invoice)` and `session.commit()`.
    steps:
      - { do: call, client: clerk, method: receive }
      - { do: call, client: clerk, method: send, message: invoice }
      - { do: call, client: clerk, method: commit }
takeaway: >-
  No order is lost and none is invoiced twice, wherever a crash falls. This covers JMS alone: to bring in a database you need
  XA. And never wait for a reply inside the transaction that sent the request, for the request has not left yet.
proofs:
  - of: the prediction
    steps:
      - { do: call, client: clerk, method: receive }
      - { do: call, client: clerk, method: send, message: invoice }
      - { do: play, forMs: 5000 }
      - { do: call, client: clerk, method: rollback }
      - { do: play, forMs: 5000 }
    expect: { consumers: { accounts: { delivered: 0 } }, destinations: { orders: { current: 3 } } }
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
          - { name: orders, jndiName: jms/orders, subdeployment: onJms1 }
          - { name: invoices, jndiName: jms/invoices, subdeployment: onJms1 }
  clients:
    producers:
      - { name: web-shop, destination: jms/orders, count: 3, everyMs: 0, body: "Order {n}" }
    consumers:
      - { name: accounts, destination: jms/invoices }
  script:
    - { atMs: 0, do: call, client: clerk, method: lookup, factory: weblogic.jms.ConnectionFactory }
    - { atMs: 0, do: call, client: clerk, method: lookup, destination: jms/orders }
    - { atMs: 0, do: call, client: clerk, method: createConnection }
    - { atMs: 0, do: call, client: clerk, method: createSession, mode: Transacted }
    - { atMs: 0, do: call, client: clerk, method: createConsumer }
    - { atMs: 0, do: call, client: clerk, method: start }
    - { atMs: 0, do: call, client: clerk, method: lookup, destination: jms/invoices }
    - { atMs: 0, do: call, client: clerk, method: createProducer }
    - { atMs: 0, do: call, client: clerk, method: createTextMessage, text: Invoice, as: invoice }
