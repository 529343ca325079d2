format: 1
title: The half that nobody reads
explanation: |
  Ten orders wait in a [[distributed queue]]. A standalone program connects, opens the queue by its usual name, packs five
  of them and then sits idle. It reports no error.
prediction:
  question: A colleague would start a second copy of the program, with the same settings. Would that help?
  choices: ["Yes, it would get the other five", "No, the two would share the same five"]
  answer: 2
  reason: It too connects through `ms1`, and [[server affinity]] gives it the same member.
tasks:
  - text: Press **Play** to see the symptom.
    goals:
      - { text: The packer has done 5, expect: { consumers: { packer: { acknowledged: 5 } } } }
      - { text: Five more wait with no consumer, expect: { destinations: { jms2@orders: { current: 5, consumers: 0 } } } }
    steps: [{ do: play, forMs: 6000 }]
  - text: Get all ten packed, in a way that works tomorrow too. You cannot change the program.
    lasting: true
    goals:
      - { text: The orders were spread over both members, expect: { destinations: { jms2@orders: { received: { atLeast: 5 } } } } }
      - { text: All ten are packed, expect: { ledger: { consumed: 10 } } }
    hints:
      - A consumer is [[pinned|pinning]] to one member. Either bring a consumer to the messages, or the messages to the consumer.
      - Look under **Distribution** on {{distributedQueue orders}}. Or {{add mdb}}.
    solution: Set the queue's {{distributedQueue orders:forwardDelay}} to 10 s. A member that has had messages but no consumer for that long hands them on.
    steps:
      - { do: set, kind: distributedQueue, name: orders, attributes: { forwardDelay: 10 } }
      - { do: play, forMs: 13000 }
takeaway: By default members never pass messages to each other. A [[forward delay]] is the safety net; an [[MDB]], which listens on every member, avoids the problem.
rules:
  mayAdd: [mdb]
proofs:
  - of: the prediction
    steps: [{ do: duplicate, kind: consumer, name: packer, to: packer2 }, { do: play, forMs: 60000 }]
    expect: { ledger: { consumed: 5 } }
startAtMs: 1000
scenario:
  domain:
    clusters: [{ name: cluster1 }]
    servers:
      - { name: ms1, cluster: cluster1 }
      - { name: ms2, cluster: cluster1 }
    stores:
      - { name: store1, target: ms1 }
      - { name: store2, target: ms2 }
    jmsServers:
      - { name: jms1, target: ms1, store: store1 }
      - { name: jms2, target: ms2, store: store2 }
    modules:
      - name: shop
        targets: [cluster1]
        subdeployments: [{ name: everywhere, targets: [jms1, jms2] }]
        connectionFactories:
          - { name: factory, jndiName: jms/factory, serverAffinityEnabled: false }
        distributedQueues:
          - { name: orders, jndiName: jms/orders, subdeployment: everywhere }
  clients:
    producers:
      - { name: web-shop, factory: jms/factory, server: ms1, destination: jms/orders, count: 10, everyMs: 0, body: "Order {n}" }
    consumers:
      - { name: packer, server: ms1, destination: jms/orders, startMs: 1500, workMs: 400 }
