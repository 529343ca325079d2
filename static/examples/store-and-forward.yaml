format: 1
name: Store-and-forward
description: The link is down from 5 s to 13 s, yet every send succeeds and the agent catches up.
domain:
  servers:
    - { name: branch }
    - { name: headOffice }
  jmsServers:
    - { name: jms1, target: headOffice }
  safAgents:
    - { name: agent1, target: branch, defaultRetryDelayBase: 2000, defaultRetryDelayMaximum: 2000 }
  modules:
    - name: central
      targets: [headOffice]
      subdeployments:
        - { name: onJms1, targets: [jms1] }
      queues:
        - { name: sales, jndiName: jms/sales, subdeployment: onJms1 }
    - name: outpost
      targets: [branch]
      safRemoteContexts:
        - { name: wan, remote: headOffice, latencyMs: 200 }
      safImportedDestinations:
        - { name: imports, safRemoteContext: wan }
      safQueues:
        - { name: outbox, importedDestinations: imports, remoteJNDIName: jms/sales, localJNDIName: jms/outbox }
clients:
  producers:
    - { name: till, server: branch, destination: jms/outbox, count: 300, everyMs: 800 }
  consumers:
    - { name: books, server: headOffice, destination: jms/sales, workMs: 300 }
script:
  - { atMs: 5000, do: cutLink, link: wan }
  - { atMs: 13000, do: mendLink, link: wan }
expect:
  producers:
    till: { sent: 300, failed: 0 }
  consumers:
    books: { acknowledged: 300 }
controls:
  - label: Cut the link
    type: button
    options:
      - label: Cut the link
        steps: [{ do: cutLink, link: wan }]
        caption: "Sends still succeed: the agent stores them, and tries the link every 2 s."
      - label: Mend the link
        steps: [{ do: mendLink, link: wan }]
        caption: At its next retry the agent forwards all that it has stored.
captions:
  - { atMs: 5000, kind: safRemoteContext, name: wan, text: "The link is cut. The till notices nothing, since its agent stores each sale." }
  - { atMs: 13000, kind: safQueue, name: outbox, text: "The link is mended, and at its next retry the agent forwards what it has stored." }
# Mending these would only crowd the example. A real domain should not accept them.
accepted:
  no-redelivery-limit: [sales]
  no-quota: [jms1]
