format: 1
title: Priority is ignored
explanation: |
  Four jobs are queued before the worker begins. The third is urgent, and is sent with priority 9; the others have the
  usual 4. The worker takes one each second from 3 s on, and gets the urgent one third.
prediction:
  question: A colleague thinks that the scale runs the other way, and would send the urgent job with priority 0. When would it come?
  choices: [First, Still third, Last]
  answer: 2
  reason: 9 is the most urgent. But this queue does not look at priorities at all.
tasks:
  - text: Press **Play** to see the symptom. **Hands-on**, at the bottom right, shows what the worker receives.
    goals:
      - { text: The urgent job came third, expect: { transcripts: { worker: [{ atMs: 5000, result: 'TextMessage ID:3 "Urgent"' }] } } }
    steps: [{ do: play, forMs: 7000 }]
  - text: Make the queue respect priority. Press **Restart** to try a fix.
    lasting: true
    goals:
      - { text: The urgent job came first, expect: { transcripts: { worker: [{ atMs: 3000, result: 'TextMessage ID:3 "Urgent"' }] } } }
      - text: The others kept their order
        expect: { transcripts: { worker: [{ atMs: 4000, result: 'TextMessage ID:1 "Routine 1"' }, { atMs: 5000, result: 'TextMessage ID:2 "Routine 2"' }, { atMs: 6000, result: 'TextMessage ID:4 "Routine 3"' }] } }
    hints:
      - A WebLogic destination is first in, first out, unless it is told how to sort.
      - "{{add destinationKey}} to the module."
      - A key does nothing until the queue lists it in its {{queue jobs:destinationKeys}}.
    solution: Add a [[destination key]] on `JMSPriority`, Descending. List it in the queue's {{queue jobs:destinationKeys}}, and restart.
    steps:
      - { do: add, kind: destinationKey, name: urgentFirst, attributes: { property: JMSPriority, sortOrder: Descending } }
      - { do: set, kind: queue, name: jobs, attributes: { destinationKeys: [urgentFirst] } }
      - { do: restart }
      - { do: play, forMs: 7000 }
takeaway: Mind the direction, for the default, Ascending, puts urgent messages last. And only waiting messages are sorted. A consumer that keeps pace still sees them as they arrive.
proofs:
  - of: the prediction
    steps: [{ do: set, kind: producer, name: alarm, attributes: { priority: 0 } }, { do: play, forMs: 7000 }]
    expect: { transcripts: { worker: [{ atMs: 5000, result: 'TextMessage ID:3 "Urgent"' }] } }
  - of: an ascending key
    steps:
      - { do: add, kind: destinationKey, name: key, attributes: { property: JMSPriority } }
      - { do: set, kind: queue, name: jobs, attributes: { destinationKeys: [key] } }
      - { do: restart }
      - { do: play, forMs: 7000 }
    expect: { transcripts: { worker: [{ atMs: 6000, result: 'TextMessage ID:3 "Urgent"' }] } }
scenario:
  domain:
    servers: [{ name: ms1 }]
    stores: [{ name: store1, target: ms1 }]
    jmsServers: [{ name: jms1, target: ms1, store: store1 }]
    modules:
      - name: shop
        targets: [ms1]
        subdeployments: [{ name: onJms1, targets: [jms1] }]
        queues:
          - { name: jobs, jndiName: jms/jobs, subdeployment: onJms1 }
  clients:
    producers:
      - { name: planner, destination: jms/jobs, count: 3, everyMs: 800, startMs: 200, body: "Routine {n}" }
      - { name: alarm, destination: jms/jobs, count: 1, startMs: 1400, priority: 9, body: Urgent }
  script:
    - { atMs: 0, do: call, client: worker, method: lookup, factory: weblogic.jms.ConnectionFactory }
    - { atMs: 0, do: call, client: worker, method: lookup, destination: jms/jobs }
    - { atMs: 0, do: call, client: worker, method: createConnection }
    - { atMs: 0, do: call, client: worker, method: createSession, mode: Auto }
    - { atMs: 0, do: call, client: worker, method: createConsumer }
    - { atMs: 0, do: call, client: worker, method: start }
    - { atMs: 3000, do: call, client: worker, method: receiveNoWait }
    - { atMs: 4000, do: call, client: worker, method: receiveNoWait }
    - { atMs: 5000, do: call, client: worker, method: receiveNoWait }
    - { atMs: 6000, do: call, client: worker, method: receiveNoWait }
