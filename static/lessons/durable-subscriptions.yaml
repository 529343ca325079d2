format: 1
title: Durable subscriptions
explanation: |
  A topic keeps messages for [[subscriptions]], not for consumers. An ordinary subscription ends when its consumer closes.
  A [[durable subscription]] has a name and a [[client ID]], and stays until somebody deletes it.

  Here {{consumer archive}} is durable and {{consumer screen}} is not. Both have seen the two morning stories.
prediction:
  question: Both go away, four persistent stories are published, and both come back. Who gets the four?
  choices:
    - Both, since the stories are persistent
    - Only the archive
    - Neither
  answer: 2
  reason: Persistence protects a message that is being kept. For the screen nothing was kept, because its subscription had ended.
  revealAfter: 2
tasks:
  - text: Press **Play**. Stop both subscribers, and then start {{producer evening-news}}. Watch the rows inside the topic.
    goals:
      - { text: Nobody is connected to the topic, expect: { destinations: { news: { consumers: 0 } } } }
      - { text: Four stories are kept, expect: { destinations: { news: { current: { atLeast: 4 } } } } }
    hints:
      - Select each client. **Stop** and **Start** are on its **Monitoring** page.
      - If the evening news went out too early, press **Start again** on that producer.
    solution: Stop {{consumer archive}} and {{consumer screen}}, and start {{producer evening-news}}.
    steps:
      - { do: stopClient, client: archive }
      - { do: stopClient, client: screen }
      - { do: startClient, client: evening-news }
      - { do: play, forMs: 3000 }
  - text: Start both subscribers again, and compare their counts.
    goals:
      - { text: Both are connected, expect: { destinations: { news: { consumers: 2 } } } }
      - { text: Nothing is kept any more, expect: { destinations: { news: { current: 0, pending: 0 } } } }
    hints:
      - Press **Start** on {{consumer archive}} and on {{consumer screen}}.
    solution: Start both. The archive finds its subscription again by client ID and name.
    steps:
      - { do: startClient, client: archive }
      - { do: startClient, client: screen }
      - { do: play, forMs: 2000 }
  - text: The archive is retired. Stop it, publish some more, and see its backlog grow. Then put an end to that.
    goals:
      - { text: Only the screen is connected, expect: { destinations: { news: { consumers: 1 } } } }
      - { text: The backlog was thrown away, expect: { ledger: { lost: { atLeast: 1 } }, destinations: { news: { current: 0 } } } }
    hints:
      - Stopping a consumer does not unsubscribe it.
      - Select {{topic news}}. Its **Monitoring** page lists the subscriptions, each with a button that deletes it.
    solution: Stop the archive, send a story, and delete the subscription `allNews` on the topic's **Monitoring** page.
    steps:
      - { do: stopClient, client: archive }
      - { do: send, client: evening-news, count: 2 }
      - { do: play, forMs: 1000 }
      - { do: deleteSubscription, destination: news, subscription: allNews, clientId: archive }
takeaway: A durable subscription misses nothing, and never gives up. One that has been forgotten fills the store, so unsubscribe when you retire an application.
rules:
  mayDeleteMessages: true
proofs:
  - of: the prediction
    steps:
      - { do: stopClient, client: archive }
      - { do: stopClient, client: screen }
      - { do: startClient, client: evening-news }
      - { do: play, forMs: 5000 }
      - { do: startClient, client: archive }
      - { do: startClient, client: screen }
      - { do: play, forMs: 5000 }
    expect: { consumers: { archive: { acknowledged: 6 }, screen: { acknowledged: 2 } } }
startAtMs: 1000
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
      - { name: morning-news, destination: jms/news, count: 2, everyMs: 100, body: "Morning story {n}" }
      - { name: evening-news, destination: jms/news, count: 4, everyMs: 500, autoStart: false, body: "Evening story {n}" }
    consumers:
      - { name: archive, destination: jms/news, clientId: archive, subscription: allNews, workMs: 300 }
      - { name: screen, destination: jms/news, workMs: 300 }
