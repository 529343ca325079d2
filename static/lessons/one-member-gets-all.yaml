format: 1
title: One member gets everything
explanation: |
  You bought a second server to share the load. The [[distributed queue]] has a [[member]] on each, its policy is
  Round-Robin, and an [[MDB]] listens on both. Yet the monitoring shows one server doing all the work.
prediction:
  question: A colleague would switch the queue's Load Balancing Policy to Random. Would that help?
  choices: ["Yes, about half would go to each", "No, nothing would change"]
  answer: 2
  reason: The policy only chooses among the members that are still candidates, and here just one is left by then.
tasks:
  - text: Press **Play** to see the symptom.
    goals:
      - { text: One member has received all 10, expect: { destinations: { jms1@orders: { received: 10 }, jms2@orders: { received: 0 } } } }
    steps: [{ do: play, forMs: 5000 }]
  - text: Share the work evenly, without changing the applications. Press **Restart** to try a fix.
    lasting: true
    goals:
      - { text: Each member has received 5, expect: { destinations: { jms1@orders: { received: 5 }, jms2@orders: { received: 5 } } } }
    hints:
      - Click a message, and read why the other member was dropped.
      - The producer is connected to `ms1`. What does its {{connectionFactory factory}} make of that?
    solution: Turn {{connectionFactory factory:serverAffinityEnabled}} off on the connection factory, and restart.
    steps:
      - { do: set, kind: connectionFactory, name: factory, attributes: { serverAffinityEnabled: false } }
      - { do: restart }
      - { do: play, forMs: 5000 }
takeaway: "[[Server affinity]] is on by default, and comes before Round-Robin. Leave Load Balancing Enabled on, or the first send picks a member for all that follow."
proofs:
  - of: the prediction
    steps: [{ do: set, kind: distributedQueue, name: orders, attributes: { loadBalancingPolicy: Random } }, { do: play, forMs: 5000 }]
    expect: { destinations: { jms1@orders: { received: 10 }, jms2@orders: { received: 0 } } }
  - of: both switches off
    steps:
      - { do: set, kind: connectionFactory, name: factory, attributes: { serverAffinityEnabled: false, loadBalancingEnabled: false } }
      - { do: play, forMs: 5000 }
    expect: { destinations: { jms1@orders: { received: 10 }, jms2@orders: { received: 0 } } }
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
          - { name: factory, jndiName: jms/factory }
        distributedQueues:
          - { name: orders, jndiName: jms/orders, subdeployment: everywhere }
  clients:
    producers:
      - { name: web-shop, factory: jms/factory, server: ms1, destination: jms/orders, count: 10, everyMs: 350, body: "Order {n}" }
    mdbs:
      - { name: packer, targets: [cluster1], destination: jms/orders, workMs: 300 }
