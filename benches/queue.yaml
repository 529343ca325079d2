# One producer, one consumer.
name: queue
domain:
  servers: [{ name: ms1 }]
  jmsServers: [{ name: jms1, target: ms1 }]
  modules:
    - name: bench
      targets: [ms1]
      subdeployments: [{ name: here, targets: [jms1] }]
      queues: [{ name: bench, jndiName: jms/bench, subdeployment: here }]
clients:
  producers:
    - { name: sender, factory: weblogic.jms.ConnectionFactory, server: ms1, destination: jms/bench, count: 5000000, everyMs: 1, deliveryMode: Non-Persistent, bodyType: Bytes, bodyBytes: 256 }
  consumers:
    - { name: c0, destination: jms/bench }
untilMs: 5000000
expect:
  producers:
    sender: { sent: 5000000, failed: 0 }
  ledger: { consumed: 5000000, waiting: 0, inFlight: 0, lost: 0 }
  errors: []
