format: 1
name: Store-and-forward
description: The link is down from 5 s to 13 s, yet every send succeeds and the agent catches up; cut the link yourself.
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
