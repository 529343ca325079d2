format: 1
title: Billed twice
explanation: |
  The billing [[MDB]] listens to a [[distributed topic]] of sales. On one server it was fine. Since it was deployed to a
  cluster of two, every customer gets two invoices.
prediction:
  question: A colleague blames replication, and would make the topic Partitioned. How many invoices would ten sales give then?
  choices: ["5", "10", "Still 20"]
  answer: 3
  reason: The forwarding policy only decides which members hold a message. The bean would subscribe to every member from each server.
tasks:
  - text: Press **Play** to see the symptom.
    goals:
      - { text: Ten sales have given 20 invoices, expect: { consumers: { billing: { acknowledged: 20 } } } }
    steps: [{ do: play, forMs: 6000 }]
  - text: Bill each sale once, with the bean still on both servers. Press **Restart** to try a fix.
    lasting: true
    goals:
      - { text: Ten sales are published, expect: { producers: { web-shop: { sent: 10 } } } }
      - { text: There are 10 invoices, expect: { consumers: { billing: { acknowledged: 10 } } } }
      - { text: Both members have listeners, expect: { destinations: { jms1@sales: { consumers: { atLeast: 1 } }, jms2@sales: { consumers: { atLeast: 1 } } } } }
    hints:
      - The topic does what it should. How many copies does {{mdb billing}} ask for?
    solution: Set the bean's {{mdb billing:topicMessagesDistributionMode}} to One-Copy-Per-Application, and restart.
    steps:
      - { do: set, kind: mdb, name: billing, attributes: { topicMessagesDistributionMode: One-Copy-Per-Application } }
      - { do: restart }
      - { do: play, forMs: 6000 }
takeaway: One-Copy-Per-Server suits a cache on each server. Work that must happen once needs One-Copy-Per-Application, on either kind of topic.
rules:
  mayChange:
    mdb billing: [topicMessagesDistributionMode, distributedDestinationConnection, subscriptionDurability]
proofs:
  - of: the prediction
    steps: [{ do: set, kind: distributedTopic, name: sales, attributes: { forwardingPolicy: Partitioned } }, { do: play, forMs: 9000 }]
    expect: { consumers: { billing: { acknowledged: 20 } } }
  - of: the fix on a partitioned topic
    steps:
      - { do: set, kind: distributedTopic, name: sales, attributes: { forwardingPolicy: Partitioned } }
      - { do: set, kind: mdb, name: billing, attributes: { topicMessagesDistributionMode: One-Copy-Per-Application } }
      - { do: play, forMs: 9000 }
    expect: { consumers: { billing: { acknowledged: 10 } } }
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
          - { name: sales, jndiName: jms/sales, subdeployment: everywhere }
  clients:
    producers:
      - { name: web-shop, factory: jms/factory, server: ms1, destination: jms/sales, count: 10, everyMs: 450, startMs: 200, body: "Sale {n}" }
    mdbs:
      - { name: billing, targets: [cluster1], destination: jms/sales, topicMessagesDistributionMode: One-Copy-Per-Server, workMs: 200 }
