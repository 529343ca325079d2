format: 1
title: Some sends fail, others do not
explanation: |
  `ms1` is shut down for maintenance. That should be safe, as the [[distributed queue]] has a member on `ms2` too. Most
  sends do go there. But every payment in the [[unit-of-order]] `account-7` fails.
prediction:
  question: A colleague would have the bank send the payments again until they get through. Would they, with `ms1` still down?
  choices: ["Yes, every second try", "Yes, once the cluster has noticed", "No, never"]
  answer: 3
  reason: A unit's member follows from its name and the configured members, running or not. Another member could overtake what still waits on the first.
tasks:
  - text: Press **Play** to see the symptom. Select {{producer bank}} for the exception.
    goals:
      - { text: Three payments have failed, expect: { producers: { bank: { failed: { atLeast: 3 } } }, errors: [{ exception: JMSOrderException }] } }
      - { text: Three other sends reached the second member, expect: { destinations: { jms2@payments: { received: { atLeast: 3 } } } } }
    steps: [{ do: play, forMs: 4000 }]
  - text: Get the three payments to their own member. Then press **Start again** on {{producer bank}} to send them anew.
    goals:
      - { text: The first attempt had failed, expect: { producers: { bank: { failed: { atLeast: 3 } } } } }
      - { text: The bank has sent three, expect: { producers: { bank: { sent: { atLeast: 3 } } } } }
      - { text: They are on the unit's own member, expect: { destinations: { jms1@payments: { current: { atLeast: 3 } } } } }
    hints:
      - The unit needs its member, but the member does not need `ms1`.
      - Select {{jmsServer jms1}}. It is on a migratable target, so its **Monitoring** page offers **Migrate to**.
    solution: "[[Migrate|migration]] {{jmsServer jms1}} to `ms2`, or start `ms1`. Then send again."
    steps:
      - { do: migrate, jmsServer: jms1, to: ms2 }
      - { do: startClient, client: bank }
      - { do: play, forMs: 3000 }
takeaway: With unit-of-order, a second member gives capacity but no availability; that takes migration. Removing the member from the configuration also stops the errors, but gives up the order against the messages it holds.
proofs:
  - of: the prediction
    steps: [{ do: play, forMs: 60000 }, { do: startClient, client: bank }, { do: play, forMs: 4000 }]
    expect: { producers: { bank: { sent: 0, failed: 6 } } }
  - of: removing the member
    steps:
      - { do: play, forMs: 4000 }
      - { do: remove, kind: jmsServer, name: jms1 }
      - { do: startClient, client: bank }
      - { do: play, forMs: 4000 }
    expect: { destinations: { jms2@payments: { received: 6 } } }
scenario:
  domain:
    clusters: [{ name: cluster1 }]
    servers:
      - { name: ms1, cluster: cluster1 }
      - { name: ms2, cluster: cluster1 }
    migratableTargets: [{ name: movable1, userPreferredServer: ms1 }]
    stores:
      - { name: store1, target: movable1 }
      - { name: store2, target: ms2 }
    jmsServers:
      - { name: jms1, target: movable1, store: store1 }
      - { name: jms2, target: ms2, store: store2 }
    modules:
      - name: shop
        targets: [cluster1]
        subdeployments: [{ name: everywhere, targets: [jms1, jms2] }]
        distributedQueues:
          - { name: payments, jndiName: jms/payments, subdeployment: everywhere }
  clients:
    producers:
      - { name: bank, server: ms2, destination: jms/payments, unitOfOrder: account-7, count: 3, everyMs: 700, startMs: 1200, body: "Payment {n}" }
      - { name: web-shop, server: ms2, destination: jms/payments, count: 3, everyMs: 700, startMs: 1500, body: "Refund {n}" }
  script:
    - { atMs: 500, do: shutdown, server: ms1 }
