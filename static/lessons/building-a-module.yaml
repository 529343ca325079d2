format: 1
title: Building a module
explanation: |
  Two applications look up `jms/orders` in [[JNDI]] and find nothing. WebLogic needs four things before a queue exists:

  - A [[JMS server]] runs on one server and holds the messages.
  - A [[module]] groups the definitions, and is targeted to servers or a cluster.
  - A [[subdeployment]] says which JMS server gets a resource of that module.
  - The queue names the subdeployment, and has the JNDI name.
prediction:
  question: You leave out the subdeployment, so that the queue simply goes wherever its module goes. What happens?
  choices:
    - It works, as there is only one JMS server
    - Every JMS server gets a copy of the queue
    - The configuration is refused
  answer: 3
  reason: >-
    A plain queue lives on exactly one JMS server, and a module's target is a server, which may run many. [[Default targeting]]
    is for connection factories and distributed destinations.
  revealAfter: 2
tasks:
  - text: |
      Lay the ground, in this order. These links open the same dialogs as **Add** in the domain tree, which **Build** opens.

      - {{add jmsServer}} on `ms1`
      - {{add module}} targeted to `ms1`
      - {{add subdeployment}} targeted to your JMS server
    goals:
      - { text: There is a JMS server, expect: { resources: { jmsServers: { atLeast: 1 } } } }
      - { text: There is a module, expect: { resources: { modules: { atLeast: 1 } } } }
      - { text: There is a subdeployment, expect: { resources: { subdeployments: { atLeast: 1 } } } }
    hints:
      - Each dialog suggests the right target. The names are yours to choose.
    solution: Accept the suggestions of the three dialogs. The JMS server comes with a [[store]] for its persistent messages.
    steps:
      - { do: add, kind: store, name: store1, attributes: { target: ms1 } }
      - { do: add, kind: jmsServer, name: jms1, attributes: { target: ms1, store: store1 } }
      - { do: add, kind: module, name: module1, attributes: { targets: [ms1] } }
      - { do: add, kind: subdeployment, name: subdeployment1, attributes: { targets: [jms1] } }
  - text: Now {{add queue}} that the applications can find, and press **Play**.
    goals:
      - { text: The packer has finished three orders, expect: { consumers: { packer: { acknowledged: { atLeast: 3 } } } } }
    hints:
      - Clients never see a queue's name, only its **JNDI Name**.
      - They look up `jms/orders`. If your queue has another JNDI name, select it and change that on its **Configuration** page.
    solution: Add a queue with the JNDI name `jms/orders`. The clients try again each second, so they find it by themselves.
    steps:
      - { do: add, kind: queue, name: orders, attributes: { jndiName: jms/orders, subdeployment: subdeployment1 } }
      - { do: play, forMs: 5000 }
takeaway: >-
  Queue, subdeployment, JMS server, server: when a lookup fails, follow that chain. Applications know only the JNDI name, so
  you can move the queue without changing them.
proofs:
  - of: the prediction
    steps:
      - { do: add, kind: jmsServer, name: jms1, attributes: { target: ms1 } }
      - { do: add, kind: module, name: module1, attributes: { targets: [ms1] } }
      - { do: add, kind: queue, name: orders, attributes: { jndiName: jms/orders } }
    expect: { brokenRules: [TGT-7] }
scenario:
  domain:
    servers: [{ name: ms1 }]
  clients:
    producers:
      - { name: web-shop, server: ms1, destination: jms/orders, everyMs: 1000, body: "Order {n}" }
    consumers:
      - { name: packer, server: ms1, destination: jms/orders, workMs: 300 }
