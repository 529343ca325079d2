format: 1
title: Three ways across
explanation: |
  Three tills in a branch report to head office. The first uses [[store-and-forward]]. The second sends to a local queue,
  which a [[messaging bridge]] empties. The third looks up head office's own queue through a [[foreign server]].

  Each sends ten sales. Head office is down from 3.5 s to 8.5 s.
prediction:
  question: Which tills get all ten sales to head office?
  choices: [All three, All but the foreign server's, Only store-and-forward]
  answer: 2
  reason: The agent and the bridge's queue keep messages in the branch. A foreign server is only a name, so its till talks to head office itself.
tasks:
  - text: Press **Play**, and watch where the sales wait. The bridge is the last to catch up.
    goals:
      - { text: The agent has forwarded ten, expect: { destinations: { by-agent: { received: { atLeast: 10 } } } } }
      - { text: So has the bridge, expect: { bridges: { bridge1: { forwarded: { atLeast: 10 } } } } }
    steps: [{ do: play, forMs: 20000 }]
  - text: Head office was back after 5 s, and the bridge stayed away for 15. Have no sale wait more than 8 s for it, and press **Restart**.
    lasting: true
    goals:
      - { text: The bridge has forwarded ten, expect: { bridges: { bridge1: { forwarded: { atLeast: 10 } } } } }
      - text: None took over 8 s to leave its queue
        expect: { destinations: { outbox: { latency: { endToEndMs: { max: { atMost: 8000 } } } } } }
    hints:
      - Select {{messagingBridge bridge1}} during the outage, and read why it waits.
      - Each failed attempt adds {{messagingBridge bridge1:reconnectDelayIncrease}} to the next wait.
    solution: Set {{messagingBridge bridge1:reconnectDelayMinimum}} to 2 and {{messagingBridge bridge1:reconnectDelayIncrease}} to 0, and restart.
    steps:
      - { do: set, kind: messagingBridge, name: bridge1, attributes: { reconnectDelayMinimum: 2, reconnectDelayIncrease: 0 } }
      - { do: restart }
      - { do: play, forMs: 11000 }
  - text: The third till had five sales refused. Change it so that none is, and press **Restart**.
    lasting: true
    goals:
      - { text: It has sent ten and none failed, expect: { producers: { foreign-till: { sent: { atLeast: 10 }, failed: 0 } } } }
      - { text: Nothing waits in the branch, expect: { destinations: { outbox: { current: 0 }, agent1@imported: { current: 0, pending: 0 } } } }
    hints:
      - No setting of the foreign server helps. {{producer foreign-till}} needs a destination in the branch.
      - A factory and a destination must be of the same place, so change its factory too.
    solution: Set {{producer foreign-till:destination}} to `jms/outbox`, and {{producer foreign-till:factory}} to `weblogic.jms.ConnectionFactory`. Restart.
    steps:
      - { do: set, kind: producer, name: foreign-till, attributes: { destination: jms/outbox, factory: weblogic.jms.ConnectionFactory } }
      - { do: restart }
      - { do: play, forMs: 20000 }
rules:
  mayChange:
    producer foreign-till: [destination, factory]
takeaway: Store-and-forward and a bridge let a sender outlast an outage; only the bridge also reaches other vendors. A foreign server buffers nothing, so it suits a consumer, which can simply connect again.
proofs:
  - of: the prediction
    steps: [{ do: play, forMs: 20000 }]
    expect:
      destinations: { by-agent: { received: 10 }, by-bridge: { received: 10 }, by-foreign: { received: 5 } }
      producers: { foreign-till: { failed: 5 } }
  - of: the second task
    steps: [{ do: play, forMs: 18000 }]
    expect: { bridges: { bridge1: { forwarded: 4, state: reconnecting } } }
scenario:
  domain:
    servers: [{ name: branch }, { name: headOffice }]
    jmsServers: [{ name: jms1, target: branch }, { name: jms2, target: headOffice }]
    safAgents: [{ name: agent1, target: branch, defaultRetryDelayBase: 2000, defaultRetryDelayMaximum: 2000 }]
    bridgeDestinations:
      - { name: from-outbox, destinationJNDIName: jms/outbox, connectionFactoryJNDIName: weblogic.jms.XAConnectionFactory }
      - { name: bridge-link, remote: headOffice, destinationJNDIName: jms/by-bridge, connectionFactoryJNDIName: weblogic.jms.XAConnectionFactory }
    messagingBridges:
      - { name: bridge1, targets: [branch], sourceDestination: from-outbox, targetDestination: bridge-link }
    modules:
      - name: central
        targets: [headOffice]
        subdeployments: [{ name: onJms2, targets: [jms2] }]
        queues:
          - { name: by-agent, jndiName: jms/by-agent, subdeployment: onJms2 }
          - { name: by-bridge, jndiName: jms/by-bridge, subdeployment: onJms2 }
          - { name: by-foreign, jndiName: jms/by-foreign, subdeployment: onJms2 }
      - name: outpost
        targets: [branch]
        subdeployments: [{ name: onJms1, targets: [jms1] }]
        queues: [{ name: outbox, jndiName: jms/outbox, subdeployment: onJms1 }]
        safRemoteContexts: [{ name: agent-link, remote: headOffice }]
        safImportedDestinations: [{ name: imports, safRemoteContext: agent-link }]
        safQueues: [{ name: imported, importedDestinations: imports, remoteJNDIName: jms/by-agent, localJNDIName: jms/imported }]
        foreignServers: [{ name: foreign-link, remote: headOffice }]
        foreignConnectionFactories: [{ name: far-factory, foreignServer: foreign-link, localJNDIName: far/factory, remoteJNDIName: weblogic.jms.ConnectionFactory }]
        foreignDestinations: [{ name: far-sales, foreignServer: foreign-link, localJNDIName: far/sales, remoteJNDIName: jms/by-foreign }]
  clients:
    producers:
      - { name: agent-till, server: branch, destination: jms/imported, count: 10, everyMs: 1000 }
      - { name: bridge-till, server: branch, destination: jms/outbox, count: 10, everyMs: 1000 }
      - { name: foreign-till, server: branch, destination: far/sales, factory: far/factory, count: 10, everyMs: 1000 }
  script:
    - { atMs: 3500, do: crash, server: headOffice }
    - { atMs: 8500, do: start, server: headOffice }
