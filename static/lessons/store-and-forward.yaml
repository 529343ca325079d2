format: 1
title: Store-and-forward
explanation: |
  A till in a branch reports its sales to head office. With [[store-and-forward]] it sends to a local stand-in for the
  remote queue. An agent stores each message, and forwards it when it can.

  This one promises **At-Least-Once**. At 2 s the link fails in the middle of a forward, and at 5 s it is back.
prediction:
  question: The till sends eight sales. How many does head office book?
  choices: [Fewer than 8, Exactly 8, More than 8]
  answer: 3
  reason: One sale had arrived, but its confirmation was lost with the link. The agent cannot know that, so it forwards it again.
tasks:
  - text: Press **Play**. Note that no send fails while the link is down.
    goals:
      - { text: The till has sent eight, expect: { producers: { till: { sent: { atLeast: 8 } } } } }
      - { text: Nothing is left to forward or book, expect: &drained { ledger: { waiting: 0, inFlight: 0 } } }
    steps: [{ do: play, forMs: 10000 }]
  - text: The books must be right. Have each sale booked once, and press **Restart**.
    lasting: true
    goals:
      - { text: Head office has booked 8, expect: { consumers: { books: { acknowledged: 8 } } } }
      - { text: Nothing is left to forward or book, expect: *drained }
    hints:
      - The quality of service belongs to the imported queue, {{safQueue outbox}}.
      - At-Most-Once never repeats a message, but may lose one.
    solution: Set the {{safQueue outbox:persistentQos}} to Exactly-Once, and restart.
    steps:
      - { do: set, kind: safQueue, name: outbox, attributes: { persistentQos: Exactly-Once } }
      - { do: restart }
      - { do: play, forMs: 10000 }
  - text: Now do your worst. Cut the link {{safRemoteContext wan}}, send three sales from {{producer till}}, and crash {{server branch}}.
    goals:
      - { text: Three sales are stranded in the branch's store, expect: { ledger: { stranded: { atLeast: 3 } } } }
    hints:
      - "**Cut**, **Send** and **Crash** are each on the **Monitoring** page of what you select."
    solution: Cut the link, send 3, and crash `branch`.
    steps:
      - { do: cutLink, link: wan }
      - { do: send, client: till, count: 3 }
      - { do: play, forMs: 500 }
      - { do: crash, server: branch }
  - text: Start the server, and mend the link.
    goals:
      - { text: Those sales are booked too, expect: { consumers: { books: { acknowledged: { atLeast: 11 } } } } }
      - { text: None is stranded or lost, expect: { ledger: { stranded: 0, lost: 0 } } }
    hints:
      - Press **Start** on {{server branch}} and **Mend** on {{safRemoteContext wan}}. The agent notices at its next retry.
    solution: Start `branch` and mend the link.
    steps:
      - { do: start, server: branch }
      - { do: mendLink, link: wan }
      - { do: play, forMs: 5000 }
takeaway: The sender depends only on its own server. Exactly-Once is the default for persistent messages, and survives both a broken link and a crash.
proofs:
  - of: the prediction
    steps: [{ do: play, forMs: 20000 }]
    expect: { producers: { till: { sent: 8, failed: 0 } }, consumers: { books: { acknowledged: 9 } } }
  - of: the second hint
    steps: [{ do: set, kind: safQueue, name: outbox, attributes: { persistentQos: At-Most-Once } }, { do: play, forMs: 20000 }]
    expect: { consumers: { books: { acknowledged: 7 } } }
scenario:
  domain:
    servers: [{ name: branch }, { name: headOffice }]
    jmsServers: [{ name: jms1, target: headOffice }]
    safAgents: [{ name: agent1, target: branch, defaultRetryDelayBase: 2000, defaultRetryDelayMaximum: 2000 }]
    modules:
      - name: central
        targets: [headOffice]
        subdeployments: [{ name: onJms1, targets: [jms1] }]
        queues: [{ name: sales, jndiName: jms/sales, subdeployment: onJms1 }]
      - name: outpost
        targets: [branch]
        safRemoteContexts: [{ name: wan, remote: headOffice, latencyMs: 200 }]
        safImportedDestinations: [{ name: imports, safRemoteContext: wan }]
        safQueues:
          - { name: outbox, importedDestinations: imports, remoteJNDIName: jms/sales, localJNDIName: jms/outbox, persistentQos: At-Least-Once }
  clients:
    producers:
      - { name: till, server: branch, destination: jms/outbox, count: 8, everyMs: 700, body: "Sale {n}" }
    consumers:
      - { name: books, server: headOffice, destination: jms/sales, workMs: 200 }
  script:
    - { atMs: 2000, do: cutLink, link: wan, midForward: true }
    - { atMs: 5000, do: mendLink, link: wan }
