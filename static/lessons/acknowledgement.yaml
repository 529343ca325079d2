format: 1
title: Acknowledgement
explanation: |
  Receiving a message does not remove it. It stays on the server as [[pending]] until the [[session]] [[acknowledges|acknowledgement]]
  it. If the session fails first, the message is delivered again.

  Here you are the application. The hands-on client **clerk** has a `CLIENT_ACKNOWLEDGE` session on a queue with four
  orders. Open **Hands-on** at the bottom right to make its calls.
prediction:
  question: You receive three messages, and call `acknowledge()` on just one of them. How many are acknowledged?
  choices:
    - That one
    - That one and those before it
    - All three
  answer: 3
  reason: "`acknowledge()` is called on a message, but it covers everything that the session has delivered so far."
  revealAfter: 2
tasks:
  - text: Call `receive()` on the consumer three times. Watch the queue's two counts.
    goals:
      - { text: Three messages are pending, expect: { destinations: { orders: { pending: { atLeast: 3 } } } } }
    hints:
      - In **Hands-on**, choose the variable `consumer` and its method `receive()`.
      - If you have acknowledged too early, press **Start over** below.
    solution: Call `consumer.receive()` three times. [[Current]] falls to 1, and nothing has left the server.
    steps:
      - { do: call, client: clerk, method: receive }
      - { do: call, client: clerk, method: receive }
      - { do: call, client: clerk, method: receive }
  - text: Call `acknowledge()` once, on any message that you received.
    goals:
      - { text: The clerk has acknowledged, expect: { consumers: { clerk: { acknowledged: { atLeast: 3 } } } } }
    hints:
      - The method belongs to the message, so choose the variable `received`.
    solution: Call `received.acknowledge()`.
    steps:
      - { do: call, client: clerk, method: acknowledge }
  - text: Receive the last order, and suppose that your work on it fails. Get it delivered a second time, and then finish it.
    goals:
      - { text: A message came a second time, expect: { consumers: { clerk: { redelivered: { atLeast: 1 } } } } }
      - { text: All four orders are acknowledged, expect: { consumers: { clerk: { acknowledged: { atLeast: 4 } } } } }
    hints:
      - The session has a method that hands back all that is unacknowledged.
      - It is `recover()`. If the queue is already empty, send another order from {{producer web-shop}}.
    solution: Call `receive()`, `session.recover()`, `receive()` and `acknowledge()`. The second delivery is marked as redelivered.
    steps:
      - { do: call, client: clerk, method: receive }
      - { do: call, client: clerk, method: recover }
      - { do: call, client: clerk, method: receive }
      - { do: call, client: clerk, method: acknowledge }
takeaway: >-
  Acknowledge after the work, and a crash loses nothing, but a message may come twice. `AUTO_ACKNOWLEDGE` does it for you as
  `receive()` or `onMessage` returns; `DUPS_OK_ACKNOWLEDGE` may do it later still.
proofs:
  - of: the prediction
    steps:
      - { do: call, client: clerk, method: receive, as: first }
      - { do: call, client: clerk, method: receive }
      - { do: call, client: clerk, method: receive }
      - { do: call, client: clerk, method: acknowledge, on: first }
    expect: { consumers: { clerk: { acknowledged: 3 } }, destinations: { orders: { current: 1, pending: 0 } } }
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
  clients:
    producers:
      - { name: web-shop, destination: jms/orders, count: 4, everyMs: 0, body: "Order {n}" }
  script:
    - { atMs: 0, do: call, client: clerk, method: lookup, factory: weblogic.jms.ConnectionFactory }
    - { atMs: 0, do: call, client: clerk, method: lookup, destination: jms/orders }
    - { atMs: 0, do: call, client: clerk, method: createConnection }
    - { atMs: 0, do: call, client: clerk, method: createSession, mode: Client }
    - { atMs: 0, do: call, client: clerk, method: createConsumer }
    - { atMs: 0, do: call, client: clerk, method: start }
