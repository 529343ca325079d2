# One publisher, ten subscribers.
name: topic
domain:
  servers: [{ name: ms1 }]
  jmsServers: [{ name: jms1, target: ms1 }]
  modules:
    - name: bench
      targets: [ms1]
      subdeployments: [{ name: here, targets: [jms1] }]
      topics: [{ name: bench, jndiName: jms/bench, subdeployment: here }]
clients:
  producers:
    - { name: sender, factory: weblogic.jms.ConnectionFactory, server: ms1, destination: jms/bench, count: 1000000, everyMs: 1, deliveryMode: Non-Persistent, bodyType: Bytes, bodyBytes: 256 }
  consumers:
    - { name: c0, destination: jms/bench }
    - { name: c1, destination: jms/bench }
    - { name: c2, destination: jms/bench }
    - { name: c3, destination: jms/bench }
    - { name: c4, destination: jms/bench }
    - { name: c5, destination: jms/bench }
    - { name: c6, destination: jms/bench }
    - { name: c7, destination: jms/bench }
    - { name: c8, destination: jms/bench }
    - { name: c9, destination: jms/bench }
untilMs: 1000000
expect:
  producers:
    sender: { sent: 1000000, failed: 0 }
  ledger: { consumed: 10000000, waiting: 0, inFlight: 0, lost: 0 }
  errors: []
