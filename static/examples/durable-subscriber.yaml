format: 1
name: Durable subscriber
description: Both subscribers leave from 5 s to 12 s, and only the durable one catches up.
domain:
  servers:
    - { name: ms1 }
  stores:
    - { name: store1, target: ms1 }
  jmsServers:
    - { name: jms1, target: ms1, store: store1 }
  modules:
    - name: shop
      targets: [ms1]
      subdeployments:
        - { name: onJms1, targets: [jms1] }
      topics:
        - { name: news, jndiName: jms/news, subdeployment: onJms1 }
clients:
  producers:
    - { name: newsroom, destination: jms/news, count: 300, everyMs: 1000, startMs: 500, body: "Story {n}" }
  consumers:
    - { name: archive, destination: jms/news, clientId: archive, subscription: allNews, workMs: 300 }
    - { name: screen, destination: jms/news, workMs: 300 }
script:
  - { atMs: 5000, do: stopClient, client: archive }
  - { atMs: 5000, do: stopClient, client: screen }
  - { atMs: 12000, do: startClient, client: archive }
  - { atMs: 12000, do: startClient, client: screen }
expect:
  consumers:
    archive: { acknowledged: 300 }
    screen: { acknowledged: 293 }
controls:
  - label: archive runs
    type: switch
    whenOn:
      steps: [{ do: startClient, client: archive }]
      caption: The archive is back, and gets every story that it missed.
    whenOff:
      steps: [{ do: stopClient, client: archive }]
      caption: The archive is away, and its durable subscription keeps collecting.
  - label: screen runs
    type: switch
    whenOn:
      steps: [{ do: startClient, client: screen }]
      caption: The screen is back, and sees only new stories.
    whenOff:
      steps: [{ do: stopClient, client: screen }]
      caption: The screen is away, and its subscription has gone with it.
captions:
  - { atMs: 5000, kind: topic, name: news, text: "Both subscribers leave. Only the durable subscription stays, and keeps collecting." }
  - { atMs: 12000, kind: consumer, name: archive, text: "Both are back. The archive catches up; the screen has missed those stories for good." }
# Mending these would only crowd the example. A real domain should not accept them.
accepted:
  no-redelivery-limit: [news]
  no-quota: [jms1]
