format: 1
title: Distributed topics and MDBs
explanation: |
  A subscriber to a [[distributed topic]] is attached to one [[member]]. The **Forwarding Policy** decides what that member has:

  - **Replicated** copies every message to every member.
  - **Partitioned** leaves a message on the member that received it.

  A ticker publishes six prices, with affinity off. Each server has a screen, and the [[MDB]] {{mdb cache}} runs on both.
prediction:
  question: The topic is Replicated, and each screen shows all six. What does each show once it is Partitioned?
  choices: [Still all 6, 3 of the 6, "One shows 6, the other none"]
  answer: 2
  reason: The publisher is now balanced over the two members, and nothing is copied. A plain subscriber sees only its own member's share.
  revealAfter: 2
tasks:
  - text: Press **Play**, and watch the copies cross from one member to the other.
    goals:
      - { text: Six prices are published, expect: { producers: { ticker: { sent: { atLeast: 6 } } } } }
    steps: [{ do: play, forMs: 6000 }]
  - text: Copying everything to everyone does not scale. Make {{distributedTopic prices}} Partitioned, and press **Restart**.
    lasting: true
    goals:
      - { text: Six prices are published, expect: { producers: { ticker: { sent: 6 } } } }
      - { text: Each price has reached just one member, expect: &partitioned { destinations: { jms1@prices: { received: 3 }, jms2@prices: { received: 3 } } } }
    hints:
      - It is the topic's {{distributedTopic prices:forwardingPolicy}}.
    solution: Set the {{distributedTopic prices:forwardingPolicy}} to Partitioned, and restart.
    steps:
      - { do: set, kind: distributedTopic, name: prices, attributes: { forwardingPolicy: Partitioned } }
      - { do: restart }
      - { do: play, forMs: 6000 }
  - text: The bean handles each price once in the whole cluster. But it fills a cache, and **each server** needs every price. Mend that, and press **Restart**.
    lasting: true
    goals:
      - { text: The topic is still partitioned, expect: *partitioned }
      - { text: The bean has run 6 times on each server, expect: { consumers: { cache: { acknowledged: 12 } } } }
    hints:
      - The bean has a setting of its own for this, under **Distribution**.
    solution: Set the bean's {{mdb cache:topicMessagesDistributionMode}} to One-Copy-Per-Server. Each server then subscribes to every member.
    steps:
      - { do: set, kind: mdb, name: cache, attributes: { topicMessagesDistributionMode: One-Copy-Per-Server } }
      - { do: restart }
      - { do: play, forMs: 6000 }
takeaway: The forwarding policy says where messages lie. The bean's distribution mode says how often they are processed. With MDBs you can choose the two independently.
rules:
  mayChange:
    mdb cache: [topicMessagesDistributionMode, distributedDestinationConnection]
proofs:
  - of: the replicated topic
    steps: [{ do: play, forMs: 9000 }]
    expect: { consumers: { screen1: { acknowledged: 6 }, screen2: { acknowledged: 6 }, cache: { acknowledged: 6 } } }
  - of: the prediction
    steps:
      - { do: set, kind: distributedTopic, name: prices, attributes: { forwardingPolicy: Partitioned } }
      - { do: play, forMs: 9000 }
    expect: { consumers: { screen1: { acknowledged: 3 }, screen2: { acknowledged: 3 }, cache: { acknowledged: 6 } } }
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
        distributedTopics:
          - { name: prices, jndiName: jms/prices, subdeployment: everywhere }
  clients:
    producers:
      - { name: ticker, factory: jms/factory, server: ms1, destination: jms/prices, count: 6, everyMs: 800, startMs: 300, body: "Price {n}" }
    consumers:
      - { name: screen1, server: ms1, destination: jms/prices, workMs: 200 }
      - { name: screen2, server: ms2, destination: jms/prices, workMs: 200 }
    mdbs:
      - { name: cache, targets: [cluster1], destination: jms/prices, topicMessagesDistributionMode: One-Copy-Per-Application, workMs: 200 }
