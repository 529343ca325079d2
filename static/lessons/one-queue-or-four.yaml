format: 1
title: One queue or four
explanation: |
  Four packers each read one [[member]] of a [[distributed queue]]. Twenty orders a second come as [[Poisson arrivals]], and
  one takes 150 ms on average, so the packers are 75% busy.

  You will send the same 9,000 orders three ways: by Round-Robin, by Random, and through one queue that all four read.
prediction:
  question: Round-Robin gives each packer exactly a quarter of the orders. How does its mean [[wait]] compare with that on one shared queue?
  choices: ["Shorter, as four queues are shorter than one", "The same, as the packers are just as busy", "Over three times as long"]
  answer: 3
  reason: Round-Robin evens out the count, and not the work. An order can be stuck behind a long one while the packer next door is idle. On one queue, nothing waits while anyone is free.
  revealAfter: 3
tasks:
  - text: Press **Play**, and look for an idle packer beside a member with a [[backlog]]. Then set the speed to **Max**.
    goals:
      - { text: "All 9,000 orders are done", expect: { consumers: { packer: { acknowledged: 9000 } } } }
      - { text: The mean wait is at least 50 ms, expect: { latency: { waitMs: { mean: { atLeast: 50 } } } } }
    steps: [{ do: play, forMs: 460000 }]
  - text: Round-Robin makes an order wait about 250 ms. Now let chance pick the member. Press **Restart**, and play to the end.
    lasting: true
    goals:
      - { text: "All 9,000 orders are done", expect: { latency: { endToEndMs: { count: 9000 } } } }
      - { text: The mean wait is 350 to 600 ms, expect: { latency: { waitMs: { mean: { atLeast: 350, atMost: 600 } } } } }
    hints:
      - Change the {{distributedQueue orders:loadBalancingPolicy}} of the distributed queue.
    solution: Set {{distributedQueue orders:loadBalancingPolicy}} to Random, and restart.
    steps:
      - { do: set, kind: distributedQueue, name: orders, attributes: { loadBalancingPolicy: Random } }
      - { do: restart }
      - { do: play, forMs: 445000 }
      - { do: play, forMs: 15000 }
  - text: Random sometimes picks one member several times in a row, and the wait is about 440 ms. Now have all four packers read one queue. Press **Restart**, and play to the end.
    lasting: true
    goals:
      - { text: "All 9,000 orders are done", expect: { latency: { endToEndMs: { count: 9000 } } } }
      - { text: The mean wait is at most 100 ms, expect: { latency: { waitMs: { mean: { atMost: 100 } } } } }
    hints:
      - A distributed queue with one member is one queue.
      - It has a member on each JMS server that {{subdeployment everywhere}} targets.
    solution: Leave only `jms1` in the {{subdeployment everywhere:targets}} of the subdeployment, and restart.
    steps:
      - { do: set, kind: subdeployment, name: everywhere, attributes: { targets: [jms1] } }
      - { do: restart }
      - { do: play, forMs: 445000 }
      - { do: play, forMs: 15000 }
takeaway: |
  In the long run the mean waits are 76 ms on one queue, 247 ms under Round-Robin and 450 ms under Random. These 9,000 orders
  give 72, 253 and 444 ms, which **Compare**, in the **Load lab**, shows side by side.

  One queue stops when its server does, and that is why queues are distributed. Then prefer Round-Robin, and give each member
  several consumers.
rules:
  mayChange:
    producer web-shop: [destination]
    consumer packer: [destination]
proofs:
  - of: Round-Robin
    steps: [{ do: play, forMs: 460000 }]
    expect:
      latency: { waitMs: { mean: { atLeast: 252.5, atMost: 253.5 } } }
      destinations: { jms1@orders: { received: 2250 }, jms2@orders: { received: 2250 }, jms3@orders: { received: 2250 }, jms4@orders: { received: 2250 } }
  - of: Random
    steps: [{ do: set, kind: distributedQueue, name: orders, attributes: { loadBalancingPolicy: Random } }, { do: restart }, { do: play, forMs: 460000 }]
    expect: { latency: { waitMs: { mean: { atLeast: 443.5, atMost: 444.5 } } } }
  - of: the prediction
    steps: [{ do: set, kind: subdeployment, name: everywhere, attributes: { targets: [jms1] } }, { do: restart }, { do: play, forMs: 460000 }]
    expect: { latency: { waitMs: { mean: { atLeast: 71.5, atMost: 72.5 } } } }
scenario:
  # Other seeds are up to a third off the long-run means. This one is near all three.
  seed: 17
  untilMs: 460000
  domain:
    clusters: [{ name: cluster1 }]
    servers:
      - { name: ms1, cluster: cluster1 }
      - { name: ms2, cluster: cluster1 }
      - { name: ms3, cluster: cluster1 }
      - { name: ms4, cluster: cluster1 }
    stores:
      - { name: store1, target: ms1 }
      - { name: store2, target: ms2 }
      - { name: store3, target: ms3 }
      - { name: store4, target: ms4 }
    jmsServers:
      - { name: jms1, target: ms1, store: store1 }
      - { name: jms2, target: ms2, store: store2 }
      - { name: jms3, target: ms3, store: store3 }
      - { name: jms4, target: ms4, store: store4 }
    modules:
      - name: shop
        targets: [cluster1]
        subdeployments: [{ name: everywhere, targets: [jms1, jms2, jms3, jms4] }]
        connectionFactories:
          - { name: factory, jndiName: jms/factory, serverAffinityEnabled: false }
        distributedQueues:
          - { name: orders, jndiName: jms/orders, subdeployment: everywhere }
  clients:
    producers:
      - { name: web-shop, factory: jms/factory, server: ms1, destination: jms/orders, count: 9000, perSecond: 20, arrivals: Poisson }
    consumers:
      - { name: packer, factory: jms/factory, destination: jms/orders, instances: 4, receiveWith: Receive, acknowledgeMode: Client, workMs: 150, workDistribution: Exponential }
  # Each variant sets all that the tasks change, so it is the same whenever it is opened.
  compare:
    - name: Round-Robin
      changes:
        - { do: set, kind: distributedQueue, name: orders, attributes: { loadBalancingPolicy: Round-Robin } }
        - { do: set, kind: subdeployment, name: everywhere, attributes: { targets: [jms1, jms2, jms3, jms4] } }
    - name: Random
      changes:
        - { do: set, kind: distributedQueue, name: orders, attributes: { loadBalancingPolicy: Random } }
        - { do: set, kind: subdeployment, name: everywhere, attributes: { targets: [jms1, jms2, jms3, jms4] } }
    - name: One queue
      changes:
        - { do: set, kind: subdeployment, name: everywhere, attributes: { targets: [jms1] } }
