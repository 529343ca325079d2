format: 1
title: Distributed queues and pinning
explanation: |
  A [[distributed queue]] is one JNDI name for several real queues, its [[members]], each on its own JMS server. A message
  goes to exactly one of them.

  The shop spreads twelve orders over three members. At 4 s two packers connect through `ms1`, and both open the
  distributed queue's name.
prediction:
  question: How many of the twelve orders get packed?
  choices: ["12", "8", "4"]
  answer: 3
  reason: >-
    A consumer is [[pinned|pinning]] to one member when it is created, and reads no other. With [[server affinity]], which is
    the default, both packers get the member on `ms1`.
tasks:
  - text: Press **Play**, and follow the packers' lines.
    goals:
      - { text: The packers have run out of work, expect: { timeMs: { atLeast: 5000 }, ledger: { consumed: { atLeast: 4 }, inFlight: 0 } } }
    steps: [{ do: play, forMs: 7000 }]
  - text: See that every member has a consumer, so that no order is left.
    lasting: true
    goals:
      - { text: Every member has a consumer, expect: { destinations: { jms1@orders: { consumers: { atLeast: 1 } }, jms2@orders: { consumers: { atLeast: 1 } }, jms3@orders: { consumers: { atLeast: 1 } } } } }
      - { text: All twelve orders are packed, expect: { ledger: { consumed: 12 } } }
    hints:
      - A packer's {{consumer packer2:server}} decides which member is local to it.
      - Two packers cannot cover three members. {{add consumer}} for the third, or {{add mdb}}, which listens on them all.
    solution: Connect {{consumer packer2}} through `ms2`, and add a third packer on `ms3`.
    steps:
      - { do: set, kind: consumer, name: packer2, attributes: { server: ms2 } }
      - { do: add, kind: consumer, name: packer3, attributes: { server: ms3, destination: jms/orders, workMs: 400 } }
      - { do: play, forMs: 3000 }
takeaway: Sends are balanced one by one, but a consumer only once. An [[MDB]] on the cluster covers every member, even one that is added later, and is the usual answer.
rules:
  mayChange:
    consumer packer1: [server, factory, destination]
    consumer packer2: [server, factory, destination]
  mayAdd: [consumer, mdb]
proofs:
  - of: the prediction
    steps: [{ do: play, forMs: 60000 }]
    expect: { ledger: { consumed: 4 }, destinations: { jms1@orders: { consumers: 2 } } }
scenario:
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
      - { name: web-shop, factory: jms/factory, server: ms1, destination: jms/orders, count: 12, everyMs: 300, body: "Order {n}" }
    consumers:
      - { name: packer1, server: ms1, destination: jms/orders, startMs: 4000, workMs: 400 }
      - { name: packer2, server: ms1, destination: jms/orders, startMs: 4000, workMs: 400 }
