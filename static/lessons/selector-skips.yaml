format: 1
title: The selector that skips a match
explanation: |
  Payments above 10 go to a reviewer, whose [[selector]] is `amount > 10`. Three payments of 25.5 are in the queue, and the
  reviewer gets none. There is no error, and in a test `getDoubleProperty("amount")` returns 25.5.
prediction:
  question: A colleague suspects the decimal point, and would write `amount > 10.0`. Would that help?
  choices: ["Yes", "No"]
  answer: 2
  reason: Selectors compare whole and decimal numbers with each other quite happily. The trouble is in the message.
tasks:
  - text: Press **Play** to see the symptom.
    goals:
      - { text: Three payments wait, expect: { destinations: { payments: { current: 3 } } } }
      - { text: The reviewer is connected and idle, expect: { destinations: { payments: { consumers: 1 } }, consumers: { reviewer: { delivered: 0 } }, errors: [] } }
    steps: [{ do: play, forMs: 3000 }]
  - text: The selector is right. Find what is wrong, mend it, and press **Restart**.
    lasting: true
    goals:
      - { text: The reviewer has all 3, expect: { consumers: { reviewer: { acknowledged: 3 } } } }
    hints:
      - Open a payment under **Messages** of {{queue payments}}, and look at the type of its [[property]].
      - The type is chosen in the sender's {{producer checkout:properties}}.
    solution: The sender sets `amount` as a String. Make it a double in the producer's {{producer checkout:properties}}, and restart.
    steps:
      - { do: set, kind: producer, name: checkout, attributes: { properties: { amount: 25.5 } } }
      - { do: restart }
      - { do: play, forMs: 3000 }
takeaway: The getters convert a String to a number, and selectors never do. Comparing unlike types is simply false, with any JMS provider.
rules:
  mayChange:
    producer checkout: [properties]
proofs:
  - of: the prediction
    steps: [{ do: set, kind: consumer, name: reviewer, attributes: { selector: amount > 10.0 } }, { do: play, forMs: 9000 }]
    expect: { consumers: { reviewer: { delivered: 0 } }, errors: [] }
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
          - { name: payments, jndiName: jms/payments, subdeployment: onJms1 }
  clients:
    producers:
      - { name: checkout, destination: jms/payments, count: 3, everyMs: 700, startMs: 200, body: "Payment {n}", properties: { amount: "25.5" } }
    consumers:
      - { name: reviewer, destination: jms/payments, selector: amount > 10, workMs: 300 }
