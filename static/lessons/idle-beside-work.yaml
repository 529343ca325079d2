format: 1
title: Idle beside waiting work
explanation: |
  Eight jobs were queued. The first listener hangs on its first job, waiting for a database. You start a healthy one to take
  over the other seven, and it gets nothing at all.
prediction:
  question: A colleague would start a third listener. How many jobs would that one get?
  choices: [All 7, About half of them, None]
  answer: 3
  reason: The queue has nothing left to give. All eight jobs are [[pending]], so they already belong to someone.
tasks:
  - text: Press **Play** to see the symptom.
    goals:
      - { text: Both listeners are connected, expect: { destinations: { jobs: { consumers: 2 } } } }
      - { text: "Current is 0, Pending is 8", expect: { destinations: { jobs: { current: 0, pending: 8 } }, consumers: { healthy: { delivered: 0 } } } }
    steps: [{ do: play, forMs: 4000 }]
  - text: Listeners will hang again. See that one that does holds up only its own job. Press **Restart** to try a fix.
    lasting: true
    goals:
      - { text: The healthy listener has done 7, expect: { consumers: { healthy: { acknowledged: 7 } } } }
      - { text: Only the hung job is pending, expect: { destinations: { jobs: { pending: 1 } } } }
    hints:
      - Look at the row of slots on the card of {{consumer hung}}.
      - The size of that [[pipeline]] is set on {{connectionFactory factory}}, under **Client**.
    solution: Set the factory's {{connectionFactory factory:messagesMaximum}} to 1, and restart.
    steps:
      - { do: set, kind: connectionFactory, name: factory, attributes: { messagesMaximum: 1 } }
      - { do: restart }
      - { do: play, forMs: 6000 }
takeaway: The server pushes up to ten messages ahead to a listener, and nobody else can have those. That is fast for short jobs. For long or uneven ones, set Messages Maximum to 1.
proofs:
  - of: the prediction
    steps: [{ do: duplicate, kind: consumer, name: healthy, to: third }, { do: play, forMs: 60000 }]
    expect: { consumers: { third: { delivered: 0 } } }
scenario:
  domain:
    servers: [{ name: ms1 }]
    stores: [{ name: store1, target: ms1 }]
    jmsServers: [{ name: jms1, target: ms1, store: store1 }]
    modules:
      - name: shop
        targets: [ms1]
        subdeployments: [{ name: onJms1, targets: [jms1] }]
        connectionFactories:
          - { name: factory, jndiName: jms/factory }
        queues:
          - { name: jobs, jndiName: jms/jobs, subdeployment: onJms1 }
  clients:
    producers:
      - { name: planner, destination: jms/jobs, count: 8, everyMs: 100, body: "Job {n}" }
    consumers:
      - { name: hung, factory: jms/factory, destination: jms/jobs, startMs: 1200, workMs: 100000000000 }
      - { name: healthy, factory: jms/factory, destination: jms/jobs, startMs: 2500, workMs: 400 }
