format: 1
title: Ninety percent busy
explanation: |
  Customers order when they please: five a second on average, as [[Poisson arrivals]]. Packing takes 100 ms on average,
  often less and sometimes much more.

  So the packer is at work half of the time: its [[utilization]] is 50%. Even so, an order's mean [[wait]] is about 100 ms.
prediction:
  question: Orders rise to nine a second. The packer is 90% busy, so it still keeps up. How long is the mean wait then?
  choices: ["Still about 100 ms", "About 180 ms, in step with the orders", "Over 800 ms"]
  answer: 3
  reason: Orders that bunch up leave a [[backlog]], and only spare time clears it. That has shrunk from a half to a tenth. This run measures about 830 ms, and in the long run it is 900 ms.
  revealAfter: 2
tasks:
  - text: Press **Play**, and watch the queue fill and empty. Then set the speed to **Max**. The run pauses at 10:00.
    goals:
      - { text: Ten minutes have passed, expect: { timeMs: { atLeast: 600000 } } }
      - { text: The mean wait is at least 50 ms, expect: { latency: { waitMs: { mean: { atLeast: 50 } } } } }
    steps: [{ do: play, forMs: 600000 }]
  - text: Make the shop send nine orders a second. Press **Restart**, and play to the end. **Charts** shows the backlog come and go.
    lasting: true
    goals:
      - { text: Ten minutes have passed, expect: { timeMs: { atLeast: 600000 } } }
      - { text: The packer is 87% to 93% busy, expect: { consumers: { packer: { utilization: { atLeast: 0.87, atMost: 0.93 } } } } }
      - { text: The mean wait is at least 50 ms, expect: { latency: { waitMs: { mean: { atLeast: 50 } } } } }
    hints:
      - The rate is the shop's {{producer web-shop:perSecond}}.
      - The figures count from time 0, so they need a restart to forget the quiet traffic.
    solution: Set {{producer web-shop:perSecond}} to 9, and restart.
    steps:
      - { do: set, kind: producer, name: web-shop, attributes: { perSecond: 9 } }
      - { do: restart }
      - { do: play, forMs: 595000 }
      - { do: play, forMs: 5000 }
  - text: Find the cause. Keep the packer 90% busy, and get rid of the wait. Press **Restart** to try.
    lasting: true
    goals:
      - { text: A minute has passed, expect: { timeMs: { atLeast: 60000 } } }
      - { text: The packer is 87% to 93% busy, expect: { consumers: { packer: { utilization: { atLeast: 0.87, atMost: 0.93 } } } } }
      - { text: The mean wait is at most 20 ms, expect: { latency: { waitMs: { mean: { atMost: 20 } } } } }
    hints:
      - Two things are left to chance here. Taking away only one leaves about half of the wait.
      - They are the shop's {{producer web-shop:arrivals}} and the packer's {{consumer packer:workDistribution}}.
    solution: Set {{producer web-shop:arrivals}} to Even and {{consumer packer:workDistribution}} to Fixed, and restart. Each order is then done before the next one comes.
    steps:
      - { do: set, kind: producer, name: web-shop, attributes: { arrivals: Even } }
      - { do: set, kind: consumer, name: packer, attributes: { workDistribution: Fixed } }
      - { do: restart }
      - { do: play, forMs: 55000 }
      - { do: play, forMs: 5000 }
takeaway: |
  Chance makes the wait, and load multiplies it. With this traffic the long-run mean is the work time × busy ÷ idle: 100 ms at
  50%, 400 ms at 80% and 900 ms at 90%. A load test with even traffic and equal work shows none of it.

  Customers cannot be evened out, so leave room. A second packer cuts the wait at nine a second to about 25 ms. **Compare**, in the
  **Load lab**, runs all four side by side.
rules:
  mayChange:
    producer web-shop: [perSecond, repeatMs, arrivals]
    consumer packer: [workDistribution, workSpread, instances]
proofs:
  - of: the wait at 50%
    steps: [{ do: play, forMs: 600000 }]
    expect: { latency: { waitMs: { mean: { atLeast: 95, atMost: 105 } } }, consumers: { packer: { utilization: { atLeast: 0.49, atMost: 0.51 } } } }
  - of: the prediction
    steps: [{ do: set, kind: producer, name: web-shop, attributes: { perSecond: 9 } }, { do: restart }, { do: play, forMs: 600000 }]
    expect: { latency: { waitMs: { mean: { atLeast: 820, atMost: 840 } } } }
  - of: even arrivals alone
    steps: [{ do: set, kind: producer, name: web-shop, attributes: { perSecond: 9, arrivals: Even } }, { do: restart }, { do: play, forMs: 600000 }]
    expect: { latency: { waitMs: { mean: { atLeast: 330, atMost: 520 } } } }
  - of: fixed work alone
    steps:
      - { do: set, kind: producer, name: web-shop, attributes: { perSecond: 9 } }
      - { do: set, kind: consumer, name: packer, attributes: { workDistribution: Fixed } }
      - { do: restart }
      - { do: play, forMs: 600000 }
    expect: { latency: { waitMs: { mean: { atLeast: 330, atMost: 520 } } } }
  - of: a second packer
    steps:
      - { do: set, kind: producer, name: web-shop, attributes: { perSecond: 9 } }
      - { do: set, kind: consumer, name: packer, attributes: { instances: 2 } }
      - { do: restart }
      - { do: play, forMs: 600000 }
    expect: { latency: { waitMs: { mean: { atLeast: 21, atMost: 29 } } } }
scenario:
  # Ten minutes at 90% give 550 to 1,200 ms, by the seed. This one is near the long-run means.
  seed: 2
  untilMs: 600000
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
      - { name: web-shop, destination: jms/orders, perSecond: 5, arrivals: Poisson }
    consumers:
      - { name: packer, destination: jms/orders, receiveWith: Receive, acknowledgeMode: Client, workMs: 100, workDistribution: Exponential }
  # Each variant sets all that the tasks change, so it is the same whenever it is opened.
  compare:
    - name: 50% busy
      changes:
        - { do: set, kind: producer, name: web-shop, attributes: { perSecond: 5, arrivals: Poisson } }
        - { do: set, kind: consumer, name: packer, attributes: { instances: 1, workDistribution: Exponential } }
    - name: 80% busy
      changes:
        - { do: set, kind: producer, name: web-shop, attributes: { perSecond: 8, arrivals: Poisson } }
        - { do: set, kind: consumer, name: packer, attributes: { instances: 1, workDistribution: Exponential } }
    - name: 90% busy
      changes:
        - { do: set, kind: producer, name: web-shop, attributes: { perSecond: 9, arrivals: Poisson } }
        - { do: set, kind: consumer, name: packer, attributes: { instances: 1, workDistribution: Exponential } }
    - name: Two packers
      changes:
        - { do: set, kind: producer, name: web-shop, attributes: { perSecond: 9, arrivals: Poisson } }
        - { do: set, kind: consumer, name: packer, attributes: { instances: 2, workDistribution: Exponential } }
