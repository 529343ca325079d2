format: 1
title: Gone with the server
explanation: |
  A hundred persistent orders wait on the second [[member]] of a [[distributed queue]] when `ms2` is shut down for the
  weekend. The [[MDB]] on `ms1` starts, and gets none of them. Was the cluster not meant to prevent this?
prediction:
  question: A colleague would set a Forward Delay, so that the orders move to the member that has a consumer. Would they?
  choices: ["Yes, after the delay", "No, they would stay where they are"]
  answer: 2
  reason: Forwarding is done by the member that has the messages, and it is not running. Members are not replicas of each other.
tasks:
  - text: Press **Play** to see the symptom.
    goals:
      - { text: A hundred orders are stranded, expect: { ledger: { stranded: 100 } } }
      - { text: The bean listens and gets nothing, expect: { destinations: { jms@ms1@orders: { consumers: { atLeast: 1 } } }, consumers: { packer: { delivered: 0 } } } }
    steps: [{ do: play, forMs: 4000 }]
  - text: Configure the domain so that the orders are packed while `ms2` stays down. Press **Restart** to try a fix.
    lasting: true
    goals:
      - { text: The second member runs on ms1, expect: { destinations: { jms@ms2@orders: { running: true, server: ms1 } } } }
      - { text: All 100 are packed, expect: { consumers: { packer: { acknowledged: 100 } } } }
    hints:
      - Only a running member can read its store, so the member must [[migrate|migration]]. For a JMS server on a cluster, the {{store store}} decides that.
      - Automatic migration needs leasing, which is the cluster's {{cluster cluster1:migrationBasis}}.
      - A shutdown is not a failure.
    solution: Set the cluster's {{cluster cluster1:migrationBasis}} to database and the store's {{store store:migrationPolicy}} to Always, and restart.
    steps:
      - { do: set, kind: cluster, name: cluster1, attributes: { migrationBasis: database } }
      - { do: set, kind: store, name: store, attributes: { migrationPolicy: Always } }
      - { do: restart }
      - { do: play, forMs: 8000 }
takeaway: A distributed queue keeps new sends flowing. Messages that are already stored need migration, and in a real domain also a store that both servers can reach, on a shared disk or in a database.
proofs:
  - of: the prediction
    steps: [{ do: set, kind: distributedQueue, name: orders, attributes: { forwardDelay: 1 } }, { do: play, forMs: 600000 }]
    expect: { ledger: { stranded: 100 } }
  - of: the last hint
    steps:
      - { do: set, kind: cluster, name: cluster1, attributes: { migrationBasis: database } }
      - { do: set, kind: store, name: store, attributes: { migrationPolicy: On-Failure } }
      - { do: restart }
      - { do: play, forMs: 600000 }
    expect: { ledger: { stranded: 100 } }
scenario:
  domain:
    clusters: [{ name: cluster1, migrationBasis: none }]
    servers:
      - { name: ms1, cluster: cluster1 }
      - { name: ms2, cluster: cluster1 }
    stores: [{ name: store, target: cluster1, type: JDBC }]
    jmsServers: [{ name: jms, target: cluster1, store: store }]
    modules:
      - name: shop
        targets: [cluster1]
        subdeployments: [{ name: everywhere, targets: [jms] }]
        distributedQueues:
          - { name: orders, jndiName: jms/orders, subdeployment: everywhere }
  clients:
    producers:
      - { name: web-shop, server: ms2, destination: jms/orders, count: 100, everyMs: 10, body: "Order {n}" }
    mdbs:
      - { name: packer, targets: [ms1], destination: jms/orders, startMs: 3000, workMs: 400 }
  script:
    - { atMs: 2000, do: shutdown, server: ms2 }
