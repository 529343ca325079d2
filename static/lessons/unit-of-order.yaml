format: 1
title: Unit-of-order
explanation: |
  A queue hands messages out in order, but several consumers finish them in any order. A withdrawal can overtake the deposit
  that covers it.

  Messages with the same [[unit-of-order]] name are processed one at a time, in order. The bank sends twelve payments for
  the accounts A, B and C in turn, all in one unit called `bank`.
prediction:
  question: The [[MDB]] has six threads. How many payments are in progress at once?
  choices: ["1", "3", "6"]
  answer: 1
  reason: Until one message of a unit is acknowledged, no other consumer gets the next. One unit means one at a time, however many threads wait.
tasks:
  - text: Press **Play**. Select {{mdb teller}}, and watch **Most at once**.
    goals:
      - { text: Four payments are done, expect: { consumers: { teller: { acknowledged: { atLeast: 4 } } } } }
    steps: [{ do: play, forMs: 5000 }]
  - text: Order matters only within an account. Let the three accounts run side by side, each in order. Press **Restart** to try.
    lasting: true
    goals:
      - { text: "Three at once, and never more", expect: { consumers: { teller: { mostAtOnce: 3 } } } }
      - { text: All twelve are done, expect: { consumers: { teller: { acknowledged: 12 } } } }
    hints:
      - With no unit at all, six run at once, and two of them are for the same account.
      - The producer's {{producer bank:unitOfOrder}} takes a list with commas, and uses the names in turn.
    solution: Set the {{producer bank:unitOfOrder}} to `A,B,C`, and restart. Real code calls `setUnitOfOrder(account)` before each send.
    steps:
      - { do: set, kind: producer, name: bank, attributes: { unitOfOrder: "A,B,C" } }
      - { do: restart }
      - { do: play, forMs: 6000 }
takeaway: Name the unit after the smallest thing that needs order, such as an account. A message that is stuck holds up its whole unit, but no other.
rules:
  mayChange:
    producer bank: [unitOfOrder]
proofs:
  - of: the prediction
    steps: [{ do: play, forMs: 20000 }]
    expect: { consumers: { teller: { acknowledged: 12, mostAtOnce: 1 } } }
  - of: the first hint
    steps: [{ do: set, kind: producer, name: bank, attributes: { unitOfOrder: null } }, { do: play, forMs: 9000 }]
    expect: { consumers: { teller: { mostAtOnce: 6 } } }
scenario:
  domain:
    servers: [{ name: ms1 }]
    stores: [{ name: store1, target: ms1 }]
    jmsServers: [{ name: jms1, target: ms1, store: store1 }]
    modules:
      - name: shop
        targets: [ms1]
        subdeployments: [{ name: onJms1, targets: [jms1] }]
        connectionFactories:
          - { name: factory, jndiName: jms/factory, messagesMaximum: 1 }
        queues:
          - { name: payments, jndiName: jms/payments, subdeployment: onJms1 }
  clients:
    producers:
      - { name: bank, destination: jms/payments, unitOfOrder: bank, count: 12, everyMs: 100, body: "Payment {n}", properties: { account: [A, B, C] } }
    mdbs:
      - { name: teller, factory: jms/factory, targets: [ms1], destination: jms/payments, workMs: 1000, maxBeansInFreePool: 6 }
