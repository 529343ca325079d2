format: 1
title: A rolling restart that fails no send
explanation: |
  A patch is due. From 0:03 the administrator restarts the two servers in turn, and [[drains|drain]] each one first. One
  [[member]] of the [[distributed queue]] takes orders at all times.

  The shop sends four orders a second. Its URL names `ms1`.
prediction:
  question: How many of its 80 sends fail?
  choices: ["None, since one member is always up", "One or two, at the moment of the shutdown", "All of them while ms1 is down"]
  answer: 3
  reason: A send reaches a member through the server that hosts the connection. The shop knows no server but `ms1`, so it has no way to the member that is up.
tasks:
  - text: Press **Play**, and watch both restarts.
    goals:
      - { text: At least 20 sends have failed, expect: { producers: { web-shop: { failed: { atLeast: 20 } } } } }
    steps: [{ do: play, forMs: 11000 }]
  - text: Let the shop send while `ms1` is down. Press **Restart** to try a fix.
    lasting: true
    goals:
      - { text: At least 70 orders are packed, expect: { consumers: { packer: { acknowledged: { atLeast: 70 } } } } }
    hints:
      - The shop's {{producer web-shop:server}} is its URL. A real one would list every server.
    solution: Clear the shop's {{producer web-shop:server}}, so that it connects to the cluster, and restart.
    steps:
      - { do: set, kind: producer, name: web-shop, attributes: { server: null } }
      - { do: restart }
      - { do: play, forMs: 22000 }
  - text: A few sends still fail, each time that the shop loses its connection. Get rid of those too.
    lasting: true
    goals:
      - { text: All 80 orders are packed, expect: { consumers: { packer: { acknowledged: 80 } } } }
      - { text: No send fails, expect: { ledger: { failed: 0 } } }
    hints:
      - The shop closes a lost connection, and makes a new one a second later. Orders in that second fail.
      - The factory's {{connectionFactory factory:reconnectPolicy}} would restore the connection by itself, and hold up a send meanwhile, if only the shop left it open.
    solution: Turn the shop's own {{producer web-shop:reconnect}} off, and restart.
    steps:
      - { do: set, kind: producer, name: web-shop, attributes: { reconnect: false } }
      - { do: restart }
      - { do: play, forMs: 22000 }
takeaway: |
  It takes all three: a drain before each shutdown, a URL that names the whole cluster, and a sender that gets over a lost
  connection. A server that is merely shut down refuses sends while it waits for the work in progress, and strands the rest.

  WebLogic's automatic reconnection is deprecated. A new application should reconnect and send the order again by itself.
rules:
  mayChange:
    producer web-shop: [server, reconnect]
proofs:
  - of: the prediction
    steps: [{ do: play, forMs: 22000 }]
    expect: { ledger: { failed: { atLeast: 22 } } }
  - of: the sends that still fail
    steps: [{ do: set, kind: producer, name: web-shop, attributes: { server: null } }, { do: restart }, { do: play, forMs: 22000 }]
    expect: { ledger: { failed: { atLeast: 2, atMost: 10 } } }
  - of: a shutdown without a drain
    steps:
      - { do: set, kind: producer, name: web-shop, attributes: { server: null, reconnect: false } }
      - { do: restart }
      - { do: play, forMs: 1200 }
      - { do: shutdown, server: ms1 }
      - { do: play, forMs: 1000 }
    expect: { ledger: { failed: { atLeast: 1 } } }
scenario:
  domain:
    clusters: [{ name: cluster1 }]
    servers:
      - { name: ms1, cluster: cluster1 }
      - { name: ms2, cluster: cluster1 }
    stores: [{ name: store, target: cluster1 }]
    jmsServers: [{ name: jms, target: cluster1, store: store }]
    modules:
      - name: shop
        targets: [cluster1]
        subdeployments: [{ name: everywhere, targets: [jms] }]
        connectionFactories: [{ name: factory, jndiName: jms/factory }]
        distributedQueues:
          - { name: orders, jndiName: jms/orders, subdeployment: everywhere }
  clients:
    producers:
      - { name: web-shop, server: ms1, factory: jms/factory, destination: jms/orders, count: 80, everyMs: 250, body: "Order {n}" }
    mdbs:
      - { name: packer, targets: [cluster1], destination: jms/orders, workMs: 400 }
  script:
    - { atMs: 3100, do: rollingRestart, cluster: cluster1, drain: true, downMs: 6000, gapMs: 3000 }
