format: 1
title: Client ID in use
explanation: |
  To get a [[durable subscription]] working, somebody put the [[client ID]] `app` on the application's
  [[connection factory]]. The subscriber is happy. Since then nothing has been published.
prediction:
  question: The publisher subscribes to nothing. Does the factory's client ID matter to it?
  choices: ["No, the ID is only for subscribers", "Yes, its connection is refused", "Yes, it throws the subscriber out"]
  answer: 2
  reason: Every connection from the factory gets the ID, whatever it is for. A restricted ID admits one connection in the cluster, and the first keeps it.
tasks:
  - text: Press **Play** to see the symptom.
    goals:
      - { text: The publisher is refused, expect: { errors: [{ client: newsroom, exception: InvalidClientIDException }] } }
      - { text: Nothing is published, expect: { producers: { newsroom: { sent: 0, failed: { atLeast: 5 } } } } }
    steps: [{ do: play, forMs: 5000 }]
  - text: Get the news flowing to {{consumer archive1}}. Press **Restart** to try a fix.
    lasting: true
    goals:
      - { text: Ten stories are published, expect: { producers: { newsroom: { sent: 10 } } } }
      - { text: Ten are archived, expect: { ledger: { consumed: 10 } } }
    hints:
      - The publisher needs no client ID. Does it need this {{producer newsroom:factory}}?
    solution: Let {{producer newsroom}} use `weblogic.jms.ConnectionFactory`, which has no client ID, and restart.
    steps:
      - { do: set, kind: producer, name: newsroom, attributes: { factory: weblogic.jms.ConnectionFactory } }
      - { do: restart }
      - { do: play, forMs: 5000 }
  - text: A second archiver is to share the subscription. Turn on the {{consumer archive2:autoStart}} of {{consumer archive2}}, get it accepted, and press **Restart**.
    lasting: true
    goals:
      - { text: The first has archived 5, expect: { consumers: { archive1: { acknowledged: 5 } } } }
      - { text: The second has archived 5, expect: { consumers: { archive2: { acknowledged: 5 } } } }
    hints:
      - Two policies on {{connectionFactory factory}} stand in the way, both under **Client**. One is about the ID, and one about the subscription.
    solution: Set {{connectionFactory factory:clientIdPolicy}} to Unrestricted and {{connectionFactory factory:subscriptionSharingPolicy}} to Sharable, and restart.
    steps:
      - { do: set, kind: consumer, name: archive2, attributes: { autoStart: true } }
      - { do: set, kind: connectionFactory, name: factory, attributes: { clientIdPolicy: Unrestricted, subscriptionSharingPolicy: Sharable } }
      - { do: restart }
      - { do: play, forMs: 5000 }
takeaway: A factory with a restricted client ID is good for exactly one connection. Keep it for that subscriber alone.
rules:
  mayChange:
    producer newsroom: [factory, clientId]
    consumer archive1: [factory, clientId]
    consumer archive2: [factory, clientId, autoStart]
proofs:
  - of: the prediction
    steps: [{ do: play, forMs: 9000 }]
    expect: { producers: { newsroom: { sent: 0 } }, destinations: { news: { consumers: 1 } } }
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
          - { name: factory, jndiName: jms/factory, clientId: app }
        topics:
          - { name: news, jndiName: jms/news, subdeployment: onJms1 }
  clients:
    producers:
      - { name: newsroom, factory: jms/factory, destination: jms/news, count: 10, everyMs: 400, startMs: 500, body: "Story {n}" }
    consumers:
      - { name: archive1, factory: jms/factory, destination: jms/news, subscription: allNews, workMs: 200 }
      - { name: archive2, factory: jms/factory, destination: jms/news, subscription: allNews, workMs: 200, autoStart: false }
