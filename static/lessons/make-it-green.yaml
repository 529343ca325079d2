format: 1
title: Make this matrix green
explanation: |
  This shop has run for a year without a fault, and **Play** shows nothing wrong. A [[rehearsal]] tries what has not happened
  yet: every server, disk and client fails in turn, at the worst moments.

  Press **Rehearse** in the top bar. Each row is a failure, and a red number is a harm that the shop cannot accept. Click one to
  watch it happen, with its cause.
prediction:
  question: The shop sends persistent orders to a queue with a member on each server. Can one crash lose an order?
  choices: ["No, they are persistent", "Yes"]
  answer: 2
  reason: The destination has the last word. This one overrides the delivery mode, so its orders never reach a [[store]].
tasks:
  - text: Rehearse, and mend what loses orders. The goal counts the failures that do.
    goals:
      - { text: No failure loses an order, expect: { rehearsal: { lost: 0 } } }
    hints:
      - Click a red number under **Lost**. The cause names a setting.
    solution: Set the queue's {{distributedQueue orders:deliveryMode}} back to No-Delivery, which overrides nothing.
    steps:
      - { do: set, kind: distributedQueue, name: orders, attributes: { deliveryMode: No-Delivery } }
  - text: Rehearse again. Some failures still keep the shop from sending at all.
    goals:
      - { text: No failure shuts the shop out, expect: { rehearsal: { shutOut: 0 } } }
    hints:
      - A client connects through a [[connection factory]]. Where is {{connectionFactory factory}}?
    solution: Give the factory {{connectionFactory factory:defaultTargetingEnabled}} in place of its subdeployment, so that every server has it.
    steps:
      - { do: set, kind: connectionFactory, name: factory, attributes: { subdeployment: null, defaultTargetingEnabled: true } }
  - text: Orders still lie unread long after the failure has healed. Turn the last rows green.
    goals:
      - { text: The shop survives every failure, expect: { rehearsal: { notSurvived: 0 } } }
    hints:
      - A consumer reads one [[member]]. When that fails it moves to another, and never goes back.
    solution: Set the queue's {{distributedQueue orders:forwardDelay}} to 5, so that a member without consumers hands its orders on.
    steps:
      - { do: set, kind: distributedQueue, name: orders, attributes: { forwardDelay: 5 } }
takeaway: |
  Green does not mean unharmed. The amber numbers remain: a few sends fail while the shop reconnects, work that a crash cuts
  short is repeated, and stored orders wait for their server. The application has to live with those.

  Rehearse your own domain after each change to it. **Repair** looks for such settings by itself.
proofs:
  - of: the prediction
    steps: [{ do: restart }]
    expect: { rehearsal: { lost: { atLeast: 2 } } }
  - of: a run without a fault
    steps: [{ do: play, forMs: 120000 }]
    expect: { ledger: { failed: 0, lost: 0, waiting: 0, consumed: 90 } }
  - of: the amber numbers
    steps:
      - { do: set, kind: distributedQueue, name: orders, attributes: { deliveryMode: No-Delivery, forwardDelay: 5 } }
      - { do: set, kind: connectionFactory, name: factory, attributes: { subdeployment: null, defaultTargetingEnabled: true } }
    expect: { rehearsal: { notSurvived: 0, refused: { atLeast: 1 }, repeated: { atLeast: 1 }, stranded: { atLeast: 1 } } }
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
        subdeployments:
          - { name: everywhere, targets: [jms1, jms2] }
          - { name: onMs1, targets: [ms1] }
        connectionFactories:
          - { name: factory, jndiName: jms/factory, subdeployment: onMs1, serverAffinityEnabled: false }
        distributedQueues:
          - { name: orders, jndiName: jms/orders, subdeployment: everywhere, deliveryMode: Non-Persistent }
  clients:
    producers:
      - { name: web-shop, factory: jms/factory, destination: jms/orders, count: 90, everyMs: 1000, body: "Order {n}" }
    consumers:
      - { name: packer, factory: jms/factory, destination: jms/orders, instances: 2, workMs: 600 }
