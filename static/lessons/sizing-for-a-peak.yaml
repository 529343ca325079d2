format: 1
title: Sizing for a peak
explanation: |
  In a sale, orders rise from 4 to 40 a second, and stay there for a minute. One takes 200 ms on average, so the peak is work
  for eight threads. An [[MDB]] has three threads on each of three servers.

  The shop promises that 99 orders in 100 are done within 2 s. With all servers up, the [[p99|percentile]] of the [[latency]] is
  about 1 s. But today `ms3` is shut down at 0:15, just before the sale.
prediction:
  question: A third of the threads are gone. What is the p99 now?
  choices: ["About 1.5 s", "About 3 s", "Over 20 s"]
  answer: 3
  reason: Six threads finish 30 orders a second, and 40 arrive. The [[backlog]] grows by ten a second for as long as the peak lasts, and the last in line wait for all of it.
tasks:
  - text: Press **Play**, and open **Charts** to follow the backlog and the latency. Raise the speed if you like.
    goals:
      - { text: "All 3,000 orders are done", expect: { consumers: { packer: { acknowledged: 3000 } } } }
      - { text: The p99 is at least 500 ms, expect: { latency: { endToEndMs: { p99: { atLeast: 500 } } } } }
    steps: [{ do: play, forMs: 150000 }]
  - text: Keep the promise without `ms3`, and with no more threads than it takes. Press **Restart** to try a size.
    lasting: true
    goals:
      - { text: "All 3,000 orders are done", expect: { latency: { endToEndMs: { count: 3000 } } } }
      - { text: "The p99 is at most 2,000 ms", expect: { latency: { endToEndMs: { p99: { atMost: 2000 } } } } }
      - { text: No more than 10 threads were at work at once, expect: { consumers: { packer: { mostAtOnce: { atMost: 10 } } } } }
    hints:
      - The bean's {{mdb packer:maxThreads}} counts for each server. **Sweep**, in the **Load lab**, tries a range of values at once.
      - Eight threads for the work of eight are 100% busy, and never catch up with a burst.
    solution: Set {{mdb packer:maxThreads}} to 5, and restart. The p99 is then about 0.8 s. With 4 it is about 3.6 s.
    steps:
      - { do: set, kind: mdb, name: packer, attributes: { maxThreads: 5 } }
      - { do: restart }
      - { do: play, forMs: 110000 }
      - { do: play, forMs: 40000 }
takeaway: |
  Size for the peak, on the servers that are left, with room to spare. Five threads a server are 80% busy at the peak with one
  server down. On a quiet day the same fifteen are about 5% busy, so the usual [[utilization]] says little about what you need.

  An order that `ms3` still held would wait for its return, and show in no percentile, so check for unfinished ones too. And the
  sandbox gives each thread its full speed: a real server needs the processors and database connections for them.
rules:
  mayChange:
    mdb packer: [maxThreads, maxBeansInFreePool]
proofs:
  - of: all servers up
    steps: [{ do: play, forMs: 15000 }, { do: start, server: ms3 }, { do: play, forMs: 135000 }]
    expect: { latency: { endToEndMs: { count: 3000, p99: { atLeast: 900, atMost: 1200 } } } }
  - of: the prediction
    steps: [{ do: play, forMs: 150000 }]
    expect: { latency: { endToEndMs: { p99: { atLeast: 20001 } } } }
  - of: four threads
    steps: [{ do: set, kind: mdb, name: packer, attributes: { maxThreads: 4 } }, { do: restart }, { do: play, forMs: 150000 }]
    expect: { latency: { endToEndMs: { p99: { atLeast: 3500, atMost: 3700 } } } }
  - of: five threads
    steps: [{ do: set, kind: mdb, name: packer, attributes: { maxThreads: 5 } }, { do: restart }, { do: play, forMs: 150000 }]
    expect: { latency: { endToEndMs: { p99: { atLeast: 750, atMost: 850 } } } }
scenario:
  seed: 4
  untilMs: 150000
  domain:
    clusters: [{ name: cluster1 }]
    servers:
      - { name: ms1, cluster: cluster1 }
      - { name: ms2, cluster: cluster1 }
      - { name: ms3, cluster: cluster1 }
    stores:
      - { name: store1, target: ms1 }
      - { name: store2, target: ms2 }
      - { name: store3, target: ms3 }
    jmsServers:
      - { name: jms1, target: ms1, store: store1 }
      - { name: jms2, target: ms2, store: store2 }
      - { name: jms3, target: ms3, store: store3 }
    modules:
      - name: shop
        targets: [cluster1]
        subdeployments: [{ name: everywhere, targets: [jms1, jms2, jms3] }]
        connectionFactories:
          - { name: factory, jndiName: jms/factory, serverAffinityEnabled: false, messagesMaximum: 1 }
        distributedQueues:
          - { name: orders, jndiName: jms/orders, subdeployment: everywhere }
  clients:
    producers:
      - name: web-shop
        factory: jms/factory
        server: ms1
        destination: jms/orders
        count: 3000
        arrivals: Poisson
        perSecond:
          - { atMs: 0, perSecond: 4 }
          - { atMs: 20000, perSecond: 4 }
          - { atMs: 30000, perSecond: 40 }
          - { atMs: 90000, perSecond: 40 }
          - { atMs: 100000, perSecond: 4 }
    mdbs:
      - { name: packer, factory: jms/factory, targets: [cluster1], destination: jms/orders, maxThreads: 3, workMs: 200, workDistribution: LogNormal, workSpread: 0.7 }
  script:
    - { atMs: 15000, do: shutdown, server: ms3 }
  expect:
    latency: { endToEndMs: { p99: { atMost: 2000 } } }
