format: 1
title: The template that connects for every send
explanation: |
  With Spring, a send is one line: `template.convertAndSend(orders, order)`. The `JmsTemplate` opens what it needs, and tidies
  up after itself.

  {{producer web-shop}} makes one template when it starts, on a [[connection factory]] from JNDI, and sends twenty orders with it.
  Select it to see its code, and the JMS calls that Spring makes.
prediction:
  question: How many connections do the twenty orders take?
  choices: ["One", "One for each server", "Twenty"]
  answer: 3
  reason: >-
    A template keeps nothing. For each message it opens a connection, a [[session]] and a [[producer]], and closes all three. It
    counts on the factory to pool them, and one from JNDI does not.
tasks:
  - text: Press **Play**, and watch the shop's line to the servers.
    goals:
      - { text: Twenty orders are sent, expect: { producers: { web-shop: { sent: { atLeast: 20 } } } } }
    steps: [{ do: play, forMs: 15000 }]
  - text: On a real network, connecting takes far longer than sending. Send all twenty over one connection, and press **Restart**.
    lasting: true
    goals:
      - { text: Twenty orders are sent, expect: { producers: { web-shop: { sent: 20 } } } }
      - { text: They took one connection, expect: { springClients: { web-shop: { connections: 1 } } } }
    hints:
      - Look under **Spring** on the **Configuration** page of {{producer web-shop}}.
    solution: Set {{producer web-shop:sendWith}} to `CachingJmsTemplate`, which puts a `CachingConnectionFactory` around the factory, and restart.
    steps:
      - { do: set, kind: producer, name: web-shop, attributes: { sendWith: CachingJmsTemplate } }
      - { do: restart }
      - { do: play, forMs: 15000 }
  - text: Look at where the orders went this time. Spread them over both servers again, still with one connection.
    lasting: true
    goals:
      - { text: They took one connection, expect: { springClients: { web-shop: { connections: 1 } } } }
      - text: Each member got ten
        expect: { destinations: { jms1@orders: { received: 10 }, jms2@orders: { received: 10 } } }
    hints:
      - Before, each new connection went to the next server. That alone spread the orders.
      - "[[Server affinity]] keeps a send on its connection's server."
    solution: Turn {{connectionFactory factory:serverAffinityEnabled}} off on {{connectionFactory factory}}, and restart.
    steps:
      - { do: set, kind: connectionFactory, name: factory, attributes: { serverAffinityEnabled: false } }
      - { do: restart }
      - { do: play, forMs: 15000 }
takeaway: >-
  Give a `JmsTemplate` a `CachingConnectionFactory`. Its one connection lives on one server, so turn [[server affinity]] off in the same
  change, or that server gets everything.
rules:
  mayChange:
    producer web-shop: [sendWith, sessionCacheSize]
proofs:
  - of: the prediction
    steps: [{ do: play, forMs: 15000 }]
    expect: { springClients: { web-shop: { connections: 20, sessions: 20 } }, destinations: { jms2@orders: { received: 10 } } }
  - of: the skew that caching brings
    steps:
      - { do: set, kind: producer, name: web-shop, attributes: { sendWith: CachingJmsTemplate } }
      - { do: play, forMs: 15000 }
    expect: { destinations: { jms1@orders: { received: 20 } } }
startAtMs: 0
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
      - { name: web-shop, sendWith: JmsTemplate, factory: jms/factory, destination: jms/orders, count: 20, everyMs: 700, startMs: 300, body: "Order {n}" }
    mdbs:
      - { name: packer, destination: jms/orders, targets: [cluster1], workMs: 400 }
