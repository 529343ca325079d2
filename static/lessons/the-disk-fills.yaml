format: 1
title: The disk fills
explanation: |
  Two queues share one [[JMS server]], and so one [[store]]. The packer keeps `orders` empty. The application that read
  `audit` was switched off last month, and its producer still sends.

  The store's disk is tiny here: it holds 50,000 bytes, or about fifty audit records.
prediction:
  question: What happens when the disk is full?
  choices: ["The oldest audit records make room", "Sends to audit fail, and orders go on", "Sends to both queues fail"]
  answer: 3
  reason: A full disk is no [[quota]]. A write that does not fit fails the store, and a failed store stops the whole JMS server, with every queue on it.
tasks:
  - text: Press **Play**, and watch the disk under `jms1` fill. Then click the server to see why it has failed.
    goals:
      - { text: The store has failed, expect: { stores: { store1: { state: failed } } } }
      - { text: Orders are refused, expect: { producers: { web-shop: { failed: { atLeast: 1 } } } } }
    steps: [{ do: play, forMs: 8000 }]
  - text: Keep the orders flowing on the same disk, although nobody reads `audit`. To try a fix, press **Restart** at the bottom left, which runs it all again.
    lasting: true
    goals:
      - { text: All 40 orders are packed, expect: { consumers: { packer: { acknowledged: 40 } } } }
      - { text: The store is open, expect: { stores: { store1: { state: open } } } }
    hints:
      - Something must refuse audit records while the disk still has room for orders.
      - The module has a {{quota audit-limit}} that no queue uses.
    solution: Set the {{queue audit:quota}} of `audit` to `audit-limit`, and restart.
    steps:
      - { do: set, kind: queue, name: audit, attributes: { quota: audit-limit } }
      - { do: restart }
      - { do: play, forMs: 14000 }
takeaway: |
  Give every destination a quota, and keep their sum below the size of the disk. A full quota refuses one sender, and recovers
  by itself. A full disk stops all that share the store.

  Restarting or migrating the store is no cure, since it finds the same disk full.
rules:
  keep:
    store store1: [capacityBytes]
    jmsServer jms1: [store]
proofs:
  - of: the prediction
    steps: [{ do: play, forMs: 14000 }]
    expect:
      producers: { web-shop: { failed: { atLeast: 20 } }, auditor: { failed: { atLeast: 20 } } }
      servers: { ms1: { state: failed } }
  - of: restart in place
    steps:
      - { do: set, kind: store, name: store1, attributes: { restartInPlace: true } }
      - { do: restart }
      - { do: play, forMs: 600000 }
    expect: { stores: { store1: { state: failed } } }
scenario:
  domain:
    servers: [{ name: ms1 }]
    stores: [{ name: store1, target: ms1, capacityBytes: 50000 }]
    jmsServers: [{ name: jms1, target: ms1, store: store1 }]
    modules:
      - name: shop
        targets: [ms1]
        subdeployments: [{ name: onJms1, targets: [jms1] }]
        quotas: [{ name: audit-limit, bytesMaximum: 30000 }]
        queues:
          - { name: orders, jndiName: jms/orders, subdeployment: onJms1 }
          - { name: audit, jndiName: jms/audit, subdeployment: onJms1 }
  clients:
    producers:
      - { name: web-shop, destination: jms/orders, count: 40, everyMs: 300, body: "Order {n}" }
      - { name: auditor, destination: jms/audit, count: 120, everyMs: 100, bodyBytes: 1000 }
    consumers:
      - { name: packer, destination: jms/orders, workMs: 200 }
