# One producer, one queue, ten consumers that each select a tenth.
name: selector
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
    - { name: sender, factory: weblogic.jms.ConnectionFactory, server: ms1, destination: jms/bench, count: 5000000, everyMs: 1, deliveryMode: Non-Persistent, bodyType: Bytes, bodyBytes: 256, properties: { bucket: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9] } }
  consumers:
    - { name: c0, destination: jms/bench, selector: bucket = 0 }
    - { name: c1, destination: jms/bench, selector: bucket = 1 }
    - { name: c2, destination: jms/bench, selector: bucket = 2 }
    - { name: c3, destination: jms/bench, selector: bucket = 3 }
    - { name: c4, destination: jms/bench, selector: bucket = 4 }
    - { name: c5, destination: jms/bench, selector: bucket = 5 }
    - { name: c6, destination: jms/bench, selector: bucket = 6 }
    - { name: c7, destination: jms/bench, selector: bucket = 7 }
    - { name: c8, destination: jms/bench, selector: bucket = 8 }
    - { name: c9, destination: jms/bench, selector: bucket = 9 }
untilMs: 5000000
expect:
  producers:
    sender: { sent: 5000000, failed: 0 }
  ledger: { consumed: 5000000, waiting: 0, inFlight: 0, lost: 0 }
  errors: []
