format: 1
title: Missed while away
explanation: |
  The archive subscribes to the news. After the fourth story it is closed for an upgrade, and it returns after the tenth.
  All ten were [[persistent]], yet six are nowhere to be found.
prediction:
  question: A colleague would force persistence with the topic's Delivery Mode override. How many would the archive have then?
  choices: [Still 4, All 10]
  answer: 1
  reason: They were persistent already. That protects a message that is being kept for someone, and these were kept for no one.
tasks:
  - text: Press **Play** to see the symptom.
    goals:
      - { text: Ten stories are published, expect: { producers: { newsroom: { sent: 10 } } } }
      - { text: The archive is back with 4, expect: { consumers: { archive: { acknowledged: 4 } }, destinations: { news: { consumers: 1, current: 0 } } } }
    steps: [{ do: play, forMs: 7000 }]
  - text: The upgrade cannot be avoided. See that the archive misses nothing. Press **Restart** to try a fix.
    lasting: true
    goals:
      - { text: The archive has all 10, expect: { consumers: { archive: { acknowledged: 10 } } } }
    hints:
      - Watch the row inside the topic when the archive closes.
      - A [[durable subscription]] needs a {{consumer archive:subscription}} name and a {{consumer archive:clientId}}.
    solution: Give {{consumer archive}} a {{consumer archive:subscription}} name and a {{consumer archive:clientId}}, and restart.
    steps:
      - { do: set, kind: consumer, name: archive, attributes: { subscription: allNews, clientId: archive } }
      - { do: restart }
      - { do: play, forMs: 9000 }
takeaway: A topic keeps messages only for subscriptions that exist. A durable one must be made before the first message that you care about.
rules:
  mayChange:
    consumer archive: [subscription, subscribeWith, clientId, factory]
proofs:
  - of: the prediction
    steps: [{ do: set, kind: topic, name: news, attributes: { deliveryMode: Persistent } }, { do: play, forMs: 20000 }]
    expect: { consumers: { archive: { acknowledged: 4 } } }
  - of: what is kept meanwhile
    steps: [{ do: set, kind: consumer, name: archive, attributes: { subscription: allNews, clientId: archive } }, { do: play, forMs: 5900 }]
    expect: { destinations: { news: { current: 6 } } }
scenario:
  domain:
    servers: [{ name: ms1 }]
    stores: [{ name: store1, target: ms1 }]
    jmsServers: [{ name: jms1, target: ms1, store: store1 }]
    modules:
      - name: shop
        targets: [ms1]
        subdeployments: [{ name: onJms1, targets: [jms1] }]
        topics:
          - { name: news, jndiName: jms/news, subdeployment: onJms1 }
  clients:
    producers:
      - { name: newsroom, destination: jms/news, count: 10, everyMs: 500, startMs: 300, body: "Story {n}" }
    consumers:
      - { name: archive, destination: jms/news, workMs: 200 }
  script:
    - { atMs: 2200, do: stopClient, client: archive }
    - { atMs: 6000, do: startClient, client: archive }
