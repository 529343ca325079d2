format: 1
title: The counts do not add up
explanation: |
  Six orders were sent, one of them with a delivery delay of a minute. The hands-on client **clerk** has read two, in a
  `CLIENT_ACKNOWLEDGE` session. The operator expects four in the queue, but the console says [[Current]] 3 and [[Pending]] 3.
prediction:
  question: The operator takes Pending to be a part of Current, and fears that messages are lost. How many does the server hold?
  choices: ["3", "4", "6"]
  answer: 3
  reason: The two counts never overlap. Current is what could be delivered now, and Pending is all the rest.
tasks:
  - text: Press **Play** to see the symptom. The **Messages** of {{queue orders}} show each one's state.
    goals:
      - { text: The clerk has read two, expect: { consumers: { clerk: { delivered: { atLeast: 2 } } } } }
      - { text: "Current is 3, Pending is 3", expect: { destinations: { orders: { current: 3, pending: 3 } } } }
    steps: [{ do: play, forMs: 4000 }]
  - text: Two of the pending messages are the clerk's doing. Open **Hands-on** at the bottom right, and settle them.
    goals:
      - { text: The two orders that were read are gone for good, expect: { consumers: { clerk: { acknowledged: 2 } } } }
    hints:
      - In this mode, reading a message does not [[acknowledge|acknowledgement]] it.
    solution: Call `acknowledge()` on a received message. Current stays 3, and Pending falls to 1.
    steps:
      - { do: call, client: clerk, method: acknowledge }
  - text: The last one needs only time. Play on, at a higher speed, until the clock passes one minute.
    goals:
      - { text: "Current is 4, Pending is 0", expect: { destinations: { orders: { current: 4, pending: 0 } } } }
    steps: [{ do: play, forMs: 60000 }]
takeaway: Pending means unacknowledged, in an open transaction, or waiting out a delay. A Pending count that stays high usually points at a consumer, not at the queue.
proofs:
  - of: the prediction
    steps: [{ do: play, forMs: 4000 }]
    expect: { ledger: { sent: 6, consumed: 0, lost: 0 }, destinations: { orders: { current: 3, pending: 3 } } }
  - of: the counts after acknowledging
    steps: [{ do: play, forMs: 4000 }, { do: call, client: clerk, method: acknowledge }]
    expect: { destinations: { orders: { current: 3, pending: 1 } } }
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
      - { name: web-shop, destination: jms/orders, count: 5, everyMs: 300, startMs: 200, body: "Order {n}" }
      - { name: pre-orders, destination: jms/orders, count: 1, timeToDeliver: 60000, body: Pre-order }
  script:
    - { atMs: 0, do: call, client: clerk, method: lookup, factory: weblogic.jms.ConnectionFactory }
    - { atMs: 0, do: call, client: clerk, method: lookup, destination: jms/orders }
    - { atMs: 0, do: call, client: clerk, method: createConnection }
    - { atMs: 0, do: call, client: clerk, method: createSession, mode: Client }
    - { atMs: 0, do: call, client: clerk, method: createConsumer }
    - { atMs: 0, do: call, client: clerk, method: start }
    - { atMs: 2200, do: call, client: clerk, method: receive }
    - { atMs: 2800, do: call, client: clerk, method: receive }
  untilMs: 4000
