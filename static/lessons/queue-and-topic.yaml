format: 1
title: Queue and topic
explanation: |
  A [[producer]] never talks to a [[consumer]]. It sends to a destination, and the kind of destination decides who
  gets the message.

  - A [[queue]] keeps each message until **one** consumer takes it.
  - A [[topic]] gives a copy to **every** [[subscription]] that exists when the message is published.
prediction:
  question: Six orders go to a queue with two packers. Six stories go to a topic with two screens. How many does each get?
  choices:
    - Each packer 6, each screen 6
    - Each packer 3, each screen 6
    - Each packer 3, each screen 3
  answer: 2
  reason: The packers compete for the queue's messages. Each screen has a subscription, and so a copy, of its own.
tasks:
  - text: Press **Play** at the bottom left, and watch both destinations.
    goals:
      - { text: Both packers have worked, expect: { consumers: { packer1: { acknowledged: { atLeast: 3 } }, packer2: { acknowledged: { atLeast: 3 } } } } }
      - { text: The first screen has shown all the stories, expect: { consumers: { screen1: { acknowledged: { atLeast: 6 } } } } }
    steps: [{ do: play, forMs: 6000 }]
  - text: A third screen is switched on late. Start {{consumer screen3}}, see what it gets, and then publish one more story.
    goals:
      - { text: The late screen has shown a story, expect: { consumers: { screen3: { acknowledged: { atLeast: 1 } } } } }
    hints:
      - Select a client on the stage. Its **Monitoring** page in the inspector has the buttons.
      - The six old stories are gone. Select {{producer newsroom}} and press **Send**.
    solution: Press **Start** on {{consumer screen3}}, then **Send** on {{producer newsroom}}. It gets only the new story.
    steps:
      - { do: startClient, client: screen3 }
      - { do: send, client: newsroom }
      - { do: play, forMs: 1000 }
  - text: Does a queue forget as well? Stop both packers, and send three more orders.
    goals:
      - { text: No packer is connected, expect: { destinations: { orders: { consumers: 0 } } } }
      - { text: Three orders wait in the queue, expect: { destinations: { orders: { current: { atLeast: 3 } } } } }
    hints:
      - Press **Stop** on {{consumer packer1}} and on {{consumer packer2}}. Then use **Send now** on {{producer web-shop}}.
    solution: Stop both packers, then send 3 from {{producer web-shop}}.
    steps:
      - { do: stopClient, client: packer1 }
      - { do: stopClient, client: packer2 }
      - { do: send, client: web-shop, count: 3 }
      - { do: play, forMs: 1000 }
takeaway: Use a queue for work that must be done once, whenever a worker is there. Use a topic for news that everyone who is listening should hear.
proofs:
  - of: the prediction
    steps: [{ do: play, forMs: 9000 }]
    expect: { consumers: { packer1: { acknowledged: 3 }, packer2: { acknowledged: 3 }, screen1: { acknowledged: 6 }, screen2: { acknowledged: 6 } } }
  - of: the late screen
    steps: [{ do: play, forMs: 9000 }, { do: startClient, client: screen3 }, { do: play, forMs: 9000 }]
    expect: { consumers: { screen3: { delivered: 0 } } }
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
          - { name: orders, jndiName: jms/orders, subdeployment: onJms1 }
        topics:
          - { name: news, jndiName: jms/news, subdeployment: onJms1 }
  clients:
    producers:
      - { name: web-shop, destination: jms/orders, count: 6, everyMs: 800, startMs: 200, body: "Order {n}" }
      - { name: newsroom, destination: jms/news, count: 6, everyMs: 800, startMs: 600, body: "Story {n}" }
    consumers:
      - { name: packer1, destination: jms/orders, workMs: 300 }
      - { name: packer2, destination: jms/orders, workMs: 300 }
      - { name: screen1, destination: jms/news, workMs: 300 }
      - { name: screen2, destination: jms/news, workMs: 300 }
      - { name: screen3, destination: jms/news, workMs: 300, autoStart: false }
