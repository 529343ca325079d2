format: 1
title: One slow server
explanation: |
  Each of three servers runs a packer, which reads the local [[member]]. Nine orders a second keep them about 45% busy.

  At 0:10, `ms2` becomes five times slower, and stays so. Together the three could still pack over 14 orders a second.
prediction:
  question: What share of the new orders does Round-Robin give `ms2` once it is slow?
  choices: ["None, until it has caught up", "About a tenth, which it can manage", "A third, as before"]
  answer: 3
  reason: Round-Robin looks at neither the [[backlog]] nor the speed of a member. `ms2` gets three orders a second and packs 1.3, while the other two are idle more than half of the time.
tasks:
  - text: Press **Play**, and watch the age of each member's oldest message. Raise the speed if you like. The run pauses at 2:00.
    goals:
      - { text: Two minutes have passed, expect: { timeMs: { atLeast: 120000 } } }
      - { text: The backlog on `ms2` has reached 100, expect: { destinations: { jms2@orders: { high: { atLeast: 100 } } } } }
    steps: [{ do: play, forMs: 120000 }]
  - text: The oldest order has waited a minute. Leave `ms2` running and slow, and get its backlog to the other two packers. Press **Play** to go on.
    goals:
      - { text: The member that fell behind has no consumer, expect: { destinations: { jms2@orders: { high: { atLeast: 20 }, consumers: 0, running: true } } } }
      - { text: No order waits there, expect: { destinations: { jms2@orders: { current: 0 } } } }
      - { text: At most 20 orders are unfinished, expect: { latency: { unfinished: { count: { atMost: 20 } } } } }
    hints:
      - Sends do avoid a member that has no consumer. **Stop** is on the **Monitoring** page of {{consumer packer2}}.
      - What is already there stays, unless the queue has a [[forward delay]].
    solution: Stop {{consumer packer2}}, and set the queue's {{distributedQueue orders:forwardDelay}} to 1. The delay does nothing while the member has a consumer, however slow.
    steps:
      - { do: stopClient, client: packer2 }
      - { do: set, kind: distributedQueue, name: orders, attributes: { forwardDelay: 1 } }
      - { do: play, forMs: 60000 }
  - text: That took someone to notice. Arrange it so that a slow packer takes fewer orders by itself. Press **Restart**, and play to 2:00.
    lasting: true
    goals:
      - { text: Two minutes have passed, expect: { timeMs: { atLeast: 120000 } } }
      - { text: No order is refused or expires, expect: { ledger: { failed: 0, expired: 0 } } }
      - { text: The slow packer has done at least 50, expect: { consumers: { packer2: { acknowledged: { atLeast: 50 } } } } }
      - { text: "The p99 of the latency is at most 3,000 ms", expect: { latency: { endToEndMs: { p99: { atMost: 3000 } } } } }
    hints:
      - Random is just as blind. Let the packers fetch from one place, each when it is free.
      - The queue has a member on each JMS server that {{subdeployment everywhere}} targets.
    solution: Leave only `jms1` in the {{subdeployment everywhere:targets}} of the subdeployment, and restart. The slow packer then takes about one order in eight.
    steps:
      - { do: set, kind: subdeployment, name: everywhere, attributes: { targets: [jms1] } }
      - { do: restart }
      - { do: play, forMs: 115000 }
      - { do: play, forMs: 5000 }
takeaway: |
  A slow server can do more harm than a stopped one, because it keeps its share. Consumers that share a queue balance themselves:
  here the [[p99|percentile]] of the [[latency]] falls from 58 s to about 2 s.

  Where each member has its own consumers, watch each member's oldest message. The median hides the trouble: it stayed under
  200 ms.
rules:
  mayChange:
    producer web-shop: [destination]
    consumer packer1: [destination]
    consumer packer2: [destination]
    consumer packer3: [destination]
proofs:
  - of: the prediction
    steps: [{ do: play, forMs: 120000 }]
    expect:
      destinations: { jms1@orders: { received: 355 }, jms2@orders: { received: 355 }, jms3@orders: { received: 354 } }
      consumers: { packer1: { utilization: { atMost: 0.5 } }, packer3: { utilization: { atMost: 0.5 } } }
      latency: { endToEndMs: { p50: { atMost: 199 }, p99: { atLeast: 57500, atMost: 58500 } }, unfinished: { oldestMs: { atLeast: 57000, atMost: 63000 } } }
  - of: a forward delay alone
    steps: [{ do: set, kind: distributedQueue, name: orders, attributes: { forwardDelay: 1 } }, { do: play, forMs: 120000 }]
    expect: { destinations: { jms2@orders: { current: { atLeast: 150 } } } }
  - of: stopping the packer alone
    steps: [{ do: play, forMs: 120000 }, { do: stopClient, client: packer2 }, { do: play, forMs: 60000 }]
    expect: { destinations: { jms2@orders: { received: { atMost: 375 }, current: { atLeast: 150 } } } }
  - of: Random
    steps: [{ do: set, kind: distributedQueue, name: orders, attributes: { loadBalancingPolicy: Random } }, { do: play, forMs: 120000 }]
    expect: { destinations: { jms2@orders: { current: { atLeast: 150 } } } }
  - of: one queue
    steps: [{ do: set, kind: subdeployment, name: everywhere, attributes: { targets: [jms1] } }, { do: restart }, { do: play, forMs: 120000 }]
    expect: { latency: { endToEndMs: { p99: { atLeast: 1900, atMost: 2200 } } }, consumers: { packer2: { acknowledged: { atLeast: 125, atMost: 145 } } } }
scenario:
  untilMs: 120000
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
          - { name: factory, jndiName: jms/factory, serverAffinityEnabled: false }
        distributedQueues:
          - { name: orders, jndiName: jms/orders, subdeployment: everywhere }
  clients:
    producers:
      - { name: web-shop, factory: jms/factory, server: ms1, destination: jms/orders, perSecond: 9, arrivals: Poisson }
    consumers:
      - { name: packer1, server: ms1, colocated: true, destination: jms/orders, receiveWith: Receive, acknowledgeMode: Client, workMs: 150, workDistribution: Exponential }
      - { name: packer2, server: ms2, colocated: true, destination: jms/orders, receiveWith: Receive, acknowledgeMode: Client, workMs: 150, workDistribution: Exponential }
      - { name: packer3, server: ms3, colocated: true, destination: jms/orders, receiveWith: Receive, acknowledgeMode: Client, workMs: 150, workDistribution: Exponential }
  script:
    - { atMs: 10000, do: slow, server: ms2, factor: 5 }
