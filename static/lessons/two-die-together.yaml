format: 1
title: Two that die together
explanation: |
  Two servers on two machines, and a JMS server that [[migrates|migration]] on failure. To run it, a server needs a
  [[lease]]. This cluster keeps its leases by consensus: in the memory of a leader that a majority has elected. That is `ms1`.

  At 0:03 the machine of `ms1` loses power. Leases here last 6 s, a tenth of WebLogic's default, to spare you the wait.
prediction:
  question: What does ms2 do?
  choices: ["It takes over at once", "It takes over when the lease of ms1 has ended", "It fails too"]
  answer: 3
  reason: It cannot tell a dead machine from a cut cable. One of two is no majority, and in a tie the side with the leader goes on. So `ms2` must assume that `ms1` still runs, and gives up.
tasks:
  - text: Press **Play**, and watch the lease of `ms2` run out.
    goals:
      - { text: ms2 has failed, expect: { servers: { ms2: { state: failed } } } }
      - { text: No server runs, expect: { runningServers: 0 } }
    steps: [{ do: play, forMs: 11000 }]
  - text: Make the cluster outlive the loss of that machine. Press **Restart** to try a fix.
    lasting: true
    goals:
      - { text: The JMS server of ms1 runs again, expect: { timeMs: { atLeast: 4000 }, destinations: { jms@ms1@orders: { running: true } }, servers: { ms1: { state: crashed } } } }
      - { text: All 20 orders are packed, expect: { consumers: { packer: { acknowledged: 20 } } } }
    hints:
      - "`ms2` needs a third party to tell it that `ms1` has lost its lease."
      - That is a third server, or a database. See the cluster's {{cluster cluster1:migrationBasis}}.
    solution: Set the cluster's {{cluster cluster1:migrationBasis}} to database, and restart. A third server would do as well.
    steps:
      - { do: set, kind: cluster, name: cluster1, attributes: { migrationBasis: database } }
      - { do: restart }
      - { do: play, forMs: 22000 }
takeaway: |
  Consensus leasing needs three machines. With two, use database leasing, and make that database highly available: a server
  that cannot reach it loses its lease too.

  Even then, failover waits for the lease to end and for a grace period. With WebLogic's defaults that is about 90 s.
proofs:
  - of: the prediction
    steps: [{ do: play, forMs: 600000 }]
    expect: { servers: { ms2: { state: failed } }, consumers: { packer: { acknowledged: { atMost: 19 } } } }
  - of: a third server
    steps:
      - { do: add, kind: server, name: ms3, attributes: { cluster: cluster1 } }
      - { do: restart }
      - { do: play, forMs: 30000 }
    expect: { runningServers: 2, consumers: { packer: { acknowledged: 20 } } }
scenario:
  domain:
    clusters: [{ name: cluster1, migrationBasis: consensus, healthCheckIntervalMillis: 1000, fencingGracePeriodMillis: 3000 }]
    servers:
      - { name: ms1, cluster: cluster1 }
      - { name: ms2, cluster: cluster1 }
    stores: [{ name: store, target: cluster1, type: JDBC, migrationPolicy: On-Failure, initialBootDelaySeconds: 0 }]
    jmsServers: [{ name: jms, target: cluster1, store: store }]
    modules:
      - name: shop
        targets: [cluster1]
        subdeployments: [{ name: everywhere, targets: [jms] }]
        distributedQueues:
          - { name: orders, jndiName: jms/orders, subdeployment: everywhere }
  clients:
    producers:
      - { name: web-shop, server: ms1, destination: jms/orders, count: 20, everyMs: 100, body: "Order {n}" }
    mdbs:
      - { name: packer, targets: [cluster1], destination: jms/orders, maxThreads: 1, workMs: 500 }
  script:
    - { atMs: 3000, do: crash, server: ms1, machine: true }
