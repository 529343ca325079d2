format: 1
title: The message that never leaves
explanation: |
  One order came in last night, and the log has been growing ever since. The [[MDB]] throws on it, the container rolls
  back, and there it is again. After ten failures in a row the container suspends the bean for a while, and then it all
  goes on. The queue has its default settings.
prediction:
  question: A colleague would set a Redelivery Delay of five seconds, and nothing else. Would the loop end?
  choices: ["Yes, after a few tries", "No, it would only be slower"]
  answer: 2
  reason: A delay spaces the tries out. By default nothing counts them.
tasks:
  - text: Press **Play** to see the symptom.
    goals:
      - { text: The one order has been delivered ten times, expect: { consumers: { packer: { delivered: { atLeast: 10 } } } } }
    steps: [{ do: play, forMs: 5000 }]
  - text: Give an order three tries in all, and then keep it where someone can look at it. Press **Restart** to try a fix, since an order that is already in the queue keeps the settings that it arrived under.
    lasting: true
    goals:
      - { text: It was delivered 3 times, expect: { consumers: { packer: { delivered: 3 } } } }
      - { text: It waits in the error queue, expect: { destinations: { errors: { current: 1 } } } }
    hints:
      - See **Delivery failure** on {{queue orders}}.
      - The first delivery is not a redelivery. And a limit without an [[error destination]] deletes the order.
    solution: >-
      On {{queue orders}}, set {{queue orders:redeliveryLimit}} to 2 and {{queue orders:errorDestination}} to `errors`. A
      {{queue orders:redeliveryDelay}} of 5000 ms gives a passing fault time to pass.
    steps:
      - { do: set, kind: queue, name: orders, attributes: { redeliveryLimit: 2, redeliveryDelay: 5000, errorDestination: errors } }
      - { do: restart }
      - { do: play, forMs: 12000 }
takeaway: >-
  JMS itself puts no bound on redelivery, and neither do WebLogic's defaults. Every queue with a transactional consumer needs a
  plan for a [[poison message]], and needs it beforehand: a new limit applies only to messages that arrive later.
proofs:
  - of: the prediction
    steps: [{ do: set, kind: queue, name: orders, attributes: { redeliveryDelay: 5000 } }, { do: play, forMs: 600000 }]
    expect: { consumers: { packer: { delivered: { atLeast: 20 }, acknowledged: 0 } }, ledger: { discarded: 0, consumed: 0 } }
  - of: a limit that comes too late
    steps:
      - { do: play, forMs: 1000 }
      - { do: set, kind: queue, name: orders, attributes: { redeliveryLimit: 2, errorDestination: errors } }
      - { do: play, forMs: 9000 }
    expect: { consumers: { packer: { delivered: { atLeast: 10 } } }, destinations: { errors: { received: 0 } } }
  - of: a limit alone
    steps: [{ do: set, kind: queue, name: orders, attributes: { redeliveryLimit: 2 } }, { do: play, forMs: 9000 }]
    expect: { consumers: { packer: { delivered: 3 } }, ledger: { discarded: 1 } }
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
          - { name: errors, jndiName: jms/errors, subdeployment: onJms1 }
  clients:
    producers:
      - { name: web-shop, destination: jms/orders, count: 1, startMs: 200, body: Order with no address, properties: { valid: false } }
    mdbs:
      - { name: packer, targets: [ms1], destination: jms/orders, containerTransaction: true, poison: valid = FALSE, workMs: 300 }
