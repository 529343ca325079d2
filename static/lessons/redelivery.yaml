format: 1
title: Redelivery and error destinations
explanation: |
  A rollback puts a message back, and it is delivered again. That mends a passing fault. A [[poison message]] fails every
  time, so the queue needs a **Redelivery Limit**.

  Here the limit is 2, and the third of five orders makes {{consumer packer}} roll back.
prediction:
  question: What happens to the bad order?
  choices:
    - It is delivered twice, and then stays in the queue
    - It is delivered three times, and then deleted
    - It is delivered three times, and then moves to the queue `errors`
  answer: 2
  reason: >-
    The limit counts **re**deliveries, so 2 means three deliveries. A queue called `errors` means nothing until it is named as
    the [[error destination]]. Without one, the message is deleted.
tasks:
  - text: Press **Play**, and follow the third order.
    goals:
      - { text: The four good orders are done, expect: { consumers: { packer: { acknowledged: { atLeast: 4 } } } } }
      - { text: The bad one has left the queue, expect: { destinations: { orders: { current: 0, pending: 0 } } } }
    steps: [{ do: play, forMs: 8000 }]
  - text: That was a customer's order. See that it is kept next time, and press **Restart**.
    lasting: true
    goals:
      - { text: The bad order waits in the error queue, expect: { destinations: { errors: { current: 1 } } } }
      - { text: The four good orders are done, expect: { consumers: { packer: { acknowledged: 4 } } } }
    hints:
      - Look under **Delivery failure** on the **Configuration** page of {{queue orders}}.
    solution: Set the {{queue orders:errorDestination}} of {{queue orders}} to `errors`, and restart.
    steps:
      - { do: set, kind: queue, name: orders, attributes: { errorDestination: errors } }
      - { do: restart }
      - { do: play, forMs: 8000 }
  - text: The developers have fixed the bug. Clear the packer's {{consumer packer:poison}}, and give the order another chance.
    goals:
      - { text: The order had been set aside, expect: { ledger: { movedToError: { atLeast: 1 } } } }
      - { text: The error queue is empty, expect: { destinations: { errors: { current: 0 } } } }
      - { text: All five orders are done, expect: { consumers: { packer: { acknowledged: { atLeast: 5 } } } } }
    hints:
      - Select {{queue errors}} and open **Messages**. From there messages can be moved.
    solution: Clear **Poison**, and move the message from {{queue errors}} to {{queue orders}}.
    steps:
      - { do: set, kind: consumer, name: packer, attributes: { poison: null } }
      - { do: moveMessages, destination: errors, to: orders }
      - { do: play, forMs: 2000 }
takeaway: >-
  Set three things together: a Redelivery Delay, so that a passing fault has time to pass; a Redelivery Limit; and an Error
  Destination that somebody watches.
rules:
  mayChange:
    consumer packer: [poison]
proofs:
  - of: the prediction
    steps: [{ do: play, forMs: 9000 }]
    expect: { consumers: { packer: { failed: 3 } }, destinations: { errors: { received: 0 } }, ledger: { discarded: 1 } }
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
          - { name: orders, jndiName: jms/orders, subdeployment: onJms1, redeliveryLimit: 2, redeliveryDelay: 1000 }
          - { name: errors, jndiName: jms/errors, subdeployment: onJms1 }
  clients:
    producers:
      - { name: web-shop, destination: jms/orders, count: 5, everyMs: 800, body: "Order {n}", properties: { valid: [true, true, false, true, true] } }
    consumers:
      - { name: packer, destination: jms/orders, acknowledgeMode: Transacted, workMs: 400, poison: valid = FALSE }
