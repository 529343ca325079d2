format: 1
title: The pipeline and the tail
explanation: |
  Four listeners share one queue, and are 60% busy. An order takes 200 ms on average, but a few take several seconds. The
  server hands out orders in turn, up to ten into each listener's [[pipeline]].

  Most orders start at once. The complaints come from the tail: the slowest one in a hundred, which the
  [[99th percentile|percentile]], or p99, marks off.
prediction:
  question: Which cuts the p99 of the [[wait]] more?
  choices: ["Eight packers in place of four", "The same four, with a pipeline of 1", "Both do about the same"]
  answer: 2
  reason: An order in a pipeline belongs to that packer, and waits out a long job however many others are idle. Twice the packers take the p99 from 4.3 s to 2.1 s. A pipeline of 1 takes it to 0.8 s.
  revealAfter: 3
tasks:
  - text: Press **Play**, and look for orders that pile up at one packer while another is idle. Then set the speed to **Max**.
    goals:
      - { text: "All 6,000 orders are done", expect: { consumers: { packer: { acknowledged: 6000 } } } }
      - { text: The p99 of the wait is at least 500 ms, expect: { latency: { waitMs: { p99: { atLeast: 500 } } } } }
    steps: [{ do: play, forMs: 520000 }]
  - text: One order in a hundred waits 4.3 s or more. Try eight packers. Press **Restart**, and play to the end.
    lasting: true
    goals:
      - { text: Eight packers are connected, expect: { destinations: { orders: { consumers: 8 } } } }
      - { text: "All 6,000 orders are done", expect: { latency: { endToEndMs: { count: 6000 } } } }
      - { text: "The p99 of the wait is at most 2,200 ms", expect: { latency: { waitMs: { p99: { atMost: 2200 } } } } }
    hints:
      - In the **Load lab**, **Instances** is under Work.
    solution: Set the packer's {{consumer packer:instances}} to 8, and restart.
    steps:
      - { do: set, kind: consumer, name: packer, attributes: { instances: 8 } }
      - { do: restart }
      - { do: play, forMs: 495000 }
      - { do: play, forMs: 25000 }
  - text: Go back to four packers, and shorten the tail another way. Press **Restart**, and play to the end.
    lasting: true
    goals:
      - { text: Four packers are connected, expect: { destinations: { orders: { consumers: 4 } } } }
      - { text: "All 6,000 orders are done", expect: { latency: { endToEndMs: { count: 6000 } } } }
      - { text: "The p99 of the wait is at most 1,000 ms", expect: { latency: { waitMs: { p99: { atMost: 1000 } } } } }
    hints:
      - The size of the pipeline is set on {{connectionFactory factory}}, under **Client**.
      - It includes the order at work, so even 2 lets one order wait behind a long job.
    solution: Set {{consumer packer:instances}} to 4 and the factory's {{connectionFactory factory:messagesMaximum}} to 1, and restart.
    steps:
      - { do: set, kind: consumer, name: packer, attributes: { instances: 4 } }
      - { do: set, kind: connectionFactory, name: factory, attributes: { messagesMaximum: 1 } }
      - { do: restart }
      - { do: play, forMs: 495000 }
      - { do: play, forMs: 25000 }
takeaway: |
  Where work is uneven, shorten the pipeline before you add consumers. The median wait was 0 in all three runs, so only the tail
  shows the difference. **Compare**, in the **Load lab**, has them side by side.

  A pipeline of 1 costs a trip over the network between one message and the next. That takes no time here, and matters where
  jobs are short.
rules:
  mayChange:
    consumer packer: [instances, receiveWith, acknowledgeMode]
proofs:
  - of: a pipeline of 10
    steps: [{ do: play, forMs: 520000 }]
    expect: { latency: { waitMs: { p50: 0, p99: { atLeast: 4250, atMost: 4350 } } }, consumers: { packer: { utilization: { atLeast: 0.57, atMost: 0.63 } } } }
  - of: eight packers
    steps: [{ do: set, kind: consumer, name: packer, attributes: { instances: 8 } }, { do: restart }, { do: play, forMs: 520000 }]
    expect: { latency: { waitMs: { p50: 0, p99: { atLeast: 2050, atMost: 2150 } } } }
  - of: a pipeline of 2
    steps: [{ do: set, kind: connectionFactory, name: factory, attributes: { messagesMaximum: 2 } }, { do: restart }, { do: play, forMs: 520000 }]
    expect: { latency: { waitMs: { max: { atLeast: 8000 } } } }
  - of: the prediction
    steps: [{ do: set, kind: connectionFactory, name: factory, attributes: { messagesMaximum: 1 } }, { do: restart }, { do: play, forMs: 520000 }]
    expect: { latency: { waitMs: { p50: 0, p99: { atLeast: 750, atMost: 850 } } } }
scenario:
  seed: 2
  untilMs: 520000
  domain:
    servers: [{ name: ms1 }]
    stores: [{ name: store1, target: ms1 }]
    jmsServers: [{ name: jms1, target: ms1, store: store1 }]
    modules:
      - name: shop
        targets: [ms1]
        subdeployments: [{ name: onJms1, targets: [jms1] }]
        connectionFactories:
          - { name: factory, jndiName: jms/factory }
        queues:
          - { name: orders, jndiName: jms/orders, subdeployment: onJms1 }
  clients:
    producers:
      - { name: web-shop, destination: jms/orders, count: 6000, perSecond: 12, arrivals: Poisson }
    consumers:
      - { name: packer, factory: jms/factory, destination: jms/orders, instances: 4, workMs: 200, workDistribution: LogNormal, workSpread: 2 }
  # Each variant sets all that the tasks change, so it is the same whenever it is opened.
  compare:
    - name: Four packers
      changes:
        - { do: set, kind: consumer, name: packer, attributes: { instances: 4 } }
        - { do: set, kind: connectionFactory, name: factory, attributes: { messagesMaximum: 10 } }
    - name: Eight packers
      changes:
        - { do: set, kind: consumer, name: packer, attributes: { instances: 8 } }
        - { do: set, kind: connectionFactory, name: factory, attributes: { messagesMaximum: 10 } }
    - name: A pipeline of 1
      changes:
        - { do: set, kind: consumer, name: packer, attributes: { instances: 4 } }
        - { do: set, kind: connectionFactory, name: factory, attributes: { messagesMaximum: 1 } }
