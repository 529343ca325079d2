format: 1
name: Request, reply and forward
description: The pricer answers each request on a temporary queue, and forwards it to be audited.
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
      queues:
        - { name: quotes, jndiName: jms/quotes, subdeployment: onJms1 }
        - { name: audit, jndiName: jms/audit, subdeployment: onJms1 }
clients:
  producers:
    - { name: web-shop, destination: jms/quotes, replyTo: temporary, count: 300, everyMs: 2000, body: "Quote {n}?" }
  consumers:
    - { name: pricer, destination: jms/quotes, reply: true, forwardTo: jms/audit, workMs: 600 }
    - { name: auditor, destination: jms/audit, workMs: 600 }
expect:
  producers:
    web-shop: { sent: 300, replies: 300 }
  consumers:
    auditor: { acknowledged: 300 }
controls:
  - label: auditor runs
    type: switch
    whenOn:
      steps: [{ do: startClient, client: auditor }]
      caption: The auditor works off what has waited for it.
    whenOff:
      steps: [{ do: stopClient, client: auditor }]
      caption: Copies wait in the audit queue, and replies still come.
  - label: pricer runs
    type: switch
    whenOn:
      steps: [{ do: startClient, client: pricer }]
      caption: The pricer answers the requests that have waited.
    whenOff:
      steps: [{ do: stopClient, client: pricer }]
      caption: Requests wait in the queue, and no reply comes.
# Mending these would only crowd the example. A real domain should not accept them.
accepted:
  no-redelivery-limit: [quotes, audit]
  no-quota: [jms1]
