format: 1
title: Ten consumers on one member
explanation: |
  Thirty orders wait in a [[distributed queue]], ten on each of three [[members|member]]. {{consumer packer}} is about to start: a Spring
  listener container with a concurrency of ten, which connects to the cluster as a whole.
prediction:
  question: Where do its ten consumers attach?
  choices: ["Four, three and three", "All ten on one member", "Each reads all three members"]
  answer: 2
  reason: >-
    The container's threads share one connection, which lives on one server. [[Server affinity]] gives each of its consumers the member on
    that server, and the container keeps its consumers.
tasks:
  - text: Press **Play**, and count the consumers on each member.
    goals:
      - { text: Ten orders are packed, expect: { consumers: { packer: { acknowledged: { atLeast: 10 } } } } }
    steps: [{ do: play, forMs: 6000 }]
  - text: Ten threads are idle, and twenty orders wait. Give every member some of the consumers, and press **Restart**.
    lasting: true
    goals:
      - text: Each member has two consumers or more
        expect:
          destinations:
            jms1@orders: { consumers: { atLeast: 2 } }
            jms2@orders: { consumers: { atLeast: 2 } }
            jms3@orders: { consumers: { atLeast: 2 } }
      - { text: All thirty are packed, expect: { consumers: { packer: { acknowledged: 30 } } } }
    hints:
      - More threads would land on the same member.
      - The packer connects with {{connectionFactory listeners}}.
    solution: Turn {{connectionFactory listeners:serverAffinityEnabled}} off on {{connectionFactory listeners}}, and restart.
    steps:
      - { do: set, kind: connectionFactory, name: listeners, attributes: { serverAffinityEnabled: false } }
      - { do: restart }
      - { do: play, forMs: 8000 }
  - text: Does that last? Crash {{server ms3}}, start it again, and see who reads its member then.
    goals:
      - { text: The third member runs and has no consumer, expect: { destinations: { jms3@orders: { running: true, consumers: 0 } } } }
      - { text: The container has connected again, expect: { springClients: { packer: { connections: { atLeast: 2 } } } } }
    hints:
      - Select {{server ms3}}, and press **Crash**. Let a few seconds pass, and press **Start**.
      - If its consumers came back, they had yet to notice. If your container keeps no consumers, set its {{consumer packer:cacheLevel}} to `Consumer`.
    solution: Crash {{server ms3}}, wait, and start it. The container has recovered on the other two, and has no reason to move again.
    steps:
      - { do: crash, server: ms3 }
      - { do: play, forMs: 6000 }
      - { do: start, server: ms3 }
      - { do: play, forMs: 6000 }
takeaway: >-
  Concurrency adds threads, not connections. Without affinity they cover the members, until one restarts. A lower cache level balances each
  poll anew, at the price of a new consumer each time. A [[forward delay]] or an [[MDB]] covers that case too.
rules:
  mayChange:
    consumer packer: [concurrency, cacheLevel, factory, receiveTimeoutMs]
proofs:
  - of: the prediction
    steps: [{ do: play, forMs: 30000 }]
    expect: { destinations: { jms1@orders: { consumers: 10 }, jms2@orders: { consumers: 0, current: 10 }, jms3@orders: { current: 10 } } }
  - of: the lower cache level
    steps:
      - { do: set, kind: consumer, name: packer, attributes: { factory: jms/senders, cacheLevel: Session } }
      - { do: play, forMs: 8000 }
      - { do: crash, server: ms3 }
      - { do: play, forMs: 6000 }
      - { do: start, server: ms3 }
      - { do: play, forMs: 6000 }
    expect: { destinations: { jms3@orders: { consumers: { atLeast: 1 } } } }
startAtMs: 1000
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
          - { name: senders, jndiName: jms/senders, serverAffinityEnabled: false }
          - { name: listeners, jndiName: jms/listeners }
        distributedQueues:
          - { name: orders, jndiName: jms/orders, subdeployment: everywhere }
  clients:
    producers:
      - { name: web-shop, factory: jms/senders, server: ms1, destination: jms/orders, count: 30, everyMs: 0, body: "Order {n}" }
    consumers:
      - name: packer
        receiveWith: SpringContainer
        concurrency: 10-10
        acknowledgeMode: Transacted
        factory: jms/listeners
        destination: jms/orders
        startMs: 1500
        workMs: 1200
