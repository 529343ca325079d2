format: 1
title: Time-to-deliver and expiry
explanation: |
  [[Time-to-deliver]] hides a message for a while after its send. [[Time-to-live]] says how long it is worth delivering.

  The producer {{producer reminders}} sends three messages that are to appear after 4 s, with a time-to-live of 3 s. A
  consumer is waiting for them.
prediction:
  question: When does the mailer get them?
  choices:
    - After 3 s, just before they expire
    - After 4 s, with 3 s left to live
    - Never
  answer: 3
  reason: Both times run from the send. The messages expire while they are still hidden, and the sender hears nothing of it.
tasks:
  - text: Press **Play**. Hidden messages count as [[pending]], and show clock hands.
    goals:
      - { text: Six seconds have passed, expect: { timeMs: { atLeast: 6000 } } }
    steps: [{ do: play, forMs: 7000 }]
  - text: Keep the delay, but make the reminders arrive. Then press **Restart**.
    lasting: true
    goals:
      - { text: The mailer has all three, expect: { consumers: { mailer: { acknowledged: 3 } } } }
    hints:
      - The producer's {{producer reminders:timeToLive}} must be longer than its delay. 0 is for ever.
    solution: Raise the {{producer reminders:timeToLive}} to 10000 ms, and restart.
    steps:
      - { do: set, kind: producer, name: reminders, attributes: { timeToLive: 10000 } }
      - { do: restart }
      - { do: play, forMs: 7000 }
  - text: |
      Nobody reads {{queue quotes}}, whose messages live for 2 s. They linger, marked ×, until the JMS server's next scan, and
      then vanish. Have them moved to {{queue stale}} instead, and press **Restart**.
    lasting: true
    goals:
      - { text: The three quotes are in the queue for stale ones, expect: { destinations: { stale: { current: 3 } } } }
    hints:
      - An {{queue quotes:errorDestination}} is not enough. The {{queue quotes:expirationPolicy}} must send them there.
      - The scan comes every 30 s. Raise the speed, or shorten the {{jmsServer jms1:expirationScanInterval}}.
    solution: On {{queue quotes}}, set **Error Destination** to `stale` and **Expiration Policy** to Redirect. A scan every 5 s saves you the wait.
    steps:
      - { do: set, kind: queue, name: quotes, attributes: { errorDestination: stale, expirationPolicy: Redirect } }
      - { do: set, kind: jmsServer, name: jms1, attributes: { expirationScanInterval: 5 } }
      - { do: restart }
      - { do: play, forMs: 6000 }
takeaway: An expired message is never delivered, but it takes up room until it is found. By default it is then dropped without a trace; choose Log or Redirect where that matters.
rules:
  mayChange:
    producer reminders: [timeToLive]
  keep:
    queue reminders: [timeToDeliver]
proofs:
  - of: the prediction
    steps: [{ do: play, forMs: 60000 }]
    expect: { consumers: { mailer: { delivered: 0 } }, producers: { reminders: { sent: 3 } }, errors: [] }
  - of: the lingering quotes
    steps: [{ do: play, forMs: 29000 }]
    expect: { destinations: { quotes: { current: 3 } } }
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
          - { name: reminders, jndiName: jms/reminders, subdeployment: onJms1 }
          - { name: quotes, jndiName: jms/quotes, subdeployment: onJms1 }
          - { name: stale, jndiName: jms/stale, subdeployment: onJms1 }
  clients:
    producers:
      - { name: reminders, destination: jms/reminders, count: 3, everyMs: 500, timeToDeliver: 4000, timeToLive: 3000, body: "Reminder {n}" }
      - { name: pricer, destination: jms/quotes, count: 3, everyMs: 500, timeToLive: 2000, body: "Quote {n}" }
    consumers:
      - { name: mailer, destination: jms/reminders, workMs: 300 }
