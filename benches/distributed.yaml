# One producer, a distributed queue of eight members, a consumer on each.
name: distributed
domain:
  clusters: [{ name: c1, dynamicClusterSize: 8, serverNamePrefix: ms }]
  jmsServers: [{ name: jms, target: c1 }]
  modules:
    - name: bench
      targets: [c1]
      connectionFactories: [{ name: spread, jndiName: jms/spread, serverAffinityEnabled: false }]
      distributedQueues: [{ name: bench, jndiName: jms/bench }]
clients:
  producers:
    - { name: sender, factory: jms/spread, server: ms1, destination: jms/bench, count: 5000000, everyMs: 1, deliveryMode: Non-Persistent, bodyType: Bytes, bodyBytes: 256 }
  consumers:
    - { name: c1, destination: jms/bench, server: ms1 }
    - { name: c2, destination: jms/bench, server: ms2 }
    - { name: c3, destination: jms/bench, server: ms3 }
    - { name: c4, destination: jms/bench, server: ms4 }
    - { name: c5, destination: jms/bench, server: ms5 }
    - { name: c6, destination: jms/bench, server: ms6 }
    - { name: c7, destination: jms/bench, server: ms7 }
    - { name: c8, destination: jms/bench, server: ms8 }
untilMs: 5000000
expect:
  producers:
    sender: { sent: 5000000, failed: 0 }
  ledger: { consumed: 5000000, waiting: 0, inFlight: 0, lost: 0 }
  errors: []
