format: 1
name: Unit-of-order
description: Two accounts keep only two of three tellers busy, as each account's payments go one at a time.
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
      connectionFactories:
        - { name: factory, jndiName: jms/factory, messagesMaximum: 1 }
      queues:
        - { name: payments, jndiName: jms/payments, subdeployment: onJms1 }
clients:
  producers:
    - { name: bank, destination: jms/payments, unitOfOrder: "account-A,account-B", count: 120, everyMs: 500 }
  consumers:
    - { name: teller1, factory: jms/factory, destination: jms/payments, workMs: 1400 }
    - { name: teller2, factory: jms/factory, destination: jms/payments, workMs: 1400 }
    - { name: teller3, factory: jms/factory, destination: jms/payments, workMs: 1400 }
# Sixty payments of one account, one after the other, take 84 s. Three tellers at once would be done after 61 s.
untilMs: 84000
expect:
  ledger: { consumed: 119 }
controls:
  - label: Keep each account in order
    type: switch
    kind: producer
    name: bank
    attribute: unitOfOrder
    whenOn:
      value: "account-A,account-B"
      caption: New payments belong to their account's unit-of-order, of which only one message is out at a time.
    whenOff:
      caption: New payments belong to no unit, so any free teller takes the next, in whatever order they finish.
# Mending these would only crowd the example. A real domain should not accept them.
accepted:
  no-redelivery-limit: [payments]
  no-quota: [jms1]
