format: 1
title: Affinity and load balancing
explanation: |
  The distributed queue's policy is Round-Robin, but the [[connection factory]] has its say first:

  - **Server Affinity Enabled** prefers members on the server that hosts the connection.
  - **Load Balancing Enabled** chooses anew for each send. Off, a producer chooses once.

  Both are on by default. The shop is connected to `ms2`, and an [[MDB]] listens on all three [[members]].
prediction:
  question: With the defaults, how do twelve orders spread over the three members?
  choices: ["4, 4, 4", "12, 0, 0", "0, 12, 0"]
  answer: 3
  reason: "[[Server affinity]] narrows the choice to the members on `ms2`. Round-Robin then takes turns among those, and there is only one."
tasks:
  - text: Press **Play**. Click a message on its way to read why it went there.
    goals:
      - { text: Twelve orders are sent, expect: { producers: { web-shop: { sent: { atLeast: 12 } } } } }
    steps: [{ do: play, forMs: 6000 }]
  - text: Spread the orders evenly, by changing only {{connectionFactory factory}}. Press **Restart** to try.
    lasting: true
    goals:
      - { text: Each member has received 4, expect: { destinations: { jms1@orders: { received: 4 }, jms2@orders: { received: 4 }, jms3@orders: { received: 4 } } } }
    hints:
      - The switches are under **Load balance** on the factory's **Configuration** page.
    solution: Turn {{connectionFactory factory:serverAffinityEnabled}} off, and restart. An open connection would keep the old setting.
    steps:
      - { do: set, kind: connectionFactory, name: factory, attributes: { serverAffinityEnabled: false } }
      - { do: restart }
      - { do: play, forMs: 6000 }
  - text: Leave affinity off, and try the other switch. Press **Restart**, and see which member gets the orders now.
    lasting: true
    goals:
      - { text: One member that is not local has all 12, expect: { destinations: { jms1@orders: { received: 12 } } } }
    hints:
      - Turn {{connectionFactory factory:loadBalancingEnabled}} off.
    solution: With both switches off, the first send is balanced and the producer stays [[pinned|pinning]] to that member.
    steps:
      - { do: set, kind: connectionFactory, name: factory, attributes: { loadBalancingEnabled: false } }
      - { do: restart }
      - { do: play, forMs: 6000 }
takeaway: Affinity saves a network hop, and does no harm when producers are spread over all servers. With few producers, turn it off and leave load balancing on.
rules:
  keep:
    distributedQueue orders: all
    subdeployment everywhere: all
proofs:
  - of: the prediction
    steps: [{ do: play, forMs: 9000 }]
    expect: { destinations: { jms1@orders: { received: 0 }, jms2@orders: { received: 12 }, jms3@orders: { received: 0 } } }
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
          - { name: factory, jndiName: jms/factory }
        distributedQueues:
          - { name: orders, jndiName: jms/orders, subdeployment: everywhere }
  clients:
    producers:
      - { name: web-shop, factory: jms/factory, server: ms2, destination: jms/orders, count: 12, everyMs: 400, body: "Order {n}" }
    mdbs:
      - { name: packer, targets: [cluster1], destination: jms/orders, workMs: 300 }
