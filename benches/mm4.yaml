# An M/M/4 queue: Poisson arrivals, exponential work, four workers on one queue. benches/mm4.py is the same in Ciw.
name: mm4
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
    - { name: customers, destination: jms/bench, perSecond: 20, arrivals: Poisson, count: 4000000 }
  consumers:
    - { name: workers, destination: jms/bench, instances: 4, receiveWith: Receive, workMs: 150, workDistribution: Exponential }
untilMs: 210000000
expect:
  ledger: { consumed: 4000000 }
  # Erlang C gives 76.4 ms.
  latency: { waitMs: { mean: { atLeast: 74, atMost: 79 } } }
