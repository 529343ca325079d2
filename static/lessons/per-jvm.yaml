format: 1
title: Per-JVM and failover
explanation: |
  This JMS server is targeted to the cluster, so each server runs an instance of it. When a server crashes, its instance
  [[migrates|migration]] to a survivor, with its store and its [[member]]. Here that is instant; with WebLogic's
  defaults it takes about 90 s.

  At 1 s `ms3` crashes. From 3 s the shop sends twelve orders, with [[server affinity]] off.
prediction:
  question: How do the twelve orders split between the two servers that are left?
  choices: [6 and 6, 8 and 4, "4 and 4, and 4 sends fail"]
  answer: 2
  reason: The default policy, Per-Member, takes turns among members. `ms1` now runs two of the three, and gets two thirds of the load.
tasks:
  - text: Press **Play**, and watch where the third member goes.
    goals:
      - { text: Twelve orders are sent, expect: { producers: { web-shop: { sent: { atLeast: 12 } } } } }
    steps: [{ do: play, forMs: 8000 }]
  - text: Keep the failover, but give both survivors the same load. Press **Restart** to try.
    lasting: true
    goals:
      - { text: The third member has failed over, expect: { destinations: { jms@ms3@orders: { running: true, server: ms1 } } } }
      - { text: Each server has received 6, expect: { destinations: { jms@ms1@orders: { received: 6 }, jms@ms2@orders: { received: 6 } } } }
    hints:
      - The connection factory can balance over servers instead of members.
      - See its {{connectionFactory factory:producerLoadBalancingPolicy}}.
    solution: Set the {{connectionFactory factory:producerLoadBalancingPolicy}} to [[Per-JVM]], and restart.
    steps:
      - { do: set, kind: connectionFactory, name: factory, attributes: { producerLoadBalancingPolicy: Per-JVM } }
      - { do: restart }
      - { do: play, forMs: 8000 }
  - text: The machine is repaired. Start {{server ms3}}, and send a few more orders.
    goals:
      - { text: The member is back on ms3, expect: { destinations: { jms@ms3@orders: { running: true, server: ms3 } } } }
      - { text: It gets orders again, expect: { destinations: { jms@ms3@orders: { received: { atLeast: 1 } } } } }
    hints:
      - Select the server and press **Start**. Then send at least three from {{producer web-shop}}.
    solution: Start `ms3`. Its instance fails back, and is that server's candidate again.
    steps:
      - { do: start, server: ms3 }
      - { do: play, forMs: 1000 }
      - { do: send, client: web-shop, count: 3 }
      - { do: play, forMs: 1000 }
takeaway: Under Per-JVM a failed-over member gets nothing new, but its consumers still drain what it holds. That evens the load on the servers. Per-Member evens it on the members.
proofs:
  - of: the prediction
    steps: [{ do: play, forMs: 9000 }]
    expect:
      destinations:
        jms@ms1@orders: { received: 4, server: ms1 }
        jms@ms2@orders: { received: 4, server: ms2 }
        jms@ms3@orders: { received: 4, server: ms1 }
scenario:
  domain:
    clusters: [{ name: cluster1, healthCheckIntervalMillis: 0, fencingGracePeriodMillis: 0 }]
    servers:
      - { name: ms1, cluster: cluster1 }
      - { name: ms2, cluster: cluster1 }
      - { name: ms3, cluster: cluster1 }
    stores: [{ name: store, target: cluster1, migrationPolicy: On-Failure, initialBootDelaySeconds: 0 }]
    jmsServers: [{ name: jms, target: cluster1, store: store }]
    modules:
      - name: shop
        targets: [cluster1]
        subdeployments: [{ name: everywhere, targets: [jms] }]
        connectionFactories:
          - { name: factory, jndiName: jms/factory, serverAffinityEnabled: false }
        distributedQueues:
          - { name: orders, jndiName: jms/orders, subdeployment: everywhere }
  clients:
    producers:
      - { name: web-shop, factory: jms/factory, server: ms1, destination: jms/orders, count: 12, everyMs: 350, startMs: 3000, body: "Order {n}" }
    mdbs:
      - { name: packer, targets: [cluster1], destination: jms/orders, workMs: 200 }
  script:
    - { atMs: 1000, do: crash, server: ms3 }
