format: 1
title: Shared subscriptions
explanation: |
  One auditor cannot keep up with a topic, so you start a second on the same [[durable subscription]]. They should split
  the events, as on a queue. It took JMS two attempts to allow that.

  We begin in **JMS 1.1**. Both auditors call `createDurableSubscriber` with the same name and [[client ID]]. From 3 s to 5 s
  both are down for an upgrade.
prediction:
  question: In JMS 1.1, what does the second auditor get?
  choices:
    - Half of the events
    - Its own copy of every event
    - An exception
  answer: 3
  reason: >-
    The subscription needs a client ID, and only one connection may hold that ID. Even within one connection, 1.1 allows a
    durable subscription just one active subscriber.
tasks:
  - text: Press **Play**, and watch {{consumer auditor2}}.
    goals:
      - { text: All eight events are audited, expect: { ledger: { consumed: { atLeast: 8 } } } }
    steps: [{ do: play, forMs: 9000 }]
  - text: |
      The **2.0 draft** of November 2012 made the client ID optional, and let a second subscriber join. Try it:

      - With nothing selected, the inspector has **JMS dialect**. Choose the draft. If it is closed, **Show the inspector** is in the top bar.
      - Clear the {{consumer auditor1:clientId}} of the first auditor, and the {{consumer auditor2:clientId}} of the second.
      - Press **Restart**.
    lasting: true
    goals:
      - { text: The dialect is the 2.0 draft, expect: { dialect: 2.0-draft } }
      - { text: Both auditors take part, expect: &both { consumers: { auditor1: { acknowledged: { atLeast: 2 } }, auditor2: { acknowledged: { atLeast: 2 } } } } }
      - { text: Each of the 8 events is audited once, expect: { ledger: { consumed: 8 } } }
    hints:
      - The × at the top of the inspector leads back to the scenario's own settings. **Show the inspector** is in the top bar.
      - The client ID is under **Connection details** on each auditor's **Configuration** page.
    solution: Choose **JMS 2.0 draft**, clear both client IDs and restart.
    steps:
      - { do: setDialect, dialect: 2.0-draft }
      - { do: set, kind: consumer, name: auditor1, attributes: { clientId: null } }
      - { do: set, kind: consumer, name: auditor2, attributes: { clientId: null } }
      - { do: restart }
      - { do: play, forMs: 9000 }
  - text: |
      That changed the meaning of old code: a program that counted on being the only subscriber would silently lose half
      of its messages. So **final 2.0** left the old call alone. Switch to JMS 2.0, and get the auditors sharing again.
    lasting: true
    goals:
      - { text: The dialect is JMS 2.0, expect: { dialect: "2.0" } }
      - { text: Both auditors take part, expect: *both }
      - { text: Each of the 8 events is audited once, expect: { ledger: { consumed: 8 } } }
      - { text: No auditor was refused, expect: { errors: [] } }
    hints:
      - In 2.0 you ask for sharing by name. See {{consumer auditor1:subscribeWith}}.
      - The subscription must also outlast the upgrade.
    solution: Choose **JMS 2.0**, let both auditors subscribe with `createSharedDurableConsumer`, and restart.
    steps:
      - { do: setDialect, dialect: "2.0" }
      - { do: set, kind: consumer, name: auditor1, attributes: { subscribeWith: createSharedDurableConsumer } }
      - { do: set, kind: consumer, name: auditor2, attributes: { subscribeWith: createSharedDurableConsumer } }
      - { do: restart }
      - { do: play, forMs: 9000 }
takeaway: >-
  A [[shared subscription]] gets one copy of each message, and deals those out to its consumers. WebLogic had its own way
  before 2.0: a connection factory whose policies are Unrestricted and Sharable.
rules:
  mayChange:
    consumer auditor1: [clientId, subscribeWith]
    consumer auditor2: [clientId, subscribeWith]
proofs:
  - of: the prediction
    steps: [{ do: play, forMs: 9000 }]
    expect: { consumers: { auditor2: { delivered: 0 } }, errors: [{ client: auditor2, exception: InvalidClientIDException }] }
scenario:
  domain:
    servers: [{ name: ms1 }]
    stores: [{ name: store1, target: ms1 }]
    jmsServers: [{ name: jms1, target: ms1, store: store1 }]
    modules:
      - name: shop
        targets: [ms1]
        subdeployments: [{ name: onJms1, targets: [jms1] }]
        topics:
          - { name: events, jndiName: jms/events, subdeployment: onJms1 }
  dialect: "1.1"
  clients:
    producers:
      - { name: web-shop, destination: jms/events, count: 8, everyMs: 700, startMs: 300, body: "Event {n}" }
    consumers:
      - { name: auditor1, destination: jms/events, clientId: audit, subscription: audit, workMs: 400 }
      - { name: auditor2, destination: jms/events, clientId: audit, subscription: audit, workMs: 400 }
  script:
    - { atMs: 3000, do: stopClient, client: auditor1 }
    - { atMs: 3000, do: stopClient, client: auditor2 }
    - { atMs: 5000, do: startClient, client: auditor1 }
    - { atMs: 5000, do: startClient, client: auditor2 }
