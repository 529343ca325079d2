format: 1
title: Stuck at sixteen
explanation: |
  A hundred reports are requested at once. Each mostly waits for another system, so many could run side by side, and the
  [[MDB]] may have 1,000 instances. But never more than sixteen are at work.
prediction:
  question: A colleague would raise Max Beans In Free Pool to 5,000. How many would run at once then?
  choices: ["16", "80", "100"]
  answer: 1
  reason: The pool is not what runs out. A bean needs a thread as well as an instance.
tasks:
  - text: Press **Play**, and select {{mdb reporter}} to see the symptom.
    goals:
      - { text: Two rounds of reports are done, expect: { consumers: { reporter: { acknowledged: { atLeast: 32 } } } } }
      - { text: The most at once is 16, expect: { consumers: { reporter: { mostAtOnce: 16 } } } }
    steps: [{ do: play, forMs: 5000 }]
  - text: The other system can take fifty calls at a time. Use them all, and no more. Press **Restart** to try a fix.
    lasting: true
    goals:
      - { text: The most at once is 50, expect: { consumers: { reporter: { mostAtOnce: 50 } } } }
      - { text: All 100 are done, expect: { consumers: { reporter: { acknowledged: 100 } } } }
    hints:
      - Sixteen is what the default [[work manager]] allows one MDB.
      - Look under **Pool and transaction** on the bean's **Configuration** page.
    solution: "Give the bean its own work manager: set {{mdb reporter:maxThreads}} to 50, and restart."
    steps:
      - { do: set, kind: mdb, name: reporter, attributes: { maxThreads: 50 } }
      - { do: restart }
      - { do: play, forMs: 5000 }
takeaway: The ceiling is the smaller of the pool size and the threads, and without a thread constraint of its own a bean gets 16. A real server tunes itself, and may stay below the ceiling.
rules:
  mayChange:
    mdb reporter: [maxThreads, maxBeansInFreePool]
proofs:
  - of: the prediction
    steps: [{ do: set, kind: mdb, name: reporter, attributes: { maxBeansInFreePool: 5000 } }, { do: play, forMs: 20000 }]
    expect: { consumers: { reporter: { mostAtOnce: 16 } } }
  - of: a small pool
    steps: [{ do: set, kind: mdb, name: reporter, attributes: { maxThreads: 50, maxBeansInFreePool: 20 } }, { do: play, forMs: 20000 }]
    expect: { consumers: { reporter: { mostAtOnce: 20 } } }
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
          - { name: requests, jndiName: jms/requests, subdeployment: onJms1 }
  clients:
    producers:
      - { name: month-end, destination: jms/requests, count: 100, everyMs: 0, startMs: 300, body: "Report {n}" }
    mdbs:
      - { name: reporter, factory: jms/factory, targets: [ms1], destination: jms/requests, workMs: 2000 }
