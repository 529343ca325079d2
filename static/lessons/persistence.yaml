format: 1
title: Persistence
explanation: |
  A [[persistent]] message is written to the JMS server's [[store]] before `send` returns. A non-persistent one lives in
  memory only, which is faster. On the stage, squares are persistent and discs are not.

  This page's store is your browser's database, so **reloading the tab is a real power cut**.
prediction:
  question: Four persistent orders and four non-persistent gift notes wait in one queue. How many are there after a power cut?
  choices:
    - All 8, since the queue has a store
    - The 4 orders
    - None, since nobody had acknowledged them
  answer: 2
  reason: The delivery mode belongs to each message. A store keeps only those that ask for it.
  revealAfter: 2
tasks:
  - text: Press **Play**, and let the queue fill.
    goals:
      - { text: Eight messages wait, expect: { destinations: { orders: { current: { atLeast: 8 } } } } }
    steps: [{ do: play, forMs: 4000 }]
  - text: "Cut the power: **reload this tab**. The lesson stays open."
    goals:
      - { text: The gift notes were sent, expect: { producers: { gift-notes: { sent: { atLeast: 4 } } } } }
      - { text: The queue is back with fewer messages, expect: { destinations: { orders: { running: true, current: { atMost: 7 } } } } }
    hints:
      - Use the browser's reload button, or F5.
      - Crashing {{server ms1}} and starting it again has the same effect.
    solution: Reload the tab. The orders come back from the store.
    steps: [{ do: reload }]
  - text: Customers miss their gift notes. Make them survive too. Then press **Restart**, let the queue fill, and reload again.
    goals:
      - { text: The gift notes were sent, expect: { producers: { gift-notes: { sent: 4 }, web-shop: { sent: 4 } } } }
      - { text: Eight messages came back from the store, expect: { ledger: { recovered: 8 } } }
    hints:
      - Either the sender asks for persistence, or the queue overrides what the sender asks for.
      - Set {{producer gift-notes:deliveryMode}} on the producer, or {{queue orders:deliveryMode}} under the queue's **Overrides**.
    solution: Set the {{producer gift-notes:deliveryMode}} of {{producer gift-notes}} to Persistent, restart, play and reload.
    steps:
      - { do: set, kind: producer, name: gift-notes, attributes: { deliveryMode: Persistent } }
      - { do: restart }
      - { do: play, forMs: 4000 }
      - { do: reload }
takeaway: >-
  Persistent is the default, and costs a store write for each send. Give it up only for messages that you can afford to
  lose, such as a price that the next one replaces.
rules:
  mayChange:
    producer gift-notes: [deliveryMode]
proofs:
  - of: the prediction
    steps: [{ do: play, forMs: 9000 }, { do: reload }]
    expect: { destinations: { orders: { current: 4 } }, ledger: { recovered: 4 } }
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
      - { name: web-shop, destination: jms/orders, deliveryMode: Persistent, count: 4, everyMs: 600, body: "Order {n}" }
      - { name: gift-notes, destination: jms/orders, deliveryMode: Non-Persistent, count: 4, everyMs: 600, startMs: 300, body: "Note {n}" }
