format: 1
title: Forward and compression
explanation: |
  A router receives a message and passes it on. With `send`, that makes a new message. WebLogic's producer also has
  `forward`, for a received message that has not been changed.

  The same producer can compress large bodies on their way to the server. Here {{producer scanner}} sends four documents of
  20,000 bytes.
prediction:
  question: The router forwards the message `ID:1`. Which `JMSMessageID` does it have in the archive?
  choices:
    - "`ID:1`"
    - A new one
    - A new one, with `ID:1` as its correlation ID
  answer: 1
  reason: "`forward` keeps the message's ID and timestamp, so that it can be traced from end to end. `send` would overwrite both."
tasks:
  - text: Make {{consumer router}} forward to `jms/archive`, and press **Play**. Then look at the **Messages** of {{queue archive}}.
    lasting: true
    goals:
      - { text: The router has forwarded four, expect: { consumers: { router: { sent: 4 } } } }
      - { text: They wait in the archive, expect: { destinations: { archive: { current: 4 } } } }
    hints:
      - Set its {{consumer router:forwardTo}}, under **Reply and forward**.
      - If the documents have already gone by, press **Restart**.
    solution: Set the router's {{consumer router:forwardTo}} to `jms/archive`.
    steps:
      - { do: set, kind: consumer, name: router, attributes: { forwardTo: jms/archive } }
      - { do: play, forMs: 4000 }
  - text: The scanner sits behind a slow line. Get its 80,000 bytes across in less than half of that. Press **Restart** to try.
    lasting: true
    goals:
      - { text: All four documents are sent, expect: { producers: { scanner: { sent: 4 } } } }
      - { text: Fewer than 40000 bytes crossed the line, expect: { producers: { scanner: { wireBytes: { atLeast: 1, atMost: 39999 } } } } }
    hints:
      - A body is compressed if it is larger than a threshold. By default there is none.
      - Set the producer's {{producer scanner:compressionThreshold}}, under **Sending**.
    solution: Set the {{producer scanner:compressionThreshold}} to 1000 bytes, and restart.
    steps:
      - { do: set, kind: producer, name: scanner, attributes: { compressionThreshold: 1000 } }
      - { do: restart }
      - { do: play, forMs: 4000 }
takeaway: Consumers get the original body and need no change. A producer inside the server's own JVM does not compress, as there is no network to save.
rules:
  mayChange:
    consumer router: [forwardTo]
    producer scanner: [compressionThreshold]
proofs:
  - of: the prediction
    steps:
      - { do: set, kind: consumer, name: router, attributes: { forwardTo: jms/archive } }
      - { do: play, forMs: 4000 }
      - { do: call, client: reader, method: lookup, factory: weblogic.jms.ConnectionFactory }
      - { do: call, client: reader, method: lookup, destination: jms/archive }
      - { do: call, client: reader, method: createContext }
      - { do: call, client: reader, method: createConsumer }
      - { do: call, client: reader, method: receive }
      - { do: call, client: reader, method: getJMSMessageID }
    expect: { transcripts: { reader: [{ result: '"ID:1"' }] } }
  - of: the takeaway
    steps:
      - { do: set, kind: producer, name: scanner, attributes: { compressionThreshold: 1000, colocated: true, server: ms1 } }
      - { do: play, forMs: 4000 }
    expect: { producers: { scanner: { wireBytes: 80000 } } }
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
          - { name: inbox, jndiName: jms/inbox, subdeployment: onJms1 }
          - { name: archive, jndiName: jms/archive, subdeployment: onJms1 }
  clients:
    producers:
      - { name: scanner, destination: jms/inbox, count: 4, everyMs: 700, body: "Scanned page {n}. ", bodyBytes: 20000 }
    consumers:
      - { name: router, destination: jms/inbox, workMs: 300 }
